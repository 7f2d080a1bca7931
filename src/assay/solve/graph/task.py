"""The audit as a task. A step is one service, and the model proposes its next hop."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from assay.core.errors import InputError
from assay.core.fingerprints import sha256_of
from assay.models.schemas import closed_object
from assay.models.settings import Settings
from assay.runtime.loop import Rejected
from assay.solve.graph import rules
from assay.solve.graph.corpus import STOP, read_corpus
from assay.solve.prompts import shuffled
from assay.solve.task import Evidence, State

_INSTRUCTIONS = (
    "Find a service's next hop. It is the `next` of the PATCH row with the highest `rev` number. "
    "If there is no PATCH row, it is the `base_next` of the NODE row."
)
_QUESTION = "Which PATCH has the highest rev? Give its next."
_QUESTION_IF_UNPATCHED = "What is the next hop?"
_GREEDY = Settings(temperature=0)
_NEVER_RIGHT = "UNKNOWN"  # So that no schema leaves the model just one thing to say.


class GraphAudit:
    def __init__(self, path: Path, sha256: str | None = None) -> None:
        """Raises InputError unless the corpus has the digest, and one answer for each case."""
        if sha256 is not None and (actual := sha256_of(path)) != sha256.strip().lower():
            raise InputError(
                f"The SHA-256 of {path} is {actual}, not {sha256}. Check the file, and that "
                "nothing has converted its line ends."
            )
        self.corpus = read_corpus(path)
        rules.refuse_unanswerable(self.corpus)

    def inputs(self) -> list[Path]:
        return [self.corpus.path]

    def pending(self, state: State) -> Iterator[str]:
        return (self._walk(row.values[0], state)[-1] for row in self.corpus.cases.values())

    def evidence(self, step: str, state: State) -> Evidence:
        rows = [row.text for row in rules.rows_about(self.corpus, step)]
        return Evidence(
            _QUESTION if step in self.corpus.patches else _QUESTION_IF_UNPATCHED,
            _INSTRUCTIONS,
            _GREEDY,
            rows=rows,
            echo_rejected=False,
            retry_temperature=1,
        )

    def schema(self, step: str) -> dict[str, Any]:
        """It is the same whichever row is in force."""
        fields: dict[str, Any] = {}
        # Naming a revision first leads a small model to the right row. Only `next` is kept.
        if revisions := {patch.values[0] for patch in self.corpus.patches.get(step, ())}:
            fields["rev"] = {"type": "integer", "enum": [*map(int, shuffled(revisions, step))]}
        choices = {*rules.pointers(self.corpus, step), STOP, _NEVER_RIGHT}
        fields["next"] = {"type": "string", "enum": shuffled(choices, step)}
        return closed_object(fields)

    def verify(self, step: str, proposal: Any, state: State) -> str:
        proposed: str = proposal["next"]
        if not rules.is_next_hop(self.corpus, step, proposed):
            raise Rejected("That is not the next hop.")
        return proposed

    def partial_result(self, state: State, stuck: object) -> dict[str, Any]:
        return self.result(state)

    def result(self, state: State) -> dict[str, Any]:
        """The cases that have reached their terminal."""
        results = []
        for case, row in self.corpus.cases.items():
            if (path := self._walk(row.values[0], state))[-1] not in state:
                continue
            team = self.corpus.nodes[path[-1]].values[1]
            seal = self.corpus.teams[team].values[0]
            results.append(
                {"case": case, "terminal": path[-1], "team": team, "seal": seal, "path": path}
            )
        return {"results": results}

    def monolith(self) -> str:
        return self.corpus.text

    def right_by_chance(self, steps: Iterable[str]) -> float:
        """How many of `steps` a blind pick among the pointers in their rows would get at once."""
        return sum(1 / len(set(rules.pointers(self.corpus, step))) for step in steps)

    @staticmethod
    def _walk(entry: str, state: State) -> list[str]:
        """As far as the accepted hops go."""
        path = [entry]
        while (following := state.get(path[-1], STOP)) != STOP:
            path.append(following)
        return path
