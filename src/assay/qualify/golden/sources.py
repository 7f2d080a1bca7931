"""Sources whose facts are known: the shipped ones, or a user's own."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from msgspec import Struct

from assay.core.encoding import count_of, digest
from assay.core.errors import InputError
from assay.core.files.place import YAML_SUFFIXES, Place
from assay.core.files.scalars import as_text
from assay.core.files.text import read_text
from assay.core.files.yaml_reader import read_yaml
from assay.knowledge.text.passages import SentenceIndex
from assay.knowledge.text.support import wording
from assay.runtime.quotes.finding import find_quote

LEAST_FACTS, LEAST_FILLER = 30, 10

_FOLDER = Path(__file__).with_name("shipped")
# A heading, a table's row and a list's number are none.
_PROSE = re.compile(r"\w\W+\w.*[.!?]\W*\Z|[。\uff01\uff1f]", re.DOTALL)


class ExpectedClaim(Struct, frozen=True):
    statement: str
    quote: str


class LabelledSource(Struct, frozen=True):
    name: str
    text: str
    claims: tuple[ExpectedClaim, ...]

    @property
    def filler(self) -> set[tuple[int, int]]:
        """The sentences that state no expected fact."""
        sentences = SentenceIndex(self.text)
        factless = sentences.all - sentences.holding(claim.quote for claim in self.claims)
        return {(start, end) for start, end in factless if _PROSE.search(self.text[start:end])}


class LabelledSources(Struct, frozen=True):
    name: str
    sources: tuple[LabelledSource, ...]
    files: tuple[Path, ...]  # All that were read.

    @property
    def digest(self) -> str:
        return digest(self.sources)


class _WrittenClaim(Struct):
    """Other keys are passed over, so that the claims of `kb ingest --json` can be pasted in."""

    statement: Any
    quote: Any


class _Written(Struct, forbid_unknown_fields=True):
    claims: list[Any]
    name: Any = None
    text: Any = None
    file: Any = None


def shipped_sources() -> LabelledSources:
    return read_sources(_FOLDER, "the shipped sources")


def read_sources(path: Path, name: str | None = None) -> LabelledSources:
    """A YAML file that labels one source, or a folder of them."""
    labels = [path]
    if path.is_dir():
        labels = sorted(p for p in path.glob("[!.]*") if p.suffix.lower() in YAML_SUFFIXES)
    if not labels:
        raise InputError(f"{path} holds no .yaml file. Write one for each labelled source.")
    files = list(labels)
    sources: dict[str, LabelledSource] = {}
    for label in labels:
        source = _read_source(label, files)
        if sources.setdefault(source.name, source) is not source:
            raise InputError(f"{label}: Another source is named {source.name!r} too. Rename one.")
    _require_enough(path, sources.values())
    return LabelledSources(name or path.resolve().name, tuple(sources.values()), tuple(files))


def _require_enough(path: Path, sources: Collection[LabelledSource]) -> None:
    """A copy of a fact, or of a sentence, is counted once."""
    facts = {wording(claim.statement) for source in sources for claim in source.claims}
    quotes = {wording(claim.quote) for source in sources for claim in source.claims}
    if (count := min(len(facts), 2 * len(quotes))) < LEAST_FACTS:
        raise InputError(
            f"{path} has {count_of(count, 'distinct expected claim')}, so a model could pass by "
            f"luck. Label at least {LEAST_FACTS}, with {LEAST_FACTS // 2} or more different quotes."
        )
    filler = {wording(s.text[start:end]) for s in sources for start, end in s.filler}
    if len(filler) < LEAST_FILLER:
        raise InputError(
            f"{path} has {count_of(len(filler), 'distinct sentence')} without an expected fact, so "
            f"a model that copies them all could pass. It takes {LEAST_FILLER}, such as greetings "
            "or opinions."
        )


def _read_source(label: Path, files: list[Path]) -> LabelledSource:
    place = Place(label)
    written = place.read(read_yaml(label), _Written)
    if (written.text is None) == (written.file is None):
        raise place.error("Give the source as `text`, or its path as `file`: one of the two.")
    if written.file is None:
        text = as_text(written.text)
    else:
        files.append(label.parent / as_text(written.file))
        text = read_text(files[-1])
    claims = [
        _read_claim(claim, text, place / "claims" / index)
        for index, claim in enumerate(written.claims)
    ]
    name = as_text(written.name or written.file or label.stem)
    return LabelledSource(name, text, tuple(dict.fromkeys(claims)))


def _read_claim(written: object, text: str, place: Place) -> ExpectedClaim:
    claim = place.read(written, _WrittenClaim)
    if not (statement := as_text(claim.statement or "").strip()):
        raise (place / "statement").error("The statement is empty.")
    if not (span := find_quote(as_text(claim.quote or ""), text)):
        raise (place / "quote").error("This quote is not in the source. Copy it exactly.")
    return ExpectedClaim(statement, span.text)
