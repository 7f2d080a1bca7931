"""Whether a judge's word counts: from assay.lock, from a tape, or earned on first use."""

from collections.abc import Sequence
from functools import partial

import msgspec
from msgspec import Struct

from assay.core.errors import AssayError, CallError, Cause
from assay.judge import released
from assay.judge.calibration.qualifications import entry_for, general, recorded, scope_of
from assay.judge.calibration.roles import JUDGE, JudgeRole
from assay.judge.calibration.running import calibrate
from assay.ledger.journal import Journal
from assay.ledger.records import Usage
from assay.ledger.runs import CALIBRATION, finish_run, new_run
from assay.models.lockfile import LOCK_NAME, Lockfile, Qualification, latest
from assay.models.model import Model
from assay.models.records import Fault, Message, Reply, Request
from assay.models.tapes.recording import Call
from assay.runtime.session import Session


class Trust(Struct, frozen=True):
    cause: Cause | None  # Why the judge may give no verdict; None if it may.
    detail: str


async def trust_in(
    session: Session, judge: Model, criteria: Sequence[str] = (), role: JudgeRole = JUDGE
) -> Trust:
    """For all of these criteria, or else in general. Each answer is settled once in a run."""
    try:
        standing = _Standing(session, role, judge, (await judge.probe()).identity)
    except CallError as error:
        return Trust(error.cause, error.detail)
    own = await session.once((standing.key, standing.tape, "own"), standing.on_own_drafts)
    found = [own.get(scope_of(criterion)) for criterion in criteria] if own else []
    if refusal := next((trust for trust in found if trust and trust.cause), None):
        return refusal
    if found and all(found) and found[0]:
        return found[0]
    trust = await session.once((standing.key, standing.tape), standing.in_general)
    if own and trust.cause is Cause.JUDGE_UNQUALIFIED:
        note = f"What it earned on your examples holds only for each {role.subject} in them."
        return Trust(trust.cause, f"{trust.detail} {note}")
    return trust


class _Standing:
    """A tape holds the outcome alone: a replay neither reads assay.lock nor writes it."""

    def __init__(self, session: Session, role: JudgeRole, judge: Model, identity: str) -> None:
        self._session, self._role, self._spec, self._identity = session, role, judge.spec, identity
        self._taping = session.models.taping
        self.key = session.journal.run, role.name, judge.spec.reference
        self.tape = self._taping and self._taping.tape

    async def on_own_drafts(self) -> dict[str, Trust]:
        """By the scope of each criterion."""
        is_replay = self._taping and self._taping.replays
        entries = [] if is_replay else [entry for entry in self._recorded() if entry.scope]

        async def look_up() -> Reply:
            return Reply(text=msgspec.json.encode(entries).decode(), usage=Usage())

        if self._taping and (entries or is_replay):
            told = await self._taped(f"{self._role.version} on the user's examples", look_up)
            if isinstance(told, Reply):
                entries = msgspec.json.decode(told.text, type=list[Qualification])
        own: dict[str, Trust] = {}
        while entry := latest(entries):
            own = dict.fromkeys(entry.scope, self._trust_by(entry)) | own
            entries.remove(entry)
        return own

    async def in_general(self) -> Trust:
        live = partial(self._session.once, (self.key, "live"), self._look_up_or_earn)
        if self._taping is None:
            return await live()

        async def call() -> Reply | Fault:
            if (trust := await live()).cause:
                return Fault(trust.cause, trust.detail)
            return Reply(text=trust.detail, usage=Usage())

        told = await self._taped(self._role.version, call)
        if released.is_not_on_tape(told) and self._role is JUDGE:
            earlier = await self._taped(released.PROMPT_VERSION, call)
            told = told if released.is_not_on_tape(earlier) else earlier
        return Trust(told.cause, told.detail) if isinstance(told, Fault) else Trust(None, told.text)

    async def _taped(self, version: str, call: Call) -> Reply | Fault:
        assert self._taping
        reference = self._spec.reference
        question = Message("user", f"Qualified as {self._role.name} for prompt {version}?")
        about = f"qualification of {reference}"
        return await self._taping.answer(reference, Request((question,)), call, about=about)

    def _recorded(self) -> list[Qualification]:
        return recorded(self._session.config, self._role, self._spec, self._identity)

    async def _look_up_or_earn(self) -> Trust:
        if entry := general(self._recorded()):
            return self._trust_by(entry)
        role, reference, examples = self._role, self._spec.reference, self._role.shipped()
        self._session.observer.notice(
            f"{reference} has not been tried in the role `{role.name}`. It now grades up to "
            f"{len(examples.drafts)} labelled drafts, once; the outcome goes in {LOCK_NAME}."
        )
        # A run of its own: it belongs to no tape, nor to the sample that came first.
        session = self._session.branch(
            self._session.models.with_taping(None), self._session.journal
        )
        with session.running(new_run(CALIBRATION)):
            judge = session.models.get(reference)
            found = await calibrate(session, role, judge, examples, "settled")
            finish_run(session.ledger, session.record, found.exit_code)
        if found.outage and found.score.qualified is None:
            detail = f"The calibration of {reference} is undecided. {found.outage.detail}"
            return Trust(found.outage.cause, detail)
        entry = entry_for(role, self._spec, self._identity, examples, found.score)
        try:
            Lockfile(session.config).put(entry)
        except AssayError as error:
            session.observer.notice(f"{error} The calibration counts for this run alone.")
        return self._trust_by(entry)

    def _trust_by(self, entry: Qualification) -> Trust:
        outcome = "is qualified" if entry.qualified else "is not qualified"
        detail = f"{self._spec.reference} {outcome} in the role `{entry.role}`: {entry.summary}."
        journal = Journal(self._session.ledger, self._session.journal.run)
        journal.note("qualification", summary=detail, entry=entry)
        return Trust(None if entry.qualified else Cause.JUDGE_UNQUALIFIED, detail)
