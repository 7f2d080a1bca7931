"""promptfoo's providers, as models and targets."""
