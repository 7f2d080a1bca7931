"""Finding a model's quote in its source."""
