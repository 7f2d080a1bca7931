"""Text as words, numbers and passages."""
