"""Schemas and tools told in words, for servers that lack them."""
