"""Tasks to put to a repository's knowledge, each with the files that should answer it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, structs

from assay.core.encoding import digest
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.core.files.yaml_reader import read_yaml
from assay.core.sentences import sentences
from assay.knowledge.text.passages import Passage
from assay.knowledge.text.words import content_words
from assay.qualify.repository.docs import Document
from assay.qualify.repository.files import is_code

MAX_HELD_OUT = 40

Kind = Literal["written", "held_out", "code", "off_topic"]

_SHIPPED = Path(__file__).with_name("probe_tasks")
_LEAST_PASSAGES = 4
_LEAST_WORDS, _MOST_WORDS = 6, 20  # Without function words.
# Words, inline code and emphasis. No link, tag, table, listing or Sphinx reference.
_PLAIN_SENTENCE = re.compile(r"[^\W\d_][^<>\[\]{}|=#/~\\]*[.。]")


class Probe(Struct, frozen=True):
    kind: Kind
    task: str
    sources: tuple[str, ...] = ()  # A page of any of these is a hit.


class _Written(Struct, forbid_unknown_fields=True):
    task: Any
    source: Any


class _File(Struct, forbid_unknown_fields=True):
    probes: list[Any] = []
    off_topic: list[Any] = []


def written_probes(path: Path | None, name: str, tree: Path, manual: Sequence[str]) -> list[Probe]:
    """The user's, or else those shipped for a repository of this name, and off-topic ones."""
    if path:
        probes = list(_read(path, tree, manual, is_shipped=False))
    else:
        shipped = _SHIPPED / "repositories" / f"{name}.yaml"
        probes = list(_read(shipped, tree, manual, is_shipped=True)) if shipped.is_file() else []
    if not any(probe.kind == "off_topic" for probe in probes):
        probes += _read(_SHIPPED / "off_topic.yaml", tree, manual, is_shipped=True)
    return list(dict.fromkeys(probes))


def _read(path: Path, tree: Path, manual: Sequence[str], *, is_shipped: bool) -> Iterator[Probe]:
    place = Place(path)
    file = place.read(read_yaml(path), _File)
    if not (file.probes or file.off_topic):
        raise place.error("There is no task. List them under `probes` or `off_topic`.")
    for index, entry in enumerate(file.probes):
        at = place / "probes" / index
        written = at.read(entry, _Written)
        listed = written.source if isinstance(written.source, list) else [written.source]
        sources = [
            Path(_text(each, at / "source").replace("\\", "/")).as_posix() for each in listed
        ]
        code = tuple(name for name in sources if is_code(name) and (tree / name).is_file())
        documents = tuple(name for name in sources if name in manual)
        # A shipped task may name a file that only other versions of the repository have.
        if not is_shipped and len(documents or code) != max(len(sources), 1):
            raise (at / "source").error(
                "Give paths from the top of the repository, all of documents or all of code. "
                "Changelogs, licences and translations are not read."
            )
        if documents or code:
            task = _text(written.task, at / "task")
            yield Probe("written", task, documents) if documents else Probe("code", task, code)
    for index, entry in enumerate(file.off_topic):
        yield Probe("off_topic", _text(entry, place / "off_topic" / index))


def _text(written: object, place: Place) -> str:
    if written is None or isinstance(written, list | dict) or not as_text(written).strip():
        raise place.error("Give a line of text here, in quotes if it has a colon.")
    return as_text(written).strip()


def hold_out(documents: Sequence[Document]) -> tuple[list[Document], list[Probe]]:
    """Take one passage out of each longer document, and make a task of a sentence of it.

    No page then holds the task: only what the rest of its document says can bring that up.
    """
    everything = _unwrapped("\n".join(document.text for document in documents))
    kept, probes = [], list[Probe]()
    for document in documents:
        unique = (pair for pair in _candidate_tasks(document) if everything.count(pair[1]) == 1)
        if len(probes) < MAX_HELD_OUT and (found := next(unique, None)):
            probes.append(Probe("held_out", found[1], (document.name,)))
            rest = tuple(passage for passage in document.passages if passage != found[0])
            document = structs.replace(document, passages=rest)
        kept.append(document)
    return kept, probes


def _candidate_tasks(document: Document) -> Iterator[tuple[Passage, str]]:
    """From the later half, which leaves the opening for a model to read."""
    passages = document.passages
    later = passages[len(passages) // 2 :] if len(passages) >= _LEAST_PASSAGES else ()
    for passage in sorted(later, key=lambda passage: digest(passage.text)):
        for start, end in sentences(passage.text):
            sentence = _unwrapped(passage.text[start:end])
            is_plain = _PLAIN_SENTENCE.fullmatch(sentence) and not sentence[0].islower()
            if is_plain and _LEAST_WORDS <= len(content_words(sentence)) <= _MOST_WORDS:
                yield passage, sentence


def _unwrapped(text: str) -> str:
    return " ".join(text.split())
