"""Runs a Python assertion that is written in the config. It is loaded in a worker process."""

import json
from typing import Any


def run(output: Any, context: dict[str, Any], source: str) -> Any:
    names: dict[str, Any] = {"json": json}
    exec(compile(source, "<assertion>", "exec"), names)
    return names["assertion"](output, context)
