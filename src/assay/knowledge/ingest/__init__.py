"""From documents and code to pages."""
