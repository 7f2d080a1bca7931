"""How a job is to be worked."""

from dataclasses import dataclass
from typing import Literal, get_args

from assay.core.errors import InputError, likely_meant

Strategy = Literal["escalate", "draft-first", "direct", "monolith"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The budgets hold for one run, so the same options take a paused job further."""

    # `escalate` drafts after a rejection and `draft-first` always. `direct` never does, and leaves
    # the effort alone. `monolith` asks for the whole result at once, and verifies nothing.
    strategy: Strategy = "escalate"
    max_tries: int = 20  # Rejections in a row that make a step stuck.
    max_rounds: int | None = None  # In a round, each pending step gets one try.
    token_budget: int | None = None  # Of generated tokens.
    time_budget: float | None = None  # In seconds.
    draft_tokens: int | None = None  # By default, what suits the model.
    escalate_to: str | None = None  # A bigger model...
    escalate_after: int = 3  # ...for a step with this many rejections.
    concurrency: int | None = None  # Steps at once. By default, what the server can serve.
    label: str = "Solving"  # Of the progress bar.

    def __post_init__(self) -> None:
        if self.strategy not in (known := get_args(Strategy)):
            advice = likely_meant(self.strategy, known)
            raise InputError(f"There is no strategy {self.strategy!r}. {advice}")
        if self.escalate_to and self.escalate_after >= self.max_tries:
            raise InputError(
                f"A step is stuck after {self.max_tries} tries, so it would never reach "
                f"{self.escalate_to}. Lower --escalate-after, or raise --max-tries."
            )
