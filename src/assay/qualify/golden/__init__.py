"""`assay eval golden`."""
