"""The suite format as a JSON Schema, for editors."""
