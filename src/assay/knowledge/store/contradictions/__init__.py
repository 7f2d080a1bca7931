"""Pages in force that cannot both be right."""
