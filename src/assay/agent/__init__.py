"""Recipes, routing, tools and permissions; the critic and its calibration."""
