"""Suites: loading, checks, scheduling and verdicts."""
