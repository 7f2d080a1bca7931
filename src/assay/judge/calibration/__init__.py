"""Putting a judge to labelled work."""
