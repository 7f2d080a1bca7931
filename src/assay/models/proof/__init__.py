"""Proving a reply whole before anything grades it."""
