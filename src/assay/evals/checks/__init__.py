"""Checks: each is a small record, with one method that grades an answer."""
