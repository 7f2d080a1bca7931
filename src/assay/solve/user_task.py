"""A user's own task, from `file.py:TASK`."""

import inspect
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType

from assay.core.errors import AssayError, InputError, likely_meant
from assay.core.files.text import read_text
from assay.solve.task import Task

_METHODS = ("inputs", "pending", "evidence", "schema", "verify", "result")


def load_task(path: Path, name: str, arguments: Sequence[str]) -> Task:
    """`name` is a task, or a class or function that makes one from `arguments`."""
    source = read_text(path)
    with blaming(path, InputError):
        module = _run_module(path, source)
        if not hasattr(module, name):
            defined = [known for known in vars(module) if not known.startswith("_")]
            raise InputError(f"{path} defines no {name!r}. {likely_meant(name, defined)}")
        made = getattr(module, name)
        if inspect.isclass(made) or (callable(made) and not hasattr(made, "verify")):
            try:
                inspect.signature(made).bind(*arguments)
            except TypeError as error:
                raise InputError(f"{name} cannot take these arguments: {error}.") from None
            made = made(*arguments)
        elif arguments:
            raise InputError(f"{name} is a task already, so it takes no arguments.")
    if missing := [method for method in _METHODS if not callable(getattr(made, method, None))]:
        raise InputError(f"{path}:{name} is not a task. It lacks: {', '.join(missing)}.")
    task: Task = made
    return task


def _run_module(path: Path, source: str) -> ModuleType:
    module = ModuleType(f"assay_task_{path.stem}")
    module.__file__ = str(path.absolute())
    sys.modules[module.__name__] = module  # Dataclasses look their module up.
    sys.path.append(str(path.absolute().parent))
    exec(compile(source, module.__file__, "exec"), vars(module))
    return module


@contextmanager
def blaming(path: Path, kind: type[AssayError] = AssayError) -> Iterator[None]:
    """Tell a crash of the task in one line, and keep what it prints off standard output."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except AssayError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [f for f in frames if Path(f.filename) == path.absolute()]
        if not own and not isinstance(error, SyntaxError):
            raise kind(
                f"{type(error).__name__} in {frames[-1].filename}:{frames[-1].lineno}: {error}\n"
                f"No line of {path} raised it, so the fault is in what the task returned or in "
                "Assay. Any accepted steps are kept."
            ) from None
        where = f"{path}:{own[-1].lineno}, in {own[-1].name}" if own else str(path)
        raise kind(
            f"{where}: The task failed with {type(error).__name__}: {error}\n"
            "Any accepted steps are kept. Fix the task, then run again."
        ) from None
