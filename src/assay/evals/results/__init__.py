"""A finished run, read back from the ledger and decided."""
