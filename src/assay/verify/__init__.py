"""Propose, verify, accept: the one loop, and the verifiers that several features share."""
