"""A suite's cases, as they are written and inherited."""
