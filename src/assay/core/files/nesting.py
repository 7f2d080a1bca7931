"""Walking nested data, and one limit on its depth, so that no walk can run out of stack."""

from collections.abc import Callable
from typing import Any

MAX_DEPTH = 64
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"


def map_leaves(change: Callable[[Any], Any], value: Any) -> Any:
    """A copy, with `change` applied to all that is no list and no mapping."""
    if isinstance(value, dict):
        return {key: map_leaves(change, item) for key, item in value.items()}
    if isinstance(value, list):
        return [map_leaves(change, item) for item in value]
    return change(value)


def map_texts(change: Callable[[str], Any], value: Any) -> Any:
    return map_leaves(lambda leaf: change(leaf) if isinstance(leaf, str) else leaf, value)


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
