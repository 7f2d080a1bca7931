"""Mending code with no tools: find what a failure points at, and have it rewritten."""
