"""Whether a judge's word counts: from assay.lock, from a tape, or earned on first use."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable
from weakref import WeakKeyDictionary

from msgspec import Struct

from assay.core.errors import AssayError, CallError, Cause
from assay.judge.calibration.examples import shipped_examples
from assay.judge.calibration.running import calibrate
from assay.judge.prompt import PROMPT_VERSION
from assay.judge.qualifications import ROLE, entry_for, recorded
from assay.ledger.database import Ledger
from assay.ledger.journal import Journal
from assay.ledger.records import Usage
from assay.models.lockfile import LOCK_NAME, Lockfile
from assay.models.model import Model
from assay.models.records import Fault, Message, ModelInfo, Reply, Request
from assay.models.tapes.recording import Taping
from assay.runtime.session import Session


class Trust(Struct, frozen=True):
    cause: Cause | None  # Why the judge may give no verdict; None if it may.
    detail: str


class _Once:
    """Each answer is worked out by the first who wants it, while the others wait."""

    def __init__(self) -> None:
        self._turns: defaultdict[Hashable, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._known: dict[Hashable, Trust] = {}

    async def get(self, key: Hashable, work_out: Callable[[], Awaitable[Trust]]) -> Trust:
        async with self._turns[key]:
            if key not in self._known:
                self._known[key] = await work_out()
            return self._known[key]


# The samples of a run each have a session of their own. What they share is the open ledger.
_by_ledger: WeakKeyDictionary[Ledger, _Once] = WeakKeyDictionary()


async def trust_in(session: Session, judge: Model) -> Trust:
    """Settled once in a run, however many ask side by side."""
    try:
        info = await judge.probe()
    except CallError as error:
        return Trust(error.cause, error.detail)
    once = _by_ledger.setdefault(session.journal.ledger, _Once())
    reference, taping = judge.spec.reference, session.models.taping
    key = session.journal.run, reference

    def live() -> Awaitable[Trust]:
        return once.get(key, lambda: _look_up_or_earn(_apart(session), reference, info))

    if taping is None:
        return await live()
    return await once.get((key, taping.tape), lambda: _through_tape(taping, reference, live))


def _apart(session: Session) -> Session:
    """Calibration belongs to the run: not to a tape, nor to the sample that came first."""
    journal = Journal(session.journal.ledger, session.journal.run)
    return session.branch(session.models.with_taping(None), journal)


async def _through_tape(
    taping: Taping, reference: str, live: Callable[[], Awaitable[Trust]]
) -> Trust:
    """A tape holds the outcome alone: a replay neither reads assay.lock nor writes it."""

    async def call() -> Reply | Fault:
        trust = await live()
        if trust.cause:
            return Fault(trust.cause, trust.detail)
        return Reply(text=trust.detail, usage=Usage())

    question = Request((Message("user", f"Qualified as {ROLE} for prompt {PROMPT_VERSION}?"),))
    result = await taping.answer(reference, question, call, about=f"qualification of {reference}")
    if isinstance(result, Fault):
        return Trust(result.cause, result.detail)
    return Trust(None, result.text)


async def _look_up_or_earn(session: Session, reference: str, info: ModelInfo) -> Trust:
    judge, config, observer = session.models.get(reference), session.config, session.observer
    if (entry := recorded(config, judge.spec, info.identity)) is None:
        examples = shipped_examples()
        observer.notice(
            f"{reference} has not been tried as a judge. It now grades up to "
            f"{len(examples.drafts)} labelled drafts, once; the outcome goes in {LOCK_NAME}."
        )
        trial = await calibrate(session, judge, examples, "settled", info.slots)
        if trial.outage and trial.score.qualified is None:
            detail = f"The calibration of {reference} is undecided. {trial.outage.detail}"
            return Trust(trial.outage.cause, detail)
        # Meanwhile the user may have qualified it on their own examples, which must stand.
        if (entry := recorded(config, judge.spec, info.identity)) is None:
            entry = entry_for(judge.spec, info.identity, examples, trial.score)
            try:
                Lockfile(config).put(entry)
            except AssayError as error:
                observer.notice(f"{error} The calibration counts for this run alone.")
    outcome = "is qualified" if entry.qualified else "is not qualified"
    detail = f"{reference} {outcome} as a judge: {entry.summary}."
    session.journal.note("qualification", summary=detail, entry=entry)
    return Trust(None if entry.qualified else Cause.JUDGE_UNQUALIFIED, detail)
