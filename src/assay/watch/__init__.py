"""Quality over time: cycles, regression decisions, trends, and skills in use."""
