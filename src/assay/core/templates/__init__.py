"""`{{ variables }}` in prompts, checks and recipes."""
