"""`assay solve` and `assay score`."""
