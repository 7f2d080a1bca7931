"""What the fake server hears, and what it is told to say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Dialect = Literal["openai", "ollama"]


@dataclass(frozen=True, slots=True)
class Call:
    """A chat request that arrived."""

    dialect: Dialect
    body: dict[str, Any]
    headers: Mapping[str, str]

    @property
    def model(self) -> str:
        return str(self.body["model"])

    @property
    def prompt(self) -> str:
        """The text of the last message."""
        return str(self.body["messages"][-1]["content"])

    @property
    def seed(self) -> int | None:
        seed: int | None = self.body.get("options", self.body).get("seed")
        return seed

    @property
    def schema(self) -> Any:
        nested = self.body.get("response_format", {}).get("json_schema", {}).get("schema")
        return self.body.get("format", nested)


@dataclass(frozen=True, slots=True)
class Scripted:
    """One reply, sound or broken."""

    text: str = ""
    reasoning: str = ""
    tool_calls: Sequence[tuple[str, Any]] = ()
    finish: str | None = "stop"  # None leaves the reply unfinished.
    delay: float = 0.0
    status: int = 200
    error: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    streamed: bool = False  # In frames, though the request asks for it whole.
    raw: bytes | None = None  # Sent in place of a completion.
    breaks: Literal["before reply", "mid reply", "drips", "never ends"] | None = None
    # For each token, the probabilities of its candidates, the written one first. Sent if asked for.
    tokens: Sequence[Mapping[str, float]] = ()
    model: str | None = None  # The name in the reply, if it is not the one asked for.
