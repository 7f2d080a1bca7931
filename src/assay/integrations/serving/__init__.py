"""`assay serve`: the recording endpoint on its own."""
