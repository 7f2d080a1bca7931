"""Asking a skill, and precooking its answers."""
