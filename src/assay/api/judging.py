"""Having a judge pass or fail a piece of work, and trying a model as one."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Unpack

from msgspec import structs

from assay.api.arguments import PathLike, SessionFlags, Texts, public, setup_of, several
from assay.core.encoding import count_of
from assay.core.errors import ExitCode, InputError, ended_by
from assay.core.files.text import read_text
from assay.core.threads import block_on
from assay.judge import critic
from assay.judge import grounded as grounding
from assay.judge.calibration import report
from assay.judge.calibration.examples import read_examples
from assay.judge.calibration.roles import JUDGE, ROLES
from assay.judge.critique import CritiqueReport
from assay.runtime.session import open_session


@public
def critique(
    work: str | PathLike,
    criteria: Texts,
    *,
    task: str | None = None,
    advisory: bool = False,
    repeats: Annotated[int, range(1, 101)] | None = None,
    model: str | None = None,
    **flags: Unpack[SessionFlags],
) -> CritiqueReport:
    """Have a qualified judge pass or fail `work`: the text itself, or a file as a Path.

    With `advisory`, the model need not qualify. There is then an `opinion` and no `verdict`.
    """
    setup, wanted = setup_of(flags), several(criteria)
    if isinstance(work, str):
        # Judging a name would give a wrong verdict, and reading what a text names could leak it.
        if os.path.isfile(work):  # noqa: PTH113 (it takes text of any length)
            raise InputError(f"To judge the file {work}, pass Path({work!r}). A str is the work.")
        name, text = "The work", work
    else:
        name, text = os.fspath(work), read_text(Path(work))
        setup = replace(setup, inputs=(Path(work),))
    if "\0" in text:
        raise InputError(f"{name} is not text.")
    if not text.strip():
        raise InputError(f"{name} is empty, so there is nothing to judge.")

    async def in_session() -> CritiqueReport:
        async with open_session("critique", setup) as session:
            judge = JUDGE.model(session, model)
            result = await critic.critique(
                session.reading([text]),
                judge,
                text,
                wanted,
                task=task,
                advisory=advisory,
                repeats=repeats or 1,
            )
            session.exit_code = _exit_code(result)
        return CritiqueReport(
            **structs.asdict(result),
            run=session.name,
            model=judge.spec.reference,
            repeats=repeats or 1,
            exit_code=session.exit_code,
        )

    return block_on(in_session())


def _exit_code(result: critic.Critique) -> ExitCode:
    if result.opinion:
        return ExitCode.FAILED if result.verdict == "fail" else ExitCode.PASSED
    return ended_by(result.cause, had_begun=any(finding.opinion for finding in result.findings))


@public
def grounded(
    answer: str, source: str, *, model: str | None = None, **flags: Unpack[SessionFlags]
) -> grounding.Grounding:
    """Whether each sentence of `answer` follows from `source`, by a qualified entailment model."""
    if not source.strip():
        raise InputError("The source is empty, so nothing can follow from it.")

    async def in_session() -> grounding.Grounding:
        async with open_session("grounded", setup_of(flags)) as session:
            reading = session.reading([answer, source])
            result = await grounding.grounded(reading, answer, source, model)
            if result.verdict != "pass":
                session.exit_code = ExitCode.FAILED if result.verdict else ExitCode.UNDECIDED
        return result

    return block_on(in_session())


@public
def qualify_judge(
    model: str | None = None,
    *,
    role: Literal["judge", "grounding"] = "judge",
    examples: PathLike | None = None,
    grade_all: bool = False,
    **flags: Unpack[SessionFlags],
) -> report.CalibrationReport:
    """Try a model on labelled drafts, and record in assay.lock whether it has `qualified`."""
    setup, tried = setup_of(flags), ROLES[role]
    drafts = read_examples(Path(examples), tried.subject) if examples else tried.shipped()
    if drafts.repeats:
        setup.observer.notice(f"Left out {count_of(drafts.repeats, 'repeated row')}.")
    return block_on(
        report.qualify_judge(setup, tried, model, drafts, "the end" if grade_all else "refused")
    )
