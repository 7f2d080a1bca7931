"""A user's Python function, found and fingerprinted without running it."""

import ast
import hashlib
import symtable
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from assay.core.errors import InputError, likely_meant
from assay.core.files.place import Place
from assay.core.files.text import read_text
from assay.runtime.workers.source import Function


def find_function(
    path: Path, name: str, folder: Path, project: Path, place: Place
) -> tuple[Function, list[Path]]:
    """The function, and the project's files that it rests on."""
    path, folder = absolute(path), absolute(folder)
    roots = list(dict.fromkeys((path.parent, folder, project.absolute())))
    sources = sources_of(path, roots)
    with _reading(path):
        symbols = symtable.symtable(sources[path], str(path), "exec").get_symbols()
    defined = [symbol.get_name() for symbol in symbols if symbol.is_local()]
    if name not in defined and "import *" not in sources[path]:
        raise place.error(f"{path.name} defines no {name!r}. {likely_meant(name, defined)}")
    code_digest = hashlib.sha256("\0".join(sources.values()).encode()).hexdigest()
    return Function(str(path), name, str(folder), tuple(map(str, roots)), code_digest), list(
        sources
    )


def absolute(path: Path) -> Path:
    """It enters fingerprints, so it must not tell from which folder the suite was named."""
    path = path.absolute()
    if ".." not in path.parts:
        return path
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def sources_of(path: Path, roots: list[Path]) -> dict[Path, str]:
    """The text of a file, and of the modules under `roots` that it imports."""
    sources: dict[Path, str] = {}
    with _reading(path):
        _gather_sources(path, roots, sources)
    return sources


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        where = f"{error.filename or path}:{error.lineno or 1}"
        raise InputError(f"{where}: This is not valid Python: {error.msg}.") from None
    except (ValueError, RecursionError, MemoryError) as error:  # A NUL, or too much nesting.
        raise InputError(f"{path}: This cannot be read as Python: {error!r}.") from None


def _gather_sources(path: Path, roots: list[Path], sources: dict[Path, str]) -> None:
    sources[path] = read_text(path)
    for node in ast.walk(ast.parse(sources[path], str(path))):
        for imported in _files_imported(node, path, roots):
            if imported not in sources and imported.is_file():
                _gather_sources(imported, roots, sources)


def _files_imported(node: ast.AST, importer: Path, roots: list[Path]) -> Iterator[Path]:
    """Where the modules of an import statement would be, if they are the project's own."""
    if isinstance(node, ast.Import):
        modules = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        modules = [f"{node.module or ''}.{alias.name}" for alias in node.names]
        if node.level:
            roots = list(importer.parents[node.level - 1 : node.level])
    else:
        return
    for root in roots:
        for module in modules:
            path = root
            for part in filter(None, module.split(".")):
                path /= part
                yield from (path.with_suffix(".py"), path / "__init__.py")
