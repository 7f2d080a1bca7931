"""One cycle: run the suites, then hold each case against its baseline."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from assay.core.errors import NOT_PASSING, InputError
from assay.core.git import head_commit
from assay.evals.cases.case import Case
from assay.evals.formats.discovery import load_suites
from assay.evals.results.run import StoredRun
from assay.evals.running.execution import DrawMore, Execution
from assay.evals.running.jobs import Job
from assay.evals.running.options import Selection
from assay.evals.running.runner import run_suites
from assay.evals.suite import LoadedSuite
from assay.ledger.database import Ledger
from assay.ledger.queries import CaseKey, cases_of, samples_of
from assay.ledger.records import CaseRecord, SampleRecord, SuiteRules
from assay.ledger.runs import namesake_in, new_run
from assay.ledger.tables import RUNS
from assay.runtime.session import Setup
from assay.watch.baselines import carry_over
from assay.watch.basis import Basis, basis_of, changes
from assay.watch.decision import BaselineState, Finding, PassCount, assess
from assay.watch.repeating import ExactRepeats
from assay.watch.state import DRAWS, WATCHED, LastPass, ModelSource, Watched

_ANSWER_KEPT = 2000


class Observation(Struct):
    case: CaseRecord
    sample: SampleRecord  # The first that went the way the case did, or that shows it is worse.
    watched: Watched
    finding: Finding | None  # None for a case that has nothing to be tested with.
    level: PassCount  # All of this cycle's samples.
    ways_of_failing: Counter[str]
    changed_since_baseline: list[str]
    green: LastPass | None  # Before this cycle.
    changed_since_green: list[str]
    news: Literal["regression", "recovery"] | None = None  # What this watcher has yet to tell.


class Cycle:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        with ledger.transaction():  # Other daemons count here too.
            self._draw = (DRAWS.get(ledger, "watch") or 0) + 1
            DRAWS.put(ledger, "watch", self._draw)
        self.started = time.time()
        self.stamp = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime(self.started))}-{self._draw:06}"
        self.observations: list[Observation] = []
        self.result: StoredRun | None = None
        self._suites: list[LoadedSuite] = []
        self._source: ModelSource = "suite"
        self._as_read: dict[CaseKey, str | None] = {}  # Since when each was regressed, if it was.

    @property
    def files(self) -> set[Path]:
        """Those that the suites name."""
        return {file for suite in self._suites for file in suite.files}

    async def run(self, setup: Setup, paths: Sequence[Path], selection: Selection) -> None:
        record = new_run("watch", paths=[str(path.resolve()) for path in paths])
        suites = self._noting(load_suites(paths, setup.config.root), setup.config.root.resolve())
        self._source = "flag" if selection.models else "suite"
        selection = structs.replace(selection, draw=self._draw)
        self.result = await run_suites(setup, suites, selection, record, then=self._follow_up)
        self.observations.sort(key=lambda observation: observation.case.position)

    def remember(self, tell: Callable[[Observation], None]) -> None:
        """Called in the transaction that stores the cycle's alerts, so that none is lost.

        `tell` sees each case as it now stands, with what other watchers have found meanwhile.
        """
        for seen in self.observations:
            key = seen.watched.key
            stored = WATCHED.get(self._ledger, key)
            was_accepted = key in self._as_read and not stored
            has_moved = stored and stored.content != seen.watched.content
            if not seen.finding or was_accepted or has_moved:
                continue
            if stored and stored.regressed_since != self._as_read.get(key):
                seen.watched = stored
            elif stored:
                seen.watched.chosen_by = stored.chosen_by | {self._source}
                seen.watched.told = set() if seen.finding == "regression" else stored.told
            tell(seen)
            WATCHED.put(self._ledger, key, seen.watched)

    def _noting(self, suites: Iterable[LoadedSuite], root: Path) -> Iterator[LoadedSuite]:
        for suite in suites:
            if suite.rules.tape:
                raise InputError(f"{suite.rules.path} replays a tape, which shows no change.")
            suite.cases = self._with_own_baselines(suite.rules, suite.cases, root)
            self._suites.append(suite)
            yield suite

    def _with_own_baselines(
        self, rules: SuiteRules, cases: Iterable[Case], root: Path
    ) -> Iterator[Case]:
        """Two files that state one `name` mean to share. Two called `suite.yaml` do not."""
        clause = (
            "WHERE command = 'watch' AND EXISTS (SELECT 1 FROM json_each(suites) "
            "WHERE json_extract(value, '$.name') = ?) ORDER BY number DESC"
        )
        last = self._ledger.first(RUNS, clause, rules.name)
        other = last and namesake_in(last, rules.name, rules.path)
        taken: set[str] = set()
        is_here = other and other.is_relative_to(root)  # Else it is in another copy of the project.
        if last and other and is_here and other.stem == Path(rules.path).stem == rules.name:
            theirs = cases_of(self._ledger, last.number or 0)
            taken = {case.id for case in theirs if case.suite == rules.name}
        for case in cases:
            if case.id in taken:
                raise InputError(
                    f"{other} is watched under the name {rules.name!r}, and {rules.path} would "
                    "share its baselines. Give this one another `name`."
                )
            yield case

    async def _follow_up(self, execution: Execution) -> None:
        folders = {suite.rules.name: Path(suite.rules.path).parent for suite in self._suites}
        commits = {folder: await head_commit(folder) for folder in set(folders.values())}
        cases = list(cases_of(self._ledger, execution.run.number or 0))
        carry_over(self._ledger, cases, self._source)
        repeats = self._exact_repeats(cases)

        async def observe(job: Job, case: CaseRecord, draw_more: DrawMore) -> None:
            samples = list(samples_of(self._ledger, case))

            async def draw(count: int) -> PassCount:
                more = await draw_more(count)
                samples.extend(more)
                return _level(more)

            if watched := WATCHED.get(self._ledger, job.key):
                self._as_read[job.key] = watched.regressed_since
            else:
                watched = Watched(suite=job.suite, id=job.id, model=job.model, prompt=job.prompt)
                watched.content, watched.chosen_by = job.content, {self._source}
            basis = basis_of(job, case, execution.session, commits[folders[job.suite]])
            finding = None
            if not job.skip:
                # A commit changes a model's answer only through the prompt, which is compared too.
                before = structs.replace(watched.basis or basis, git_commit=basis.git_commit)
                finding = await assess(
                    watched.standing,
                    _level(samples),
                    draw,
                    repeats_exactly=lambda: repeats.shown_by(case, samples),
                    has_cause=bool(changes(before, basis)) or repeats.fails_with_others(case),
                )
                repeats.shown_by(case, samples)
            self._record(case, samples, watched, finding, basis)

        await execution.revisit(observe)
        for seen in self.observations:
            is_new = seen.finding == "baseline set" and seen.watched.standing.is_short
            if is_new and seen.case.model in repeats.varying:
                seen.watched.standing.lengthen()
                seen.finding = "measuring"

    def _exact_repeats(self, cases: list[CaseRecord]) -> ExactRepeats:
        new, failing = [], []
        for case in cases:
            watched = WATCHED.get(self._ledger, (case.suite, case.id, case.model, case.prompt))
            standing = watched.standing if watched else BaselineState()
            if not standing.baseline:
                new.append(case)
            elif standing.is_short and not standing.regressed and standing.baseline.is_spotless:
                failing += [case] if case.passed < case.trials else []
        return ExactRepeats(new, failing)

    def _record(
        self,
        case: CaseRecord,
        samples: list[SampleRecord],
        watched: Watched,
        finding: Finding | None,
        basis: Basis,
    ) -> None:
        green = watched.last_green
        if finding in ("baseline set", "baseline raised"):
            watched.basis = basis
        if finding == "regression":
            watched.regressed_since, watched.regressed_run = self.stamp, case.run
        elif finding == "recovered":
            watched.regressed_since = watched.regressed_run = None
        # A case with a lenient `min_pass_rate` can pass and still have got worse.
        failures = [s for s in samples if s.is_trial and s.outcome != "pass"]
        telling = failures if watched.standing.regressed else []
        sample = next(
            iter(telling or [s for s in samples if s.outcome == case.outcome]), samples[0]
        )
        if sample.outcome == "pass":
            watched.last_green = LastPass(self.stamp, sample.output[:_ANSWER_KEPT], basis)
        self.observations.append(
            Observation(
                case=case,
                sample=sample,
                watched=watched,
                finding=finding,
                level=_level(samples),
                ways_of_failing=Counter(way for s in samples for way in _ways_of_failing(s)),
                changed_since_baseline=changes(watched.basis or basis, basis),
                green=green,
                changed_since_green=changes(green.basis if green else basis, basis),
            )
        )


def _level(samples: list[SampleRecord]) -> PassCount:
    return PassCount(sum(s.outcome == "pass" for s in samples), sum(s.is_trial for s in samples))


def _ways_of_failing(sample: SampleRecord) -> list[str]:
    if sample.cause in NOT_PASSING:
        return [str(sample.cause)]
    return [f"expected {check.expected}" for check in sample.checks if check.outcome == "fail"]
