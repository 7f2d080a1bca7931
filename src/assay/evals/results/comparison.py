"""What a comparison finds. `--json` prints these as they are."""

from msgspec import Struct

from assay.core.errors import ExitCode
from assay.evals.results.metrics import Metric
from assay.evals.results.speed import Speed
from assay.evals.statistics.paired import Difference
from assay.evals.statistics.rates import Interval
from assay.ledger.facts import Facts
from assay.ledger.records import Outcome


class SideFacts(Struct, frozen=True, kw_only=True):
    label: str
    run: str
    models: list[str]
    prompts: list[str]
    samples: int  # Those that enter the rates.
    model_errors: int  # Of those, the cut, empty or broken replies, which count as not passing.
    lost: int  # Samples that the surroundings spoiled. They are in no rate.
    speed: Speed | None = None  # Over the cases that were compared.


class CaseResult(Struct, frozen=True, kw_only=True):
    model: str | None
    prompt: str | None
    outcome: Outcome | None
    passed: int
    trials: int


class Change(Struct, frozen=True, kw_only=True):
    suite: str
    id: str
    a: CaseResult
    b: CaseResult
    difference: float
    flipped: bool  # It passes on one side only.
    beyond_chance: bool


class Part(Struct, frozen=True, kw_only=True):
    """One suite under one model and prompt. Skills, each a suite of one case, go together."""

    suite: str
    model: str | None
    prompt: str | None
    pass_rate: Difference

    @property
    def name(self) -> str:
        return part_name(self.suite, self.model, self.prompt)


def part_name(suite: str, model: str | None, prompt: str | None) -> str:
    return " ".join(filter(None, (suite, prompt and f"[{prompt}]", model and f"on {model}")))


class Measure(Struct, frozen=True, kw_only=True):
    """A mean over the cases, of each one's mean over its samples."""

    a: float
    b: float
    difference: float
    interval: Interval | None


class ComparedSlice(Struct, frozen=True, kw_only=True):
    """The cases that have one value of a variable. A variable's intervals hold all together."""

    variable: str
    value: str | None
    pass_rate: Difference
    measures: dict[str, Measure]


class Comparison(Struct, frozen=True, kw_only=True):
    """How `b` differs from `a`, on the cases that they share."""

    a: SideFacts
    b: SideFacts
    pass_rate: Difference
    parts: list[Part]  # Empty unless there are several. Their intervals hold all together.
    changes: list[Change]  # Flips first, then by how far the case fell.
    measures: dict[str, Measure]
    metrics: list[tuple[Metric, Metric]] = []  # Those that both runs measured, as evaluations do.
    slices: list[ComparedSlice] = []
    notes: list[str]


class Gate(Struct, frozen=True, kw_only=True):
    """What `--baseline` made of a run. The baseline is A, and the run is B."""

    baseline: str
    exit_code: ExitCode
    reason: str
    comparison: Comparison | None  # None when the run got no result to compare.


GATES = Facts("gate", Gate)  # By the name of the run.
UNPASSED_GATES = Facts("unpassed gate", bool)  # Likewise. Such a run is not the `latest` baseline.
