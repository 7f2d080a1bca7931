"""`assay kb`."""

import click

from assay.cli import kb_context, kb_models, kb_pages


@click.group()
def kb() -> None:
    """Keep knowledge with proof, and brief an agent from it.

    Knowledge is a folder of Markdown pages that people edit and commit. Start with
    `assay kb add` or `assay kb ingest`, then ask for `assay kb context "TASK"`.
    """


for command in (*kb_context.COMMANDS, *kb_pages.COMMANDS, *kb_models.COMMANDS):
    kb.add_command(command)
