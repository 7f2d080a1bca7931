"""Fitting the engine to this machine: native kernels, and measured settings."""
