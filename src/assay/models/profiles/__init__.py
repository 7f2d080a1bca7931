"""How to treat a family of models."""
