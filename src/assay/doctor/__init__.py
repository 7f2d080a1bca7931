"""Probes of servers and of the installation."""
