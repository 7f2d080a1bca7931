"""Labelled rows that a case is shown before its own question."""
