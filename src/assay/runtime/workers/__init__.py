"""Child processes that call users' Python functions."""
