"""The jobs of `assay solve`, from Python. Each is prepared, and then checked or run."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar, Unpack

from assay.api.arguments import (
    Count,
    Duration,
    PathLike,
    SessionFlags,
    errors_explained,
    public,
    seconds,
    setup_of,
)
from assay.core.threads import block_on
from assay.ledger.moves import origin_of
from assay.models.model import Model
from assay.models.settings import Effort
from assay.runtime.session import Session, Setup
from assay.solve import Options, Report, Strategy, Task, preflight, run_job
from assay.solve.code.efforts import CodeResult, run_code_job
from assay.solve.code.task import open_code_task
from assay.solve.code.user_tests import read_tests
from assay.solve.graph import scoring
from assay.solve.graph.corpus import Flaw
from assay.solve.graph.generator import Written, write_generated
from assay.solve.graph.task import GraphAudit
from assay.solve.runtime import Ended, Result, Work, in_own_session
from assay.solve.user_task import blaming, load_task

Other = TypeVar("Other", bound=Ended)


class JobFlags(SessionFlags, total=False):
    model: str | None
    dir: PathLike | None
    strategy: Strategy | None
    max_tries: Count | None
    max_rounds: Count | None
    token_budget: Count | None
    time_budget: Duration | None
    draft_tokens: Count | None
    escalate_to: str | None
    escalate_after: Count | None


@dataclass(frozen=True)
class SolveJob(Generic[Result]):
    """A task whose inputs have been read. No model has been called yet."""

    task: Task
    folder: Path
    setup: Setup
    model: str | None
    options: Options
    work: Work[Result]
    guard: Callable[[], AbstractContextManager[None]] = nullcontext

    def run(self) -> Result:
        """Work the job from where it stands, as far as its budgets allow."""
        return self._in_session(self.work)

    def check(self) -> preflight.Preflight:
        """Check the inputs and the server, and solve nothing."""
        return self._in_session(preflight.check)

    def _in_session(self, work: Work[Other]) -> Other:
        working = in_own_session(work, self.task, self.folder, self.model, self.options, self.setup)
        with self.guard(), errors_explained(JobFlags.__annotations__):
            return block_on(working)


def folder_of(flags: JobFlags, setup: Setup, name: str, told_by: object = None) -> Path:
    """`dir`, or else a folder in the state folder. `told_by` parts it from jobs of that name."""
    if (named := flags.get("dir")) is not None:
        return Path(named)
    unique = "" if told_by is None else f"-{origin_of(setup.config).digest(told_by)[:8]}"
    return setup.config.state_dir / "jobs" / f"{name}{unique}"


def options_of(flags: JobFlags, **defaults: Any) -> Options:
    names = {field.name for field in fields(Options)}
    given: dict[str, Any] = {k: v for k, v in flags.items() if k in names and v is not None}
    if "time_budget" in given:
        given["time_budget"] = seconds(given["time_budget"])
    return Options(**defaults | given)


def _job(
    task: Task, name: str, setup: Setup, flags: JobFlags, work: Work[Result]
) -> SolveJob[Result]:
    folder = folder_of(flags, setup, name)
    return SolveJob(task, folder, setup, flags.get("model"), options_of(flags), work)


@public
def task_job(
    file: PathLike, name: str, *arguments: str, **flags: Unpack[JobFlags]
) -> SolveJob[Report]:
    """Your own task. `name` is a task in `file`, or what makes one from `arguments`."""
    path, setup = Path(file), setup_of(flags)
    task = load_task(path, name, arguments)
    folder = folder_of(flags, setup, path.stem, (path.resolve(), name, arguments))
    guard = partial(blaming, path)
    return SolveJob(task, folder, setup, flags.get("model"), options_of(flags), run_job, guard)


@public
def code_job(
    spec: PathLike,
    *,
    tests: PathLike,
    file: str | None = None,
    include: Sequence[PathLike] = (),
    effort: Sequence[Effort] = (),
    max_tokens: Count | None = None,
    test_timeout: Duration = "60s",
    **flags: Unpack[JobFlags],
) -> SolveJob[CodeResult]:
    """Write a Python file that does what `spec` says, and passes `tests` in the sandbox."""
    beside = tuple(map(Path, include))
    setup = replace(setup_of(flags), inputs=(Path(spec), Path(tests), *beside))
    read = read_tests(Path(tests), file, beside)
    task = block_on(
        open_code_task(Path(spec), read, setup.config, seconds(test_timeout), max_tokens)
    )
    return _job(task, f"code-{read.module}", setup, flags, partial(run_code_job, levels=effort))


@public
def audit_job(
    corpus: PathLike, *, sha256: str | None = None, **flags: Unpack[JobFlags]
) -> SolveJob[Report]:
    """Follow the chains of pointers in `corpus`, one verified hop at a time."""
    task = GraphAudit(Path(corpus), sha256)
    return _job(task, f"graph-audit-{Path(corpus).stem}", setup_of(flags), flags, _run_audit)


async def _run_audit(
    session: Session, task: GraphAudit, model: Model, folder: Path, options: Options
) -> Report:
    report = await run_job(session, task, model, folder, options)
    return replace(report, right_by_chance=task.right_by_chance(report.first_tries))


@public
def generate_audit(
    folder: PathLike,
    *,
    seed: int = 1,
    cases: Annotated[int, range(1, 10_001)] = 12,
    flaw: Flaw | None = None,
) -> Written:
    """Write a corpus for the graph audit, and its oracle."""
    return write_generated(Path(folder), seed, cases, flaw)


@public
def score_audit(result: PathLike, *, oracle: PathLike) -> scoring.AuditScore:
    """Hold a graph audit's result, or its folder, against the right answers."""
    return scoring.score(Path(result), Path(oracle))
