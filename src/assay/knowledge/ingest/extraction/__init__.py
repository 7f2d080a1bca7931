"""A model reads a source for its claims."""
