"""JavaScript on QuickJS, which has no files and no network, or on Node.js for code that must."""

import json
import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from assay.models.redaction import SECRET_NAME

SECONDS = 10  # Of processor time.
_MEGABYTES = 256
_NODE_MEGABYTES = 2048
_IMPORTS = re.compile(
    r"\brequire\s*[(.]|\bimport\s*[(.]|^\s*import\b|^export\b.*\bfrom\s*['\"]", re.M
)
_EXPORT = re.compile(
    r"^export\s+(?:(default)\b|\{([^}]*)\}|(?=(?:async\s+)?\w+[\s*]+([\w$]+)))", re.M
)
_own = threading.local()  # A context belongs to the thread that made it.

Outcome = dict[str, Any]  # One of `value`, `error` (it threw) and `unusable` (it could not be run).


def _context(seconds: float) -> Any:
    import quickjs

    context = quickjs.Context()
    context.set_memory_limit(_MEGABYTES * 2**20)
    context.set_time_limit(seconds)
    return context


def _evaluated(code: str) -> Any:
    """For our own code. Raises ValueError with what it threw, or TimeoutError."""
    import quickjs

    if not hasattr(_own, "context"):
        _own.context = _context(2)
    try:
        return _own.context.eval(code)
    except quickjs.JSException as error:
        said = str(error).partition("\n")[0]
        raise (TimeoutError if "InternalError" in said else ValueError)(said) from None


def regex_finds(pattern: str, text: str, flags: str = "") -> bool:
    return bool(
        _evaluated(f"new RegExp(...{json.dumps([pattern, flags])}).test({json.dumps(text)})")
    )


def syntax_error(function: str) -> str | None:
    """It compiles the code, and runs none of it."""
    try:
        _evaluated(f"void new Function({json.dumps(function)})")
    except (ValueError, TimeoutError) as error:
        return str(error)
    return None


def needs_node(file: str, source: str) -> bool:
    return file.endswith("ts") or bool(_IMPORTS.search(source))


@cache
def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


@cache
def _variables() -> str:
    return json.dumps({k: v for k, v in os.environ.items() if not SECRET_NAME.search(k)})


def run_inline(function: str, style: str, arguments: list[Any]) -> Outcome:
    call = (f"return {function}", "", style, arguments)
    outcome = _on_quickjs(_script(*call, has_standard=False))
    if "lacks" in outcome and shutil.which("node"):
        order = {"script": _script(*call, has_standard=True), "seconds": SECONDS}
        # The flag keeps the globals that it is lent from compiling code outside of its context.
        flags = ("--disallow-code-generation-from-strings", f"--max-old-space-size={_MEGABYTES}")
        outcome = _on_node("inContext", flags, order) or _past_limits()
    if name := outcome.get("lacks"):
        advice = "Move the code to a .js file" if shutil.which("node") else "Install that"
        return {"unusable": f"it uses {name}, which needs Node.js. {advice}"}
    return outcome


def run_file(file: str, name: str, style: str, arguments: list[Any]) -> Outcome:
    if (body := _as_body(file)) is not None:
        outcome = _on_quickjs(_script(body, name, style, arguments, has_standard=False))
        if "lacks" not in outcome:
            return outcome
    if not shutil.which("node"):
        return {"unusable": "it needs Node.js, and there is no `node` on the PATH"}
    order = {"name": name, "style": style, "values": json.dumps(arguments)}
    flags = (f"--max-old-space-size={_NODE_MEGABYTES}",)
    return _on_node(f"inFile({json.dumps(file)})", flags, order)


@cache
def _as_body(file: str) -> str | None:
    """The body of a function that returns the file's exports, unless only Node.js can load it."""
    source, names = Path(file).read_text("utf-8-sig"), list[str]()

    def without_export(found: re.Match[str]) -> str:
        names.extend(filter(str.strip, (found[2] or found[3] or "").split(",")))
        return "exports.default =" if found[1] else ""

    lines = ["var module = {exports: {}}, exports = module.exports; {"]
    lines.append(_EXPORT.sub(without_export, re.sub(r"\A#!.*", "", source)))
    lines += [f";exports.{name.split()[-1]} = {name.split()[0]};" for name in names]
    body = "\n".join([*lines, "} return module.exports"])
    return None if needs_node(file, source) or syntax_error(body) else body


def _script(body: str, name: str, style: str, arguments: list[Any], *, has_standard: bool) -> str:
    """It leaves what came of the call in `outcome`."""
    given = json.dumps({"style": style, "values": json.dumps(arguments)})
    return (
        f"var outcome = ((load) => {{ {_source('bridge.js')};"
        f"imitateNode({_variables()}, {json.dumps(has_standard)});"
        f"const found = {{lacking}}; settle(load, {json.dumps(name)}, {given})"
        ".then((text) => found.text = text); return found })"
        f"(new Function({json.dumps(body)}))"
    )


def _past_limits() -> Outcome:
    return {"unusable": f"it did not end within the limits of {SECONDS} s and {_MEGABYTES} MB"}


def _on_quickjs(script: str) -> Outcome:
    """Each call has a context of its own, so that no answer's grade depends on another's."""
    import quickjs

    context, deadline = _context(SECONDS), time.process_time() + SECONDS
    try:
        context.eval(script)
        while time.process_time() < deadline and context.execute_pending_job():
            pass
        lacks, text = context.eval("outcome.lacking[0]"), context.eval("outcome.text")
    except quickjs.JSException:
        return _past_limits()
    if lacks:
        return {"lacks": lacks}
    return dict(json.loads(text)) if text else _past_limits()


def _on_node(answerer: str, flags: tuple[str, ...], order: dict[str, Any]) -> Outcome:
    if not (line := _node(answerer, flags)(json.dumps(order))):
        _node.cache_clear()
        return {"unusable": "Node.js ended without an answer"}
    return dict(json.loads(line))


@cache
def _node(answerer: str, flags: tuple[str, ...]) -> Callable[[str], str]:
    """It ends with this worker."""
    program = f"{_source('bridge.js')}{_source('node.js')}serve({answerer})"
    process = subprocess.Popen(
        ["node", "--no-warnings", *flags, "-e", program],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )

    def exchange(line: str) -> str:
        assert process.stdin and process.stdout
        print(line, file=process.stdin, flush=True)
        return str(process.stdout.readline())

    return exchange
