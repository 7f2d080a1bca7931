"""`assay eval pr`."""
