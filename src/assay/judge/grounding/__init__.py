"""Whether each sentence of an answer follows from a source."""
