"""What all work with models shares: the session, scheduler, verify loop and sandbox."""
