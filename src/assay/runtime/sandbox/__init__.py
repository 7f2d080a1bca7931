"""Where whatever a model wrote or chose is run."""
