"""The ways to write a suite down: YAML, skills and promptfoo configs."""
