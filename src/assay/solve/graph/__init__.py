"""The graph audit: chains of pointers, followed one verified hop at a time."""
