"""Evaluations that admit a model to a role, or show that knowledge helps."""
