"""A promptfoo config, read as a suite: with promptfoo's verdicts, or refused by name."""
