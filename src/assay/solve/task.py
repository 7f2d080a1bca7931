"""What a job must say of itself so that the runtime can work it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from assay.models.budget import THINKING_MAX_TOKENS
from assay.models.settings import UNSET, Settings

# What `Task.verify` returned for each accepted step, in the order of acceptance.
State = Mapping[str, Any]


@dataclass(frozen=True)
class Evidence:
    """All that the model is shown for one step, and how it is to be asked."""

    text: str
    instructions: str = ""  # The system prompt. Keep it the same for all steps: servers cache it.
    settings: Settings = UNSET  # Such as temperature, top_k and max_tokens.
    # A reply that `max_tokens` cuts is asked for again with four times as many, up to this.
    token_ceiling: int = THINKING_MAX_TOKENS
    local_only: bool = False  # As on a `Request`; they hold for drafts and bigger models too.
    may_be_taped: bool = False
    # Shown above `text`, in a new order on each try, so that their order can give nothing away.
    rows: Sequence[str] = ()
    # Whether a retry shows the rejected answer beside the reason. Small models copy what they see.
    echo_rejected: bool = True
    retry_temperature: float | None = None  # After a rejection, in place of the one in `settings`.
    # Questions with their answers, shown as earlier turns. Small models follow these best.
    examples: Sequence[tuple[str, str]] = ()
    # If the server measures them, `verify` gets a fourth argument: how sure the model was of the
    # value under each key of the proposal, from 0 to 1.
    probabilities: bool = False
    # Think as little as the model can, unless the user has set its effort. If it does think,
    # `max_tokens` is passed over.
    needs_no_thought: bool = False
    is_hard: bool = False  # If so, the bigger model of `escalate_to` gets the first try too.


class Task(Protocol):
    """A job in steps. A step is a name, unique in its job.

    A task keeps no progress of its own: each method works from the inputs and from `state`. That
    is what lets a job resume. Nothing needs to inherit from this class.

    A task may also have these methods:

    - `inputs_of(step)`: those of `inputs` that the step reads. Inputs may then change, come and
      go, and only the steps that read them are asked again.
    - `steps_after(step, state)`: those that an accepted step leads to. They are asked at once,
      while its prompt is in the server's cache. `pending` then names only the steps to start from.
    - `partial_result(state, stuck)`: what to write of an unfinished job, in place of `state`.
    """

    def inputs(self) -> Iterable[Path] | Mapping[str, bytes]:
        """The files that the job rests on, or their bytes by name."""

    def pending(self, state: State) -> Iterable[str]:
        """The steps that can be asked now, side by side. Those in `state` are passed over.

        It is called before each round. The job is complete when it names no new step.
        """

    def evidence(self, step: str, state: State) -> str | Evidence:
        """The prompt for one step: the question, and no more of the inputs than it needs."""

    def schema(self, step: str) -> dict[str, Any] | None:
        """The JSON Schema of a proposal, or None for plain text."""

    def verify(self, step: str, proposal: Any, state: State) -> Any:
        """Return what to keep in the state, or raise `Rejected(reason)`. It may be `async`.

        `proposal` already fits the schema. The reason goes into the next try, so it must not give
        the answer away. The proposal is what gets stored, and a resume verifies it again: so the
        value returned can be any object, and this method should have no side effects. The one
        exception is False, which is an error: it looks like a rejection, and is not one.
        """

    def result(self, state: State) -> Any:
        """The outcome of the complete job. It is written to final_results.json."""


@runtime_checkable
class HasMonolith(Protocol):
    """A task that can also be asked whole, as a baseline."""

    def monolith(self) -> str | Evidence:
        """One prompt whose reply is the whole result."""


def as_evidence(given: str | Evidence) -> Evidence:
    return given if isinstance(given, Evidence) else Evidence(given)
