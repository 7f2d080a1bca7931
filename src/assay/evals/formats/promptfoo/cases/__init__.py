"""A config's tests and prompts, as cases."""
