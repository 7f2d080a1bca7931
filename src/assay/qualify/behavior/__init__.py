"""`assay eval behavior`."""
