"""`assay eval stability`."""
