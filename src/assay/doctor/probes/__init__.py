"""Small experiments that show how a server really treats a model."""
