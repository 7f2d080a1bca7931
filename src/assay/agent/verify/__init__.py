"""The user's command that decides whether the work is done, and what it rests on."""
