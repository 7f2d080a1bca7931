"""Suites: their cases, checks and targets, and how they are run and decided."""
