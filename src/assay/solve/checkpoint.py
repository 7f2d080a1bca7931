"""A job's folder: who may work it, and what it has achieved."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from assay.core.errors import Cause, InputError
from assay.core.files.writing import refuse_overwrite
from assay.core.fingerprints import Pins
from assay.ledger.database import FILE_NAME, Ledger
from assay.ledger.facts import Facts
from assay.ledger.locks import alone_at
from assay.models.records import Reply
from assay.solve.pins import refuse_changes

FORMAT = 1
RESULT_FILE = "final_results.json"
PARTIAL_FILE = "partial_results.json"
STORE = "checkpoint"


class Tally(Struct):
    accepted: int = 0
    rejected: int = 0
    # `wrong` or the verifier's own kinds; `format`; `exhausted`; `context_overflow`.
    rejected_as: dict[str, int] = {}
    rounds: int = 0
    calls: int = 0
    drafts: int = 0
    cut_drafts: int = 0
    cut_replies: int = 0
    prompt_tokens: int = 0
    generated_tokens: int = 0

    def add(self, other: "Tally") -> None:
        for name in self.__struct_fields__:
            if name != "rejected_as":
                setattr(self, name, getattr(self, name) + getattr(other, name))
        for kind, count in other.rejected_as.items():
            self.rejected_as[kind] = self.rejected_as.get(kind, 0) + count

    @classmethod
    def of_call(cls, reply: Reply) -> "Tally":
        usage, said = reply.usage, reply.reasoning + reply.text
        # A token budget must bite even where the server counts nothing.
        generated = len(said) // 4 if usage.output_tokens is None else usage.output_tokens
        return cls(calls=1, prompt_tokens=usage.prompt_tokens or 0, generated_tokens=generated)


class ModelUse(Struct, frozen=True):
    reference: str
    identity: str
    from_round: int


class Feedback(Struct, frozen=True):
    said: str
    reason: str


class StepRecord(Struct, omit_defaults=True):
    step: str
    tries: int = 0
    strikes: int = 0  # Rejections since the step was last given a fresh start.
    feedback: list[Feedback] = []
    reason: str = ""  # Of the latest rejection.
    cause: Cause | None = None
    max_tokens: int | None = None  # The budget that a cut reply raised it to.
    broke_format: bool = False  # If so, the server may not show the schema to the model.
    position: int | None = None  # Among the accepted steps; None until it is one.
    proposal: Any = None
    probabilities: dict[str, float] | None = None  # Of its keys, if the task asked for them.
    model: str | None = None  # Whose proposal it is.
    reads: tuple[str, ...] = ()  # Marks of the inputs that its tries were shown.


class Terms(Struct, frozen=True):
    """What is fixed when a job begins."""

    inputs: Pins
    is_monolith: bool
    kind: str = ""  # The task's class, if its inputs may change: then they cannot tell jobs apart.


class JobRecord(Struct, kw_only=True):
    tally: Tally = msgspec.field(default_factory=Tally)
    models: list[ModelUse] = []
    ended_stuck: bool = False


_VERSION = Facts("job format", int)
_TERMS = Facts("job terms", Terms)
_JOB = Facts("job", JobRecord)
_STEPS = Facts("job step", StepRecord)


class Checkpoint:
    def __init__(self, ledger: Ledger, folder: Path, terms: Terms) -> None:
        self.folder = folder
        self.this_run = Tally()
        self._ledger = ledger
        if (version := _VERSION.get(ledger, "") or FORMAT) > FORMAT:
            raise InputError(
                f"The job in {folder} was written by a newer Assay (format {version}; this "
                f"one reads up to {FORMAT}). It was left untouched. Upgrade Assay."
            )
        stored = _TERMS.get(ledger, "")
        self.job = _JOB.get(ledger, "") or JobRecord()
        self.steps = {record.step: record for record in _STEPS.all(ledger)}
        self._is_new = stored is None
        self.terms = stored or terms
        # A job from before its task said what each step reads is known by an input that stayed.
        is_known = self.terms.kind == terms.kind or (
            not self.terms.kind and self.terms.inputs.items() & terms.inputs.items()
        )
        if not (terms.kind and is_known):
            refuse_changes(self.terms.inputs, terms.inputs, folder)
        if self.terms.is_monolith != terms.is_monolith:
            raise InputError(
                f"{folder} holds a job of another strategy, and a monolith's unverified result "
                "is never mixed with verified steps. Use a new --dir."
            )

    def record_of(self, step: str) -> StepRecord:
        return self.steps.get(step) or self.steps.setdefault(step, StepRecord(step))

    def commit(self, *records: StepRecord, spent: Tally | None = None) -> None:
        """The steps and the counts land together or not at all."""
        if spent:
            self.job.tally.add(spent)
            self.this_run.add(spent)
        with self._ledger.transaction():
            if self._is_new:
                _VERSION.put(self._ledger, "", FORMAT)
                _TERMS.put(self._ledger, "", self.terms)
            _JOB.put(self._ledger, "", self.job)
            for record in records:
                _STEPS.put(self._ledger, record.step, record)
        self._is_new = False


def has_job(folder: Path) -> bool:
    return (folder / STORE / FILE_NAME).is_file()


@contextmanager
def open_checkpoint(folder: Path, terms: Terms) -> Iterator[Checkpoint]:
    """Be the only process on the job. The system frees the claim if this one dies."""
    if not has_job(folder):
        refuse_overwrite(folder / RESULT_FILE, "Its folder holds no job. Use a new --dir.")
    refuse_overwrite(folder / PARTIAL_FILE, "Use a new --dir.", own=r'\{\s*"partial": true')
    with alone_on_job(folder), Ledger(folder / STORE) as ledger:
        yield Checkpoint(ledger, folder, terms)


def alone_on_job(folder: Path) -> AbstractContextManager[object]:
    taken = (
        f"Another process is working the job in {folder}, and holds its lock. Wait for it, "
        "or use another --dir."
    )
    return alone_at(folder / "job.lock", if_taken=taken)
