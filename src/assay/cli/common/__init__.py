"""What the commands share: flags, the console, and how errors are printed."""
