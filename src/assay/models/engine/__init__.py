"""What stands behind `local:` references: weights on disk, and an embedded llama.cpp."""
