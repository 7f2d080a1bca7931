"""Pages, their sources and their index."""
