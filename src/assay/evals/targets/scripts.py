"""The files that a command rests on, as far as its words and its scripts name them."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path

from assay.core.encoding import digest
from assay.core.errors import InputError
from assay.core.files.stamps import stamp_of
from assay.evals.functions import sources_of
from assay.evals.targets.pins import Use, pin_files
from assay.runtime.session import Session

_SCRIPT_SUFFIXES = {
    *(".py", ".sh", ".bash", ".ps1", ".bat", ".cmd", ".js", ".mjs", ".cjs", ".ts"),
    *(".rb", ".pl", ".php", ".r", ".jl", ".lua", ".go", ".awk"),
}
_LONGEST_SCRIPT = 2**20
_WORD = re.compile(r"[\w./\\-]+")


@contextmanager
def pinning_scripts(session: Session, argv: Sequence[str], folder: Path) -> Iterator[None]:
    """Around one call. A data file that changes meanwhile is taken to be the command's output."""
    scripts = _scripts_for(session.name)
    files = scripts.files_of(argv, folder) if session.record.is_resumable else ()
    before = {file: stamp_of(file) for file in files}
    yield
    uses: dict[Path, Use] = {}
    for file, stamp in before.items():
        if scripts.is_script(file):
            uses[file] = "code" if stamp == stamp_of(file) else "edited code"
        else:
            uses[file] = "data" if stamp == stamp_of(file) else "written"
    pin_files(session, uses)


def digest_of_scripts(session: Session, argv: Sequence[str], folder: Path) -> str:
    """Of the project's own scripts alone, so that it is the same on another machine."""
    scripts, roots = _scripts_for(session.name), (folder.resolve(), session.config.root.resolve())
    texts = [
        text.splitlines()
        for file in scripts.files_of(argv, folder)
        if (text := scripts.texts.get(file))
        and any(map(file.is_relative_to, roots))
        and not any((parent / "pyvenv.cfg").exists() for parent in file.parents)
    ]
    return digest(sorted(texts)) if texts else ""


@lru_cache(maxsize=1)
def _scripts_for(run: str) -> "_Scripts":
    return _Scripts()


class _Scripts:
    """It reads each script once."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, Path], set[Path]] = {}
        self.texts: dict[Path, str] = {}
        self._which = cache(shutil.which)

    def files_of(self, argv: Sequence[str], folder: Path) -> set[Path]:
        program, *arguments = argv
        words = [self._which(program) or "" if Path(program).name == program else program]
        for before, argument in zip(argv, arguments, strict=False):
            words += [argument, argument.partition("=")[2]]
            if before in ("-c", "-e", "-m", "-lc"):  # Code, or the name of a module.
                words += _names_in(argument, ".py")
        return {file for word in words for file in self._behind(word, folder)}

    def is_script(self, file: Path) -> bool:
        return file in self.texts

    def _behind(self, word: str, folder: Path) -> set[Path]:
        if not ((stamp := stamp_of(folder / word)) and stamp[1]):
            return set()
        if (word, folder) not in self._found:
            self._follow(folder / word, folder, self._found.setdefault((word, folder), set()))
        return self._found[word, folder]

    def _follow(self, file: Path, folder: Path, found: set[Path]) -> None:
        waiting = [file]
        while waiting:
            if (file := waiting.pop().resolve()) in found:
                continue
            found.add(file)
            if (text := _script_in(file)) is None:
                continue
            self.texts[file] = text
            roots = list(dict.fromkeys([file.parent, folder]))
            if file.suffix == ".py":
                with suppress(InputError):
                    waiting += sources_of(file, roots)
            named = (root / name for name in set(_names_in(text, file.suffix)) for root in roots)
            # An empty file holds no data: it is a lock or a flag.
            waiting += [path for path in named if (stamp := stamp_of(path)) and stamp[1]]


def _names_in(code: str, suffix: str) -> Iterator[str]:
    """What may be the name of a file, or of a module in this language."""
    for word in _WORD.findall(code):
        if "." in word or "/" in word:
            yield word.lstrip("/")  # As in "$(dirname $0)/lib.sh".
            yield word
        if suffix:
            module = word.replace(".", "/") if suffix == ".py" else word
            yield from (f"{module}{suffix}", f"{module}/__main__{suffix}")


def _script_in(file: Path) -> str | None:
    with suppress(OSError), file.open("rb") as opened:
        start = opened.read(2)
        if start == b"#!" or file.suffix.lower() in _SCRIPT_SUFFIXES:
            return (start + opened.read(_LONGEST_SCRIPT)).decode(errors="replace")
    return None
