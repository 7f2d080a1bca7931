"""One limit on nesting for all data, so that nothing that walks it can run out of stack."""

from typing import Any

MAX_DEPTH = 64
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"


def require_shallow(value: Any) -> None:
    """Raises ValueError."""
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        if not level:
            return
        level = [
            item
            for parent in level
            for item in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(item, (dict, list))
        ]
    if level:
        raise ValueError(f"it is {TOO_DEEP}")
