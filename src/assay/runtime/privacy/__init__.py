"""Keeping the text of private projects on this machine."""
