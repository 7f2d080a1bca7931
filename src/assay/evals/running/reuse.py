"""Using a stored answer again. Its verdict is kept only as far as a fingerprint covers it.

Nothing covers what a user's check reads or imports, and grading is cheap, so that is done again.
A judge's verdict costs a call, and stands while the judge is provably the same.
"""

from collections.abc import Iterable
from functools import cached_property

from msgspec import structs

from assay.core.fingerprints import fingerprint
from assay.core.version import VERSION
from assay.evals.checks.base import Check
from assay.evals.comparison.pairing import earlier_results, same_grading
from assay.evals.running.grading import grade, reopen
from assay.evals.running.jobs import Job
from assay.evals.running.plan import Plan
from assay.ledger.queries import CaseKey, latest_live_result, samples_of
from assay.ledger.records import CaseRecord, RunRecord, SampleRecord
from assay.ledger.runs import run_by_number
from assay.models.model import with_defaults
from assay.models.records import Request
from assay.runtime.session import Session

# Nor does a check hold which model does the grounding, or the answers that it competes with.
_UNCOVERED = ("python", "javascript", "transform", "grounded", "context-relevance", "select-best")
_RUNS_SEARCHED = 200  # A new row is in none, and would have all of history read for it.


def judge_fingerprint(session: Session, reference: str, identity: str) -> str:
    """A suite's digests name its judge, but not the settings that assay.toml gives that."""
    spec = session.models.get(reference).spec
    return fingerprint(identity, with_defaults(Request(()), spec).digest())


def runs_users_code(checks: Iterable[Check]) -> bool:
    parts = (part for check in checks for part in check.with_parts())
    return any(
        part.kind in _UNCOVERED or not type(part).__module__.startswith("assay.") for part in parts
    )


async def regraded(
    job: Job, stored: SampleRecord, session: Session, *, is_same_judge: bool
) -> SampleRecord:
    """A copy under the present checks. It has no outcome if the judge must speak again."""
    sample = structs.replace(stored)
    reopen(sample)
    await grade(job, sample, session)
    awaits_judge = sample.outcome is None and stored.checks[: len(sample.checks)] == sample.checks
    if awaits_judge and is_same_judge and not runs_users_code(job.judged_checks):
        return stored
    return sample


class Reuse:
    """What `--changed` may take over from earlier runs."""

    def __init__(self, session: Session, plan: Plan) -> None:
        self._session = session
        self._plan = plan
        self._run = session.record
        self._earlier: dict[int, RunRecord] = {}
        self.unverified: set[str] = set()  # Models that might have had something to reuse.

    def last_pass(
        self, job: Job, record: CaseRecord
    ) -> tuple[CaseRecord, list[SampleRecord]] | None:
        """The case's last result, if it passed and the same weights are asked the same."""
        model = self._run.models.get(job.model or "")
        # A tape must hold every call.
        if job.target or job.suite in self._session.tapes or not (job.model and model):
            return None
        if not model.verified:
            self.unverified.add(job.model)
            return None
        if job.content:
            last = self._results_of_rows.get(job.key)
        else:
            last = latest_live_result(self._session.ledger, job.key, record.run)
        if last is None or last.outcome != "pass":
            return None
        if _basis(last) != _basis(record) or not same_grading(last, record):
            return None
        samples = [s for s in samples_of(self._session.ledger, last) if s.repeat <= job.repeats]
        is_whole = len(samples) == job.repeats and not any(sample.pruned for sample in samples)
        return (last, samples) if is_whole else None

    @cached_property
    def _results_of_rows(self) -> dict[CaseKey, CaseRecord]:
        """Cases with no id of their own may have had another number."""
        ledger = self._session.ledger
        query = (
            "SELECT number FROM runs WHERE number < ? AND suites != '[]' ORDER BY 1 DESC LIMIT ?"
        )
        runs = [number for (number,) in ledger.rows(query, (self._run.number, _RUNS_SEARCHED))]
        rows = (job for job in self._plan.jobs() if job.content)
        return earlier_results(ledger, rows, runs, live_only=True)

    def is_same_judge(self, job: Job, last: CaseRecord) -> bool:
        if not (job.judge and (now := self._run.models.get(job.judge)) and now.verified):
            return False
        if last.run not in self._earlier:
            self._earlier[last.run] = run_by_number(self._session.ledger, last.run)
        run = self._earlier[last.run]
        then = run.models.get(job.judge)
        return run.assay_version == VERSION and then is not None and then.as_judge == now.as_judge


def _basis(case: CaseRecord) -> tuple[str, int, int]:
    return case.fingerprint, case.repeats, case.needed
