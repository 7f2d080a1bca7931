"""Choosing a bounded slice of a repository's documents, the same on every machine."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from assay.core.config import KNOWLEDGE_FOLDER
from assay.core.encoding import digest
from assay.core.errors import InputError
from assay.core.files.documents import documents_in, is_document
from assay.core.pages.captures import read_source
from assay.knowledge.text.passages import Passage, split_passages

_NOT_A_MANUAL = re.compile(
    r"""(?ix) (?:^|/) (?:
        (?: change[-_]?log | changes | history | news | release[-_]?notes | releases
          | what-?s-?new | licen[cs]e | copying | notice | authors | code[-_]of[-_]conduct )
        (?: [-_]v?\d[^/]* | \.[^/]* )? (?:/|$)
      | (?: \.github | tests? | testdata | fixtures | vendor | third[-_]party | _?build
          | locales? | i18n | translations? ) / )
    """
)
_LANGUAGES = (
    "ar az bg bn ca cs da de el em es fa fi fr he hi hu id it ja ko nl no pl pt ro ru sk sr sv "
    "th tr uk ur vi yo zh"
)
_LANGUAGE = rf"(?:{_LANGUAGES.replace(' ', '|')})(?:[-_][a-z]{{2,4}})?"
_TRANSLATION = re.compile(rf"(?i)(?:^|/){_LANGUAGE}/|(?:\.|readme[-_]){_LANGUAGE}\.\w+$")


class Document(Struct, frozen=True):
    name: str  # Its path in the repository.
    text: str
    passages: tuple[Passage, ...]  # Those that the base may know.

    @classmethod
    def of(cls, name: str, text: str) -> "Document":
        return cls(name, text, tuple(split_passages(text)))


def manual_of(tree: Path) -> list[str]:
    """The documents that `kb capture` finds, without changelogs, licences and translations."""

    def is_wanted(path: Path) -> bool:
        name = path.relative_to(tree).as_posix() + "/" * path.is_dir()
        is_readable = name.isprintable() and (path.is_dir() or is_document(path))
        return is_readable and not _NOT_A_MANUAL.search(name)

    tree = tree.resolve()
    found = [
        path.relative_to(tree) for path in documents_in(tree, [tree / KNOWLEDGE_FOLDER], is_wanted)
    ]
    # Outside a folder of documentation, a .txt file is nearly always data.
    names = [p.as_posix() for p in found if p.suffix != ".txt" or _is_filed_as_a_document(p)]
    # A manual that is all in another language is no translation.
    return [name for name in names if not _TRANSLATION.search(name)] or names


def _is_filed_as_a_document(path: Path) -> bool:
    return any(part.lower().startswith(("doc", "readme")) for part in path.parts)


def slice_of(
    tree: Path, names: Iterable[str], characters: int, first: Collection[str] = ()
) -> list[Document]:
    """Whole documents that fit in `characters`: those in `first`, then others by their names' hash.

    A hash spreads the slice over the manual, and a new file does not reshuffle it.
    """
    chosen: dict[str, Document] = {}
    for name in sorted(names, key=lambda name: (name not in first, digest(name))):
        with suppress(InputError):  # As `kb capture` passes over a file that is not text.
            text = read_source(tree / name)
            if len(text) > characters or text in chosen:
                continue
            if (document := Document.of(name, text)).passages:
                chosen[text] = document
                characters -= len(text)
    return list(chosen.values())
