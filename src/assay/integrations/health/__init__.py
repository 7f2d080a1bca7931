"""The state of a project's models and machine: `doctor`, `models` and `status`."""
