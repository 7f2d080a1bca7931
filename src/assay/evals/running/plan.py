"""Every job of a run, checked before any call and kept on disk in the order that is fastest."""

import hashlib
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

import msgspec

from assay.core.encoding import to_json, to_json_text
from assay.core.errors import InputError
from assay.core.files.scalars import as_text, with_nulls
from assay.evals.cases.case import Case
from assay.evals.cases.choosing import sample_of
from assay.evals.cases.tags import with_tags_filled
from assay.evals.checks.base import Check
from assay.evals.results.slices import positions_by_value
from assay.evals.running.job_maker import JobMaker
from assay.evals.running.jobs import Job
from assay.evals.running.options import Selection
from assay.evals.suite import LoadedSuite, Pace
from assay.evals.targets.base import Target
from assay.ledger.records import SuiteRules
from assay.runtime.session import Session

# Enough of a prompt to sort by. A longer shared prefix is still shared by neighbours.
_SORTED_CHARACTERS = 100_000
_SHORTEST_PART_OF_A_SECRET = 4
_IN_PYTHON = "a Suite"
# Pickling is a tenth of the work on a small job, so the first jobs wait in memory as they are.
_BYTES_IN_MEMORY = 20 * 2**20
_BYTES_OF_A_JOB = 1500  # Apart from its text.


class JobGroup(NamedTuple):
    """Jobs that one loaded model, or one kind of target, serves."""

    model: str | None
    context: int | None  # A change of window reloads a model.
    target_concurrency: int | None
    replayed: bool


class PlannedJob(NamedTuple):
    position: int
    prompt_text: str
    job: Job


class Plan:
    def __init__(
        self, suites: Iterable[LoadedSuite], selection: Selection, session: Session
    ) -> None:
        self.suites: list[SuiteRules] = []
        self.turns: dict[JobGroup, int] = {}
        self.judges: dict[str, int] = {}  # With the number of samples that each has to grade.
        self.warnings: list[str] = []
        self.paces: dict[str | None, Pace] = {}  # By model; None stands for programs.
        self.samples = 0
        self.has_local_target = False
        self.versioned_targets: dict[str, Target] = {}  # One for each place that tells a version.
        self.check_kinds: dict[type[Check], Check] = {}
        # Each model, judges included, with a suite that uses it: one that is live, if any is.
        self.users: dict[str, SuiteRules] = {}
        self._selection = selection
        self._narrowed = ""
        self._in_memory: list[Job | None] = []  # By position, from 1.
        self._room = _BYTES_IN_MEMORY
        self._hash = hashlib.sha256()
        # An unnamed database stays in memory while it is small, and is gone with the process.
        self._db = sqlite3.connect("")
        self._db.execute("PRAGMA journal_mode = OFF")
        self._db.execute(
            "CREATE TABLE jobs (turn INTEGER, judge TEXT, prompt TEXT, job BLOB, variables TEXT)"
        )
        try:
            for suite in suites:
                if suite.complete:
                    suite.complete(suite, selection.models, selection.judge_model, session.config)
                session.models.config = session.config.with_aliases(
                    suite.aliases, suite.defaults.place
                )
                self._add(suite, JobMaker(suite, selection, session))
                self.warnings += suite.warnings
            self._db.execute("CREATE INDEX by_prefix ON jobs (turn, prompt)")
        except BaseException:
            self.close()
            raise

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def jobs(self) -> Iterator[Job]:
        return (placed.job for turn in self.turns for placed in self.jobs_of(turn))

    def jobs_of(self, turn: JobGroup) -> Iterator[PlannedJob]:
        """Sorted by prompt, which puts those that share a prefix next to each other."""
        return self._select("turn = ? ORDER BY prompt, rowid", self.turns[turn])

    def jobs_judged_by(self, judge: str) -> Iterator[PlannedJob]:
        return self._select("judge = ? ORDER BY rowid", judge)

    def in_order(self) -> Iterator[PlannedJob]:
        return self._select("rowid > ? ORDER BY rowid", 0)

    def narrow(self, positions: Iterable[int]) -> None:
        """Until the next call, the plan is of these jobs alone."""
        self._db.execute("CREATE TABLE IF NOT EXISTS chosen (position INTEGER PRIMARY KEY)")
        self._db.execute("DELETE FROM chosen")
        self._db.executemany("INSERT INTO chosen VALUES (?)", zip(positions))
        self._narrowed = "rowid IN chosen AND "
        self.samples, self.judges = 0, {}
        for placed in self.in_order():
            self._count(placed.job)

    def variables(self) -> Iterator[tuple[int, str]]:
        """Each job's position, with its case's variables as JSON."""
        return self._db.execute("SELECT rowid, variables FROM jobs WHERE variables != '{}'")

    def require_slices(self, variables: Iterable[str]) -> None:
        """Refuses a `--by` that could not be shown once the calls were made."""
        for variable in variables:
            rows = self._db.execute("SELECT rowid, variables FROM jobs")
            positions_by_value(variable, ((at, msgspec.json.decode(text)) for at, text in rows))

    def close(self) -> None:
        self._db.close()

    def _select(self, clause: str, value: object) -> Iterator[PlannedJob]:
        query = f"SELECT rowid, prompt, job FROM jobs WHERE {self._narrowed}{clause}"
        for position, prompt, pickled in self._db.execute(query, (value,)):
            job = pickle.loads(pickled) if pickled else self._in_memory[position - 1]
            assert job
            yield PlannedJob(position, prompt, job)

    def _add(self, suite: LoadedSuite, maker: JobMaker) -> None:
        rules = suite.rules
        if self._selection.group not in (None, rules.group):
            return
        if twin := next((other for other in self.suites if other.name == rules.name), None):
            raise InputError(
                f"{twin.path or _IN_PYTHON} and {rules.path or _IN_PYTHON} are both named "
                f"{rules.name!r}, and would share one history. Give one another `name`."
            )
        selection = self._selection
        rules.partial = bool(selection.keywords or selection.tiers) or suite.only is not None
        rules.tape = self._selection.tape or rules.tape
        rules.models = list(maker.suite_models())
        self._db.executemany("INSERT INTO jobs VALUES (?, ?, ?, ?, ?)", self._rows(suite, maker))
        self._hash.update(to_json((rules.name, rules.group, rules.min_cases_passed)))
        self._hash.update(to_json((rules.max_tokens, rules.max_calls)))
        if rules.bars:
            self._hash.update(to_json(rules.bars))
        self.check_kinds |= maker.check_kinds
        self.suites.append(rules)

    def _rows(self, suite: LoadedSuite, maker: JobMaker) -> Iterator[tuple[object, ...]]:
        for case in self._selected(suite):
            suite.rules.fills_tags |= case.fills_tags
            try:
                variables = ""
                for job in maker.jobs(case):
                    if suite.only is not None and job.key not in suite.only:
                        continue
                    suite.rules.planned += 1
                    if suite.pace:
                        self.paces[job.model] = suite.pace
                    for model in (job.model, job.judge):
                        if model and (model not in self.users or suite.rules.tape != "replay"):
                            self.users[model] = suite.rules
                    if not variables or job.target:  # A target's secrets may differ by prompt.
                        variables = _stored_variables(case, job)
                    yield self._row(job, variables, suite.rules.tape == "replay")
            except UnicodeEncodeError:
                raise case.place.error("This holds half of a \\u escape pair.") from None
            except pickle.PicklingError as error:
                raise case.place.error(
                    f"A variable cannot be copied: {error}. Let a callable hold that object."
                ) from None

    def _count(self, job: Job) -> None:
        self.samples += job.repeats
        if job.judge:
            self.judges[job.judge] = self.judges.get(job.judge, 0) + job.repeats

    def _row(self, job: Job, variables: str, replayed: bool) -> tuple[object, ...]:
        self._count(job)
        rule = (job.tier, job.repeats, job.needed)
        self._hash.update(to_json((job.key, rule, job.request_digest, job.grading_digest)))
        if job.target:
            self.has_local_target |= job.target.is_local
            if job.target.version_source and not replayed:
                self.versioned_targets[job.target.version_source] = job.target
            turn, prompt = JobGroup(job.model, None, job.target.concurrency, replayed), ""
        else:
            turn = JobGroup(job.model, job.request.settings.context, None, replayed)
            prompt = "\n".join([message.content for message in job.request.messages])
        number = self.turns.setdefault(turn, len(self.turns))
        pickled = self._set_aside(job, len(prompt) + len(variables))
        return number, job.judge, prompt[:_SORTED_CHARACTERS], pickled, variables

    def _set_aside(self, job: Job, characters: int) -> bytes:
        """Its pickle, or nothing if it waits in memory."""
        self._room -= _BYTES_OF_A_JOB + characters
        if self._room > 0:
            # These hold the user's own objects, which must be copied, or else may be large.
            is_plain = not (job.target or job.variables or job.dialogue or _has_images(job))
            self._in_memory.append(job if is_plain else None)
            if is_plain:
                return b""
        try:
            return pickle.dumps(job)
        except (TypeError, AttributeError) as error:
            raise pickle.PicklingError(error) from None

    def _selected(self, suite: LoadedSuite) -> Iterable[Case]:
        tagged = (with_tags_filled(case) if case.fills_tags else case for case in suite.cases)
        cases = (case for case in tagged if self._is_selected(case, suite.rules))
        if self._selection.limit is None:
            return cases
        chosen, total = sample_of(cases, self._selection.limit)
        if len(chosen) < total:
            suite.rules.partial, suite.rules.sampled = True, (len(chosen), total)
        return chosen

    def _is_selected(self, case: Case, rules: SuiteRules) -> bool:
        selection = self._selection
        if selection.tiers and case.tier not in selection.tiers:
            return False
        if selection.keywords and not any(
            _names(keyword, case, rules.name) for keyword in selection.keywords
        ):
            return False
        if case.tier == "quarantined" and not selection.include_quarantined:
            rules.quarantined += 1
            return False
        return True


def _has_images(job: Job) -> bool:
    return any(message.images for message in job.request.messages)


def _stored_variables(case: Case, job: Job) -> str:
    variables = with_nulls(case.variables)
    if job.target and (secrets := "\0".join(job.target.credentials())):
        variables = {
            name: "[redacted]" if value and _is_within(as_text(value), secrets) else value
            for name, value in variables.items()
        }
    return to_json_text(variables)


def _is_within(text: str, secrets: str) -> bool:
    """A label such as `1` stands within most keys by chance."""
    if len(text) >= _SHORTEST_PART_OF_A_SECRET:
        return text in secrets
    return text in secrets.replace("\0", " ").split()


def _names(keyword: str, case: Case, suite: str) -> bool:
    """Whether a `-k` word is part of the case's name or of a tag, or matches one as a glob."""
    keyword = keyword.casefold()
    names = (name.casefold() for name in (case.id, f"{suite}/{case.id}", *case.tags))
    if "*" in keyword or "?" in keyword:
        return any(fnmatchcase(name, keyword) for name in names)
    return any(keyword in name for name in names)
