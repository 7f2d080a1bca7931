"""The embedding model by which tasks find pages."""
