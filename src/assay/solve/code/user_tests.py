"""The user's tests, read once: every proposal meets a fresh copy of these very bytes."""

import ast
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from assay.core.errors import InputError, install_command
from assay.core.files.text import read_text
from assay.solve.checkpoint import has_job

MAX_FILES, MAX_BYTES = 5000, 64 * 2**20
SOURCES = "src"  # In the workspace: the proposal, and the files that the user adds beside it.
_USUAL_MODULE = "solution"


@dataclass(frozen=True)
class UserTests:
    content: dict[str, bytes]  # By path in the workspace.
    tests: list[str]  # Those of the paths that hold tests.
    module: str  # What the proposal is imported as.
    names: list[str]  # What the tests import from it.
    need_pytest: bool = False

    def under_pytest(self) -> "UserTests":
        if not find_spec("pytest"):
            raise InputError(f"These tests need pytest. Install it: {install_command('pytest')}")
        return replace(self, need_pytest=True)


def read_tests(path: Path, file: str | None, include: Sequence[Path] = ()) -> UserTests:
    folder = path.absolute().name if path.is_dir() and path.name != SOURCES else "tests"
    folder = folder if folder.isidentifier() else "tests"
    found = {f"{folder}/{name}": source for name, source in _files_of(path)}
    tests = [name for name in found if path.is_file() or _is_test_file(name)]
    if not tests:
        raise InputError(f"{path} holds no test*.py or *_test.py file.")
    for extra in include:
        prefix = f"{SOURCES}/{extra.resolve().name}" if extra.is_dir() else SOURCES
        found |= {f"{prefix}/{name}": source for name, source in _files_of(extra)}
    nodes = [node for name in tests for node in ast.walk(_parse(found[name]))]
    module = _module_named(file) if file else _module_wanted(nodes, found)
    # A solution that is already there must not stand in for the proposal.
    content = _read({n: source for n, source in found.items() if source.name != f"{module}.py"})
    imports = [n for n in nodes if isinstance(n, ast.ImportFrom) and n.module == module]
    names = sorted({alias.name for node in imports for alias in node.names} - {"*"})
    if not set(tests) <= content.keys():
        raise InputError(f"{module}.py is a test file. Name the file to write with --file.")
    user_tests = UserTests(content, tests, module, names)
    return user_tests.under_pytest() if _need_pytest(nodes) else user_tests


def _files_of(path: Path) -> Iterator[tuple[str, Path]]:
    if not path.is_dir():
        yield path.name, path
        return
    count = 0
    for parent, folders, files in os.walk(path):
        here = Path(parent)
        folders[:] = sorted(
            name
            for name in folders
            if not (name.startswith(".") or name == "__pycache__" or has_job(here / name))
        )
        for name in sorted(files):
            if not name.startswith(".") and (here / name).is_file():
                if (count := count + 1) > MAX_FILES:
                    raise InputError(f"{path} has more than the limit of {MAX_FILES:,} files.")
                yield (here / name).relative_to(path).as_posix(), here / name


def _read(sources: dict[str, Path]) -> dict[str, bytes]:
    try:
        if sum(source.stat().st_size for source in sources.values()) > MAX_BYTES:
            raise InputError(f"The tests are larger than the limit of {MAX_BYTES // 2**20} MB.")
        return {
            name: read_text(source).encode() if name.endswith(".py") else source.read_bytes()
            for name, source in sources.items()
        }
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None


def _is_test_file(path: str) -> bool:
    name = PurePosixPath(path).name
    return name.endswith("_test.py") or (name.startswith("test") and name.endswith(".py"))


def _parse(path: Path) -> ast.Module:
    try:
        return ast.parse(read_text(path))
    except SyntaxError as error:
        where = f"{path}:{error.lineno or 1}"
        raise InputError(f"{where}: This is not valid Python: {error.msg}.") from None


def _imported(nodes: Sequence[ast.AST]) -> set[str]:
    modules = [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
    modules += [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom) and not n.level]
    return {module.partition(".")[0] for module in modules}


def _module_named(file: str) -> str:
    module = file.removesuffix(".py")
    if not module.isidentifier() or module in sys.stdlib_module_names:
        raise InputError(
            f"--file is {file!r}. Give a plain name such as solution.py, and none that the "
            "standard library has."
        )
    return module


def _module_wanted(nodes: Sequence[ast.AST], found: dict[str, Path]) -> str:
    """The one module that the tests import and that is neither installed nor among them."""
    imported = _imported(nodes)
    if _USUAL_MODULE in imported:
        return _USUAL_MODULE
    installed = [entry for entry in sys.path if entry.endswith("-packages")]
    present = {part.removesuffix(".py") for name in found for part in name.split("/")}
    missing = sorted(
        name
        for name in imported - present - sys.stdlib_module_names - {"pytest"}
        if not PathFinder.find_spec(name, installed)
    )
    if len(missing) != 1:
        seen = f"{' and '.join(missing)} are all missing" if missing else "none is missing"
        raise InputError(
            f"Of the modules that the tests import, {seen}, so it is not clear which to write. "
            "Name it with --file NAME.py, and add any others with --include."
        )
    return missing[0]


def _need_pytest(nodes: Sequence[ast.AST]) -> bool:
    """unittest would pass over a bare test function. Classes are judged once they are loaded."""
    top = [statement for node in nodes if isinstance(node, ast.Module) for statement in node.body]
    return "pytest" in _imported(nodes) or any(
        isinstance(s, ast.FunctionDef | ast.AsyncFunctionDef) and s.name.startswith("test")
        for s in top
    )
