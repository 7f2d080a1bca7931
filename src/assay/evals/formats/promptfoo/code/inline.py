"""Runs a config's code, in either language. It is loaded in a worker process."""

import inspect
import json
from operator import attrgetter
from typing import Any

from assay.runtime.workers.child import event_loop, load_module
from assay.runtime.workers.functions import arity_of


def run(order: dict[str, Any]) -> dict[str, Any]:
    file, name, style, arguments = (order[key] for key in ("file", "name", "style", "arguments"))
    if file.endswith(".py"):
        function = attrgetter(name)(load_module(file))
        if style == "tests" and arity_of(function) and not arguments:
            arguments = [None]
        value = function(*arguments)
        if inspect.isawaitable(value):
            value = event_loop().run_until_complete(value)
        return {"value": value}
    if not file and name == "run":
        names: dict[str, Any] = {"json": json}
        exec(compile(order["code"], "<assertion>", "exec"), names)
        return {"value": names["assertion"](*arguments)}
    from assay.evals.formats.promptfoo.code import engine

    if file:
        return engine.run_file(file, name, style, arguments)
    return engine.run_inline(order["code"], style, arguments)
