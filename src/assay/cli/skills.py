"""`assay ask` and `assay precook`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output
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
@prints_output
def ask(skill: str, text: str, model: str | None, fresh: bool, setup: "Setup") -> Output:
    """Get a verified answer from a skill.

    SKILL is a file, or a name in skills/. TEXT is its input; - reads standard input.
    """
    from assay.api.skills import ask_with
    from assay.core.threads import block_on
    from assay.core.views.blocks import Verbatim

    answer = block_on(ask_with(setup, skill, text_or_standard_input(text), model, fresh))
    if answer.precooked:
        setup.observer.notice("This answer is precooked. --fresh asks the model.")
    return Output(answer, [Verbatim(answer.text)])


@click.command()
@flags.paths
@click.option("--input", "inputs", multiple=True, help="Precook this too, beside the test input.")
@flags.model
@flags.yes
@prints_output
def precook(
    paths: tuple[Path, ...], inputs: tuple[str, ...], model: str | None, yes: bool
) -> Output:
    """Store answers of the skills that history proves stable.

    PATHS are skills, or folders of them; by default, skills/.
    """
    from assay.cli.common.console import Console
    from assay.core.threads import block_on
    from assay.core.views.blocks import Table
    from assay.runtime.session import Setup
    from assay.skills.precook import precook_all

    setup = Setup(observer=Console(), yes=yes)
    batches = block_on(precook_all(paths or [Path("skills")], inputs, model, setup))
    rows = [[b.skill, str(b.stored), b.reason] for b in batches]
    table = Table(("skill", "stored", "not stored because"), rows)
    exit_code = ExitCode.PASSED if any(batch.stored for batch in batches) else ExitCode.NOTHING_RAN
    return Output({"skills": batches}, [table], exit_code)
