from ...knowledge.conftest import entailment, library

__all__ = ["entailment", "library"]
