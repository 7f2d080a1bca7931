"""`assay ask` and `assay precook`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from assay.cli.common import flags
from assay.core.errors import ExitCode
from assay.core.files.text import text_or_standard_input

if TYPE_CHECKING:
    from assay.runtime.session import Setup


@click.command()
@click.argument("skill")
@click.argument("text")
@flags.model
@click.option("--fresh", is_flag=True, help="Ask the model even if an answer is precooked.")
@flags.session
@flags.as_json
def ask(
    skill: str, text: str, model: str | None, fresh: bool, setup: "Setup", as_json: bool
) -> None:
    """Get a verified answer from a skill.

    SKILL is a file, or a name in skills/. TEXT is its input; - reads standard input.
    """
    from assay.api.skills import ask_with
    from assay.cli.common.console import print_report
    from assay.core.threads import block_on
    from assay.core.views.text import printable

    answer = block_on(ask_with(setup, skill, text_or_standard_input(text), model, fresh))
    if answer.precooked:
        setup.observer.notice("This answer is precooked. --fresh asks the model.")
    print_report(answer, [printable(answer.text)], as_json)


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--input", "inputs", multiple=True, help="Precook this too, beside the test input.")
@flags.model
@flags.yes
@flags.as_json
def precook(
    paths: tuple[Path, ...], inputs: tuple[str, ...], model: str | None, yes: bool, as_json: bool
) -> None:
    """Store answers of the skills that history proves stable.

    PATHS are skills, or folders of them; by default, skills/.
    """
    from assay.cli.common.console import Console, print_report
    from assay.core.threads import block_on
    from assay.core.views.text import one_line, table
    from assay.runtime.session import Setup
    from assay.skills.precook import precook_all

    setup = Setup(observer=Console(), yes=yes)
    batches = block_on(precook_all(paths or [Path("skills")], inputs, model, setup))
    rows = [[one_line(b.skill), str(b.stored), one_line(b.reason or "")] for b in batches]
    print_report(
        {"skills": batches}, table(("skill", "stored", "not stored because"), rows), as_json
    )
    sys.exit(ExitCode.PASSED if any(batch.stored for batch in batches) else ExitCode.NOTHING_RAN)
