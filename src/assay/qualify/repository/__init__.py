"""A real repository to evaluate on."""
