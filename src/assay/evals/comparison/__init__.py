"""One run, model or prompt held against another."""
