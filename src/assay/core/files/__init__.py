"""Reading the files that users bring, and saying where in them a fault lies."""
