"""The commands under `assay eval`."""
