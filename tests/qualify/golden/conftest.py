from ...knowledge.conftest import library

__all__ = ["library"]
