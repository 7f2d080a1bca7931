"""What the tasks of `assay solve` share: their flags, and the run that follows them."""

import sys
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, fields, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from assay.cli.common import flags
from assay.cli.common.output import Output, print_output

if TYPE_CHECKING:
    from assay.models.model import Model
    from assay.runtime.session import Session, Setup
    from assay.solve import Options, Report, Task

_STRATEGIES = click.Choice(["escalate", "draft-first", "direct", "monolith"])
_OF_THE_JOB = (
    click.option("--dir", "folder", type=flags.FOLDER, help="The job's checkpoint and result."),
    click.option("--check-only", is_flag=True, help="Check inputs and server; solve nothing."),
)
# Each sets the field of `Options` that has its name.
_OPTIONS = (
    click.option("--strategy", type=_STRATEGIES, help="When to draft. By default, escalate."),
    flags.count("--max-rounds", help="Pause after this many rounds."),
    flags.count("--token-budget", help="Pause after generating this many tokens."),
    flags.time("--time-budget", help="Pause after this long, like 90s or 10m."),
    flags.count("--max-tries", help="Rejections that make a step stuck. By default, 20."),
    flags.count("--draft-tokens", help="The budget of a draft."),
    click.option("--escalate-to", metavar="MODEL", help="A bigger model, for hard steps."),
    flags.count("--escalate-after", help="Rejections before a step goes to it. By default, 3."),
)


@dataclass(frozen=True)
class JobFlags:
    """What the flags that all tasks share have asked for."""

    setup: "Setup"
    options: "Options"
    model: str | None
    folder: Path | None
    check_only: bool
    as_json: bool
    session_flags: Any

    def work(
        self,
        name: str,
        task: "Task",
        run: Callable[["Session", "Model", Path, "Options"], Awaitable[Output]] | None = None,
        files: Iterable[Path] = (),
    ) -> Output:
        """`files` are those behind the inputs that the task gives as bytes."""
        from assay.core.threads import block_on
        from assay.runtime.session import open_session
        from assay.solve import run_job

        folder = self.folder or self.setup.config.state_dir / "jobs" / name
        setup, options = replace(self.setup, inputs=tuple(files)), self.options

        async def in_session() -> Output:
            async with open_session("solve", setup) as session:
                model = session.model(self.model)
                if self.check_only:
                    output = await _checked(session, task, model, folder, options)
                elif run:
                    output = await run(session, model, folder, options)
                else:
                    output = reported(await run_job(session, task, model, folder, options))
                session.exit_code = output.exit_code
            return output

        return block_on(in_session())


def finish(output: Output, as_json: bool) -> None:
    from assay.cli.common.console import print_view

    if as_json and output.exit_code:
        print_view(output.view, sys.stderr)
    print_output(output, as_json)


def reported(report: "Report", by_chance: float | None = None) -> Output:
    from assay.solve.view import job_view

    return Output(report.document(by_chance), job_view(report, by_chance), report.exit_code)


async def _checked(
    session: "Session", task: "Task", model: "Model", folder: Path, options: "Options"
) -> Output:
    from assay.solve.preflight import check
    from assay.solve.view import preflight_view

    preflight = await check(session, task, model, folder, options)
    return Output(preflight.document(), preflight_view(preflight), preflight.exit_code)


def job_flags(command: Callable[..., Output]) -> Callable[..., None]:
    """Adds the flags that all tasks share, passes them on as one `job`, and prints the output."""

    @wraps(command)
    def with_job(
        model: str | None,
        folder: Path | None,
        check_only: bool,
        as_json: bool,
        **arguments: Any,
    ) -> None:
        from assay.api.arguments import SessionFlags, setup_of
        from assay.solve import Options

        of_session: Any = {name: arguments.pop(name) for name in SessionFlags.__annotations__}
        setup = setup_of(of_session)
        named = {each.name: arguments.pop(each.name, None) for each in fields(Options)}
        given = {name: value for name, value in named.items() if value is not None}
        options = Options(concurrency=setup.concurrency, **given)
        job = JobFlags(setup, options, model, folder, check_only, as_json, of_session)
        finish(command(job=job, **arguments), as_json)

    return flags.with_flags(
        with_job, (flags.model, *_OF_THE_JOB, *_OPTIONS, flags.session_options, flags.as_json)
    )
