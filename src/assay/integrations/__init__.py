"""Where Assay meets other tools."""
