"""How a config is written: its keys, values and templates, and what it names outside itself."""
