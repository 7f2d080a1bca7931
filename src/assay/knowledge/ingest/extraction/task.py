"""Having a model read a source passage by passage, as a job for `solve`."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct, structs

from assay.core.encoding import digest
from assay.core.sentences import sentences
from assay.knowledge.ingest.extraction import prompt
from assay.knowledge.text.outline import Outline
from assay.knowledge.text.passages import Passage, split_passages
from assay.runtime.privacy.confinement import Confinement
from assay.solve import Evidence, Options, State


class ProposedClaim(Struct, frozen=True):
    statement: str
    quote: str

    @property
    def statements(self) -> list[str]:
        """Each sentence is a claim of its own. There is none if the model passes the quote over."""
        text = " ".join(self.statement.split()).removeprefix(prompt.FACT).lstrip()
        if text.rstrip(".").casefold() in ("", prompt.SMALL_TALK.casefold()):
            return []
        return [text[start:end].strip() for start, end in sentences(text)]


Reply = list[ProposedClaim]


class Extraction:
    """A `solve.Task`, of which a step is a passage that may hold a fact.

    Claims stand or fall singly and later, so no reply is turned away and none is asked for twice.
    """

    def __init__(
        self, name: str, text: str, confinement: Confinement, seed: int | None = None
    ) -> None:
        self.name, self.text, self.confinement = name, text, confinement
        self.outline = Outline.of(text, name)
        self._settings = structs.replace(prompt.SETTINGS, seed=seed)
        # Named by what the model sees, so a repeated passage is read once, and one that a new
        # version of the file leaves unchanged is known.
        self._all: dict[str, Passage] = {}
        self.passages: dict[str, list[Passage]] = {}  # Each place where one with a fact stands.
        for passage in split_passages(text):
            self._all.setdefault(key := digest(prompt.question_for(passage)), passage)
            if any(found.may_be_fact for found in self.outline.within(passage.start, passage.end)):
                self.passages.setdefault(key, []).append(passage)
        self.known: dict[str, list[Reply]] = {}  # The replies of earlier jobs, by passage.

    @property
    def options(self) -> Options:
        return Options(strategy="direct", max_tries=2, label=f"Reading {self.name}")

    def inputs(self) -> Mapping[str, bytes]:
        return {self.name: self.text.encode()}

    def pending(self, state: State) -> Iterator[str]:
        return (key for key in self.passages if key not in self.known)

    def evidence(self, step: str, state: State) -> Evidence:
        return Evidence(
            prompt.question_for(self._passage(step)),
            prompt.INSTRUCTIONS,
            self._settings,
            examples=prompt.EXAMPLES,
            local_only=self.confinement.local_only,
            may_be_taped=self.confinement.may_be_taped,
        )

    def schema(self, step: str) -> dict[str, Any]:
        return prompt.schema_for(self._passage(step))

    def verify(self, step: str, proposal: Any, state: State) -> Reply:
        return msgspec.convert(proposal["claims"], Reply)

    def result(self, state: State) -> State:
        return dict(state)

    def replies(self, key: str, state: State) -> list[Reply]:
        return self.known.get(key, [state[key]] if key in state else [])

    def lines_of(self, step: str) -> str:
        return str(self._passage(step).lines_in(self.text))

    def _passage(self, step: str) -> Passage:
        return self._all[step.removesuffix(" again")]  # A stored checkpoint may hold such a step.
