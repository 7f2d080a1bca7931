"""A model as a judge, and the calibration by which it earns trust."""
