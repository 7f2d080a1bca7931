"""From the paths that a user names to suites."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from assay.core.errors import InputError, likely_meant
from assay.core.files.place import MARKDOWN_SUFFIXES, YAML_SUFFIXES
from assay.core.files.text import open_text
from assay.evals.formats.skills import is_skill, load_skill
from assay.evals.formats.suite_file import load_suite
from assay.evals.suite import LoadedSuite

_SUITE_KEYS = ("cases", "checks", "prompt", "prompts", "target")
_CHARACTERS_SEARCHED = 2**20


def load_suites(paths: Iterable[Path], project: Path) -> Iterator[LoadedSuite]:
    for path in suite_files(paths):
        if _is_promptfoo_config(path):
            from assay.evals.formats.promptfoo.loading import load_config

            yield load_config(path, project)
        elif path.suffix.lower() in MARKDOWN_SUFFIXES:
            yield load_skill(path, project).as_suite()
        else:
            yield load_suite(path, project)


def suite_files(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the suites and skills below the folders named, each once."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            beside = [found.name for found in path.parent.glob("*")]
            advice = likely_meant(path.name, beside) if beside else "`assay init` writes a suite."
            raise InputError(f"There is no file or folder {path}. {advice}")
        if not (path.is_file() or path.is_dir()):
            raise InputError(f"{path} is a pipe or a device. Save the suite as a file.")
        found = [f for f in candidates(path) if is_suite_file(f)] if path.is_dir() else [path]
        if not found:
            raise InputError(f"There is no suite or skill in {path}. `assay init` writes one.")
        for file in found:
            files.setdefault(file.resolve(), file)
    return list(files.values())


def candidates(folder: Path) -> Iterator[Path]:
    """The YAML and Markdown files below `folder`, but for hidden ones and installed packages."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in ("node_modules", "site-packages"):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from candidates(path)
        elif path.suffix.lower() in (*YAML_SUFFIXES, *MARKDOWN_SUFFIXES) or _is_json_config(path):
            yield path


def is_suite_file(path: Path) -> bool:
    """Generous, so that a suite with a mistake in it is refused and not passed over."""
    if path.suffix.lower() not in YAML_SUFFIXES:
        return _is_json_config(path) or is_skill(path)
    with open_text(path) as file:
        first = next((line for line in file if line.strip() and line[0] not in "#-%"), "")
        if first.startswith("{"):
            return any("cases" in line or "providers" in line for line in chain([first], file))
        return _starts_a_suite_key(first) or any(map(_starts_a_suite_key, file))


def _is_json_config(path: Path) -> bool:
    return path.name.lower() == "promptfooconfig.json"


def _starts_a_suite_key(line: str) -> bool:
    return line.partition(":")[0].strip("\"'") in _SUITE_KEYS


def _is_promptfoo_config(path: Path) -> bool:
    if path.name.lower().startswith("promptfooconfig"):
        return True
    return path.suffix.lower() in (*YAML_SUFFIXES, ".json") and has_providers(path)


def has_providers(path: Path) -> bool:
    """Whether it is a promptfoo config. A search of its text is far cheaper than parsing it."""
    with open_text(path) as file:
        text = file.read(_CHARACTERS_SEARCHED)
    if "providers" not in text:
        return False
    key = r'"{}" *:' if text.lstrip().startswith("{") else r"""^["']?{}["']? *:"""
    has = {name: re.search(key.format(name), text, re.MULTILINE) for name in ("providers", "cases")}
    return bool(has["providers"]) and not has["cases"]
