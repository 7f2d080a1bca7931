"""What claims add up to: syntheses, dossiers and policy."""
