"""`assay eval real`."""
