"""Assay: a model's output is a proposal, and evidence decides."""
