"""A piece of a config's code, in Python or JavaScript, and the calling of it in a worker."""

import hashlib
import re
import shutil
import textwrap
import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, structs

from assay.core.encoding import shorten, to_json
from assay.core.files.place import Place
from assay.core.files.text import read_text
from assay.core.processes.child import Child, ChildEnded
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo.code import engine, inline
from assay.evals.formats.promptfoo.config.format import code_in_data
from assay.evals.functions import absolute
from assay.runtime.workers.child import answer
from assay.runtime.workers.functions import Returned
from assay.runtime.workers.pool import Workers
from assay.runtime.workers.source import Function

SECONDS = 120
Style = Literal["function", "assertion", "provider", "tests"]

_FILE = re.compile(r"(?:file://)?([^\n]*?\.(?:py|[cm]?[jt]s))(?::([\w.$]+))?")
_IS_FUNCTION = re.compile(r"(async\s+)?(\([\w\s,{}]*\)\s*=>|function\b)")


class Script(Struct, frozen=True):
    function: Function  # For code in the config it names no file, and `name` tells the language.
    code: str = ""

    def __str__(self) -> str:
        if self.code:
            return f"`{shorten(self.code, 80)}`"
        return str(self.function).removesuffix(":")

    @property
    def is_python(self) -> bool:
        return (
            self.function.file.endswith(".py")
            if self.function.file
            else self.function.name == "run"
        )

    @property
    def source(self) -> str:
        """Its code as a whole function."""
        if self.is_python:
            body = self.code if "\n" in self.code else f"return {self.code}"
            return f"def assertion(output, context):\n{textwrap.indent(body, '    ')}"
        return _as_javascript(self.code, self.function.name) if self.code else ""

    def flaw(self) -> str | None:
        """Why code in the config does not compile."""
        if not self.is_python:
            return engine.syntax_error(f"return {self.source}")
        try:
            compile(self.source, "<assertion>", "exec")
        except (SyntaxError, ValueError) as error:
            return f"SyntaxError: {getattr(error, 'msg', error)}"
        return None

    def order(self, arguments: list[Any], style: Style) -> tuple[Function, list[Any]]:
        """The runner is named only now, so that no digest holds where Assay is installed."""
        own = self.function
        runner = structs.replace(own, file=inline.__file__, name="run")
        order = {"file": own.file, "name": own.name, "code": self.source, "style": style}
        return runner, [order | {"arguments": arguments}]

    def outcome(self, returned: Returned) -> Returned:
        """`assertion` is what the code threw, and `crash` why it could not be run to its end."""
        if self.is_python and returned.crash and not returned.timed_out:
            return Returned(assertion=returned.crash, outage=returned.outage)
        if returned.crash or returned.assertion:
            return returned
        said = returned.value
        return Returned(said.get("value"), said.get("error"), said.get("unusable"))

    async def call(self, workers: Workers, *arguments: Any, style: Style = "function") -> Returned:
        return self.outcome(await workers.call(*self.order([*arguments], style), SECONDS))

    def value(self, place: Place, *arguments: Any, style: Style = "function") -> Any:
        """What it returns, while the config is being read. Raises InputError."""
        worker = _reading_worker()
        timer = threading.Timer(SECONDS, worker.kill)
        timer.start()
        try:
            returned = self.outcome(worker.call(answer, to_json(self.order([*arguments], style))))
        except (ChildEnded, OSError):
            _reading_worker.cache_clear()
            returned = Returned(crash=f"it crashed, or ran for more than {SECONDS} s")
        finally:
            timer.cancel()
        if problem := returned.crash or returned.assertion:
            raise place.error(f"{self} gave nothing: {problem}.")
        return returned.value


_reading_worker = cache(Child)


def end_reading() -> None:
    """The next reading must load the files anew, since they may have been edited."""
    if _reading_worker.cache_info().currsize:
        _reading_worker().finish()
        _reading_worker.cache_clear()
    _from_file.cache_clear()


def names_script(written: object) -> bool:
    return isinstance(written, str) and bool(_FILE.fullmatch(written))


def script_in_file(written: str, usual: str, place: Place, folder: Folder, what: str) -> Script:
    """`file://PATH[:NAME]`. `usual` is the name of a Python file's function, if it has one."""
    if not (found := _FILE.fullmatch(written)):
        raise place.error(f"{written} is not a Python or JavaScript file.")
    file, name = found.groups()
    if folder.confined:
        raise code_in_data("Python" if file.endswith(".py") else "JavaScript", place, what)
    if file.endswith(".py"):
        name = name or usual
        owner = folder.function(f"{file}:{name.partition('.')[0]}", place)  # Of `Class.method`.
        return Script(structs.replace(owner, name=name))
    return _from_file(absolute(folder.file(file, place)), name or "", absolute(folder.path), place)


@lru_cache(maxsize=256)
def _from_file(path: Path, name: str, folder: Path, place: Place) -> Script:
    source = read_text(path)
    if engine.needs_node(path.name, source) and not shutil.which("node"):
        raise place.error(
            f"{path.name} imports modules or is TypeScript, which needs Node.js. There is no "
            "`node` on the PATH."
        )
    digest = hashlib.sha256(source.encode()).hexdigest()
    return Script(Function(str(path), name, str(folder), (), digest))


def written_script(code: str, form: str, folder: Folder) -> Script:
    """`form` is `run` for Python, `assertion` for one in JavaScript, or else its parameters."""
    return Script(Function("", form, str(folder.path.absolute()), (), ""), code)


def read_transform(
    written: str, place: Place, folder: Folder, parameters: str = "output, context"
) -> Script:
    if written.startswith("file://"):
        return script_in_file(written, "get_transform", place, folder, "transform")
    if folder.confined:
        raise code_in_data("JavaScript", place, "transform")
    return written_script(written, parameters, folder)


@lru_cache(maxsize=1024)
def _as_javascript(code: str, form: str) -> str:
    """Each place in a config has its own rule for telling an expression from a body."""

    def function(body: str) -> str:
        return f"function ({'output, context' if form == 'assertion' else form}) {{\n{body}\n}}"

    if form.startswith(("json", "prompt")):  # An `http` provider's.
        code = code.strip().rstrip(";")
        if _IS_FUNCTION.match(code):
            return f"({code}\n)"
        as_expression = function(f"return ({code}\n)")
        return function(code) if engine.syntax_error(f"return {as_expression}") else as_expression
    if form != "assertion":
        return function(code if "\n" in code else f"return {code}")
    if "\n" in (code := code.rstrip()):
        return function(code)
    code = code.strip().rstrip(";")
    if not re.match(r"(const|let|var)\s", code):
        return function(f"return {code}")
    # The last statement is the result. A semicolon ends a statement if all before it compiles.
    for end in reversed([found.end() for found in re.finditer(";", code)]):
        if not engine.syntax_error(code[:end]) and engine.syntax_error(f"{code[:end]} )"):
            return function(f"{code[:end]} return {code[end:]}")
    return function(code)
