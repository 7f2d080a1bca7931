"""The work to be done, described once for every tool."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Dialect = Literal["openai", "ollama"]

SLOT = "{{ question }}"
NEEDLE = "the"
CONCURRENCY = 16
INSTANT_MODEL = "instant"


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    """Ask every model every question under every prompt, and look for NEEDLE in each answer."""

    questions: Sequence[str]
    models: Sequence[str] = (INSTANT_MODEL,)
    prefixes: Mapping[str, str] = field(default_factory=lambda: {"plain": "Answer briefly: "})
    dialect: Dialect = "openai"
    repeats: int = 1  # Only Assay is given more
    concurrency: int | None = None  # None leaves it to the tool
    max_tokens: int | None = None  # When set, the temperature is 0 too

    @property
    def calls(self) -> int:
        return len(self.models) * len(self.prefixes) * len(self.questions) * self.repeats

    @property
    def templates(self) -> dict[str, str]:
        return {name: prefix + SLOT for name, prefix in self.prefixes.items()}

    def sampling(self, limit_name: str = "max_tokens") -> dict[str, int]:
        return {limit_name: self.max_tokens, "temperature": 0} if self.max_tokens else {}


def case_id(index: int) -> str:
    return f"case-{index}"


def instant_job(cases: int, dialect: Dialect = "openai") -> Job:
    """Return the job that measures a tool's own cost."""
    questions = [f"Where is order {number}?" for number in range(cases)]
    return Job(questions=questions, dialect=dialect, concurrency=CONCURRENCY)
