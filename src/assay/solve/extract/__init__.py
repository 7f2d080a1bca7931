"""Typed values from documents, each with the quote that proves it."""
