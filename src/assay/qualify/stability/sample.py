"""The text that `eval stability` has models read: the same little of it every time."""

from collections.abc import Sequence

from msgspec import Struct

from assay.core.encoding import digest
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.sources import Sources
from assay.knowledge.text.passages import PASSAGE_CHARS, split_passages
from assay.qualify.golden.sources import shipped_sources
from assay.runtime.privacy.confinement import UNCONFINED, Confinement
from assay.runtime.privacy.owners import Owners

_LOOK_AHEAD = 20_000  # For front matter and badges, which are in no passage.


class SampleText(Struct, frozen=True):
    name: str
    text: str
    confinement: Confinement = UNCONFINED


def captured_texts(base: KnowledgeBase) -> list[SampleText]:
    """The latest version of each source, as private as any project that has captured it."""
    sources, owners = Sources(base), Owners(base.config, base)
    texts: dict[str, SampleText] = {}
    for source in sources.all():
        if text := sources.copy(source, source.digest):
            confinement = owners.of_file(base.config.root / source.name, text)
            texts.setdefault(source.name, SampleText(source.name, text, confinement))
    return list(texts.values())


def shipped_texts() -> list[SampleText]:
    return [SampleText(source.name, source.text) for source in shipped_sources().sources]


def sample_of(texts: Sequence[SampleText], characters: int) -> list[SampleText]:
    """The openings of some of them, in whole passages, until those hold `characters`."""
    sample = []
    for done, whole in enumerate(sorted(texts, key=lambda each: digest(each.name))):
        if characters <= 0:
            break
        share = min(characters, max(PASSAGE_CHARS, characters // (len(texts) - done)))
        taken = end = 0
        for passage in split_passages(whole.text[: share + _LOOK_AHEAD]):
            if taken < share:
                taken, end = taken + len(passage.text), passage.end
        if taken:
            sample.append(SampleText(whole.name, whole.text[:end], whole.confinement))
            characters -= taken
    return sample
