"""`assay ask` and `assay precook`."""

from pathlib import Path
from typing import Any

import click

import assay
from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output
from assay.core.files.text import text_or_standard_input


@click.command()
@click.argument("skill")
@click.argument("text")
@flags.model
@click.option("--fresh", is_flag=True, help="Ask the model even if an answer is precooked.")
@flags.session_options
@prints_output
def ask(skill: str, text: str, **options: Any) -> Output:
    """Get a verified answer from a skill.

    SKILL is a file, or a name in skills/. TEXT is its input; - reads standard input.
    It exits with 1 for a wrong answer, 3 for a broken call and 4 if there is no server.
    """
    from assay.core.views.blocks import Verbatim

    answer = assay.ask(skill, text_or_standard_input(text), **options)
    notices = ["This answer is precooked. --fresh asks the model."] if answer.precooked else []
    return Output(answer, [Verbatim(answer.text)], notices=notices)


@click.command()
@flags.paths
@click.option(
    "--input",
    "inputs",
    multiple=True,
    help="Also store an answer to this input, besides the skill's test inputs.",
)
@flags.count("--pool", default=5, help="Keep up to this many answers to an input, if they vary.")
@flags.model
@flags.yes
@prints_output
def precook(paths: tuple[Path, ...], **options: Any) -> Output:
    """Store the answers of stable skills, for `ask` to give at once.

    PATHS are skills, or folders of them; by default, skills/. It exits with 4 if it stored none.
    """
    from assay.cli.common.console import Console
    from assay.core.views.blocks import Table

    result = assay.precook(*paths, observer=Console(), **options)
    rows = [
        [batch.skill, str(batch.stored), str(batch.answers), batch.reason]
        for batch in result.skills
    ]
    return Output(
        result,
        [Table(("skill", "stored", "answers", "not stored because"), rows)],
        result.exit_code,
    )
