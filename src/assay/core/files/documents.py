"""Finding the documents in a folder, as git would see them."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from assay.core.errors import InputError
from assay.core.files.text import read_text

_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".txt")
_NOT_DOCUMENTS = GitIgnoreSpec.from_lines(
    [
        *(".*", "!.github", "node_modules/", "site-packages/", "*.egg-info/"),
        *("requirements*.txt", "constraints*.txt", "CMakeLists.txt", "robots.txt"),
    ]
)

_Rules = list[tuple[Path, GitIgnoreSpec]]


def is_document(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES or path.name.lower() == "readme"


def _may_hold_text(path: Path) -> bool:
    return path.is_dir() or is_document(path)


def documents_in(
    folder: Path,
    skipped: Sequence[Path],
    is_wanted: Callable[[Path], bool] = _may_hold_text,
    links: list[Path] | None = None,
) -> Iterator[Path]:
    """In the order of their names. Links are not followed, since they can lead anywhere.

    `is_wanted` chooses the files, and the folders to look into. `links` collects the links.
    """
    folder, unwanted = folder.resolve(), {path.resolve() for path in skipped}
    for path in _walk(folder, _rules_above(folder), lambda p: p not in unwanted and is_wanted(p)):
        if not path.is_symlink():
            yield path
        elif links is not None:
            links.append(path)


def _walk(folder: Path, rules: _Rules, is_wanted: Callable[[Path], bool]) -> Iterator[Path]:
    try:
        paths = sorted(folder.iterdir())
        rules = rules + _rules_in(folder)
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from None
    for path in paths:
        if not is_wanted(path) or _is_ignored(path, rules):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path, rules, is_wanted)
        else:
            yield path


def _rules_above(folder: Path) -> _Rules:
    """Those between the top of the repository and `folder`, unless they ignore all of it."""
    rules: _Rules = []
    if not (folder / ".git").exists():
        for parent in folder.parents:
            rules = _rules_in(parent) + rules
            if (parent / ".git").exists():
                # A folder that is named on purpose is wanted, even inside an ignored one.
                inside = [above for above in (folder, *folder.parents) if parent in above.parents]
                return [] if any(_git_ignores(above, rules) for above in inside) else rules
    # Outside a repository, a project's own .gitignore is still meant.
    return [rule for rule in rules if rule[0].is_relative_to(Path.cwd().resolve())]


def _rules_in(folder: Path) -> _Rules:
    files = (folder / ".git" / "info" / "exclude", folder / ".gitignore")
    try:
        return [
            (folder, GitIgnoreSpec.from_lines(read_text(file).split("\n")))
            for file in files
            if file.is_file()
        ]
    except ValueError as error:
        raise InputError(f"{files[1]}: {error}. Correct that line.") from None


def _is_ignored(path: Path, rules: _Rules) -> bool:
    return _NOT_DOCUMENTS.match_file(_as_git_names(path, path.parent)) or _git_ignores(path, rules)


def _git_ignores(path: Path, rules: _Rules) -> bool:
    for folder, spec in reversed(rules):  # The nearest file that has a say decides.
        if folder in path.parents:
            verdict = spec.check_file(_as_git_names(path, folder)).include
            if verdict is not None:
                return verdict
    return False


def _as_git_names(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix() + ("/" if path.is_dir() else "")
