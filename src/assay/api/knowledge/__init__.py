"""The knowledge base, from Python."""
