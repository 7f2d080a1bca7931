"""Which examples a case gets, and the turns that they become."""

import random
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any

from msgspec import structs

from assay.core.encoding import digest
from assay.core.errors import AssayError
from assay.core.files.scalars import as_text
from assay.evals.cases.case import Case
from assay.evals.cases.classify import answer_of
from assay.evals.cases.prompts import Prompt
from assay.evals.examples.reading import LabelledRows
from assay.evals.examples.similarity import Similarity, by_meaning, by_spelling
from assay.ledger.records import ExampleUse
from assay.models.embeddings import open_embedder
from assay.models.records import Message
from assay.runtime.session import Session

Render = Callable[[Case, Prompt, dict[str, Any]], tuple[Message, ...]]

# Punctuation that only ends or quotes. That within a number, or a sum's signs, changes the matter.
_PUNCTUATION = re.compile(r"""[.,!?;:](?!\d)|['"‘’“”。、]""")  # noqa: RUF001
_LAST_LATIN = "\u024f"


class ExamplePicker:
    def __init__(
        self, examples: LabelledRows, session: Session, render: Render, suite: str
    ) -> None:
        self._examples = examples
        self._session = session
        self._render = render
        self._cache = (
            session.config.state_dir / "examples" / f"{digest(examples.source or suite)}.npy"
        )
        self._questions: dict[tuple[int, str | None], Message] = {}
        self.answers = [answer_of(row) for row in examples.rows]
        self._texts = [self._text_of(row) for row in examples.rows]
        self._copies: dict[str, list[int]] = defaultdict(list)
        for index, text in enumerate(self._texts):
            self._copies[_plain(text)].append(index)
        self.use = ExampleUse(rows=len(self._texts), picked=examples.pick or "meaning")

    def pick(self, case: Case) -> list[int]:
        """In the order in which they are shown.

        A small model heeds the last ones most, so the answer with the most votes comes last. The
        nth nearest row has 1/n of a vote.
        """
        text, count = self._text_of(case), self._examples.count
        copies = self._copies.get(_plain(text), [])
        self.use.overlap += bool(copies)
        if self.use.picked == "fixed":
            return [row for row in self._fixed[: count + len(copies)] if row not in copies][:count]
        # Rounded, so that a processor's last digits do not reorder rows that are equally near.
        ranked = (-self._similarity(text).round(5)).argsort(kind="stable")[: count + len(copies)]
        nearest = [row for row in ranked.tolist() if row not in copies][:count]
        votes: dict[str, float] = defaultdict(float)
        for rank, row in enumerate(nearest, 1):
            votes[self.answers[row]] += 1 / rank
        return sorted(nearest, key=lambda row: -votes[self.answers[row]])[::-1]

    def vote(self, picked: Sequence[int]) -> str | None:
        """The answer of the nearest neighbours alone."""
        return self.answers[picked[-1]] if picked and self.use.picked != "fixed" else None

    def as_variable(self, picked: Sequence[int]) -> list[dict[str, Any]]:
        rows = self._examples.rows
        return [rows[row].variables | {"answer": self.answers[row]} for row in picked]

    def as_turns(
        self, picked: Sequence[int], prompt: str | None, given: dict[str, Any]
    ) -> Iterator[Message]:
        """`given` are the variables that Assay itself provides."""
        for row in picked:
            if (row, prompt) not in self._questions:
                self._questions[row, prompt] = self._question(row, prompt, given)
            yield self._questions[row, prompt]
            yield Message("assistant", self.answers[row])

    def _question(self, index: int, name: str | None, given: dict[str, Any]) -> Message:
        row = self._examples.rows[index]
        if not row.prompts:  # Each case has a prompt of its own, which is no template for others.
            return Message("user", self._texts[index])
        variables = {"id": row.id, **given, **row.variables}
        parts = row.prompts.get(name) or next(iter(row.prompts.values()))
        messages = self._render(row, parts, variables)
        return next((m for m in reversed(messages) if m.role == "user"), messages[-1])

    def _text_of(self, row: Case) -> str:
        """What it is about, without the wording that every prompt shares."""
        variables = {"id": row.id, **row.variables}
        values = [variables[name] for name in self._examples.matched if name in variables]
        if match := self._examples.match:
            prompt: Prompt = (match,)
        elif values:
            return "\n".join(map(as_text, values))
        elif row.prompts:
            prompt = next(iter(row.prompts.values()))
        else:
            raise row.place.error(
                "Nothing here can be compared with the examples. Name the text that both have, "
                'like `match: "{{ text }}"` under `examples`.'
            )
        bare = structs.replace(row, system=None, images=None)
        return "\n".join(message.content for message in self._render(bare, prompt, variables))

    @cached_property
    def _fixed(self) -> list[int]:
        """All in their own order, or else a seeded draw that takes each answer in turn."""
        rows = list(range(len(self.answers)))
        if self._examples.count >= len(rows):
            return rows
        random.Random(0).shuffle(rows)
        by_answer: dict[str, list[int]] = defaultdict(list)
        for row in rows:
            by_answer[self.answers[row]].append(row)
        rounds = chain.from_iterable(zip_longest(*by_answer.values()))
        return [row for row in rounds if row is not None]

    @cached_property
    def _similarity(self) -> Similarity:
        asked, session = self._examples.pick, self._session
        letters = Counter(
            c > _LAST_LATIN for text in self._texts[:500] for c in text if c.isalpha()
        )
        # The embedding model reads English, and can hardly tell texts in another script apart.
        if asked == "meaning" or (asked is None and letters[True] <= letters[False]):
            try:
                embedder = open_embedder(session.observer, yes=session.setup.yes)
            except AssayError:
                if asked or session.setup.yes:
                    raise
                self.use.lacked_model = True
            else:
                return by_meaning(self._texts, embedder, self._cache, session.observer)
        self.use.picked = "spelling"
        return by_spelling(self._texts)


def _plain(text: str) -> str:
    """The same for a row and its duplicate."""
    return " ".join(_PUNCTUATION.sub(" ", unicodedata.normalize("NFKC", text).casefold()).split())
