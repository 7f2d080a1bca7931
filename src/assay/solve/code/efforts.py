"""Code jobs, alone or once for each effort level, counted by how each proposal ended."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from assay.core.errors import CallError, ExitCode, InputError, worst_of
from assay.core.files.writing import refuse_overwrite, replacing
from assay.models.effort import effort_control
from assay.models.model import Model
from assay.models.settings import Effort
from assay.runtime.session import Session
from assay.solve.checkpoint import RESULT_FILE, Tally, has_job
from assay.solve.code.task import BadSyntax, CodeTask, FailedTests
from assay.solve.options import Options
from assay.solve.report import Report
from assay.solve.runtime import run_job


class Outcomes(Struct, frozen=True):
    passed: int
    syntax_rejected: int
    tests_failed: int
    output_exhausted: int
    other: int  # Such as an empty reply.


def outcomes_of(report: Report) -> Outcomes:
    kinds = dict(report.total.rejected_as)
    kinds.pop("exhausted", None)  # These are among the cut replies.
    return Outcomes(
        passed=len(report.state),
        syntax_rejected=kinds.pop(BadSyntax.kind, 0),
        tests_failed=kinds.pop(FailedTests.kind, 0),
        output_exhausted=report.total.cut_replies,
        other=sum(kinds.values()),
    )


@dataclass(frozen=True)
class CodeResult:
    task: CodeTask
    reports: Mapping[str, Report]  # By effort level, or under "default".

    @property
    def exit_code(self) -> ExitCode:
        return worst_of(report.exit_code for report in self.reports.values())

    @property
    def files(self) -> dict[str, Path]:
        """The file that passed the tests, for each level that has one."""
        done = (each for each in self.reports.items() if each[1].status == "complete")
        return {level: report.folder / self.task.file for level, report in done}

    def document(self) -> dict[str, Any]:
        by_level = {
            level: {
                **report.document(),
                "file": self.files.get(level),
                "tests": len(self.task.expected),
                "outcomes": outcomes_of(report),
            }
            for level, report in self.reports.items()
        }
        if len(by_level) == 1:
            return next(iter(by_level.values()))
        total = Tally()
        for report in self.reports.values():
            total.add(report.total)
        return {**structs.asdict(total), "efforts": by_level}


async def run_code_job(
    session: Session,
    task: CodeTask,
    model: Model,
    folder: Path,
    options: Options,
    levels: Sequence[Effort],
) -> CodeResult:
    if levels:
        reports = await _compare_efforts(session, task, model, folder, options, levels)
    else:
        reports = {"default": await _write_code(session, task, model, folder, options)}
    return CodeResult(task, reports)


async def _write_code(
    session: Session, task: CodeTask, model: Model, folder: Path, options: Options
) -> Report:
    """Run the job, and leave the accepted file in its folder."""
    # Only a job that was finished has written the file.
    if not (has_job(folder) and (folder / RESULT_FILE).exists()):
        refuse_overwrite(folder / task.file, "Move it away, or use a new --dir.")
    report = await run_job(session, task, model, folder, options)
    path = folder / task.file
    if report.status == "complete" and (report.this_run.accepted or not path.exists()):
        with replacing(path) as file:
            file.write(report.state[task.file])
    return report


async def _compare_efforts(
    session: Session,
    task: CodeTask,
    model: Model,
    folder: Path,
    options: Options,
    levels: Sequence[Effort],
) -> dict[str, Report]:
    """A job for each level. None of them drafts, as a draft has an effort of its own."""
    levels = list(dict.fromkeys(levels))
    with suppress(CallError):  # Each job then meets the fault, and reports it.
        if (await model.probe()).lacks("thinking") and levels != ["off"]:
            raise InputError(
                f"{model.spec.reference} cannot think, so it has no effort control. "
                "Leave out --effort."
            )
        if len(levels) > 1 and not (control := await effort_control(model)).differs:
            session.observer.notice(f"The effort levels may be the same here. {control.detail}")
    return {
        level: await _write_code(
            session,
            replace(task, settings=structs.replace(task.settings, effort=level)),
            model,
            folder / level if len(levels) > 1 else folder,
            replace(options, strategy="direct", label=f"Effort {level}"),
        )
        for level in levels
    }
