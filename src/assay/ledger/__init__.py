"""One SQLite file that holds every call and verdict."""
