"""Targets: what answers a case when it is not a bare model."""
