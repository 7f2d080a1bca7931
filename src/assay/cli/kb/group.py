"""`assay kb`."""

import click

from assay.cli.common.groups import ByQuestion

_QUESTIONS = {
    "How do I put knowledge in?": (
        "kb.pages:add",
        "kb.models:ingest",
        "kb.review:review",
        "kb.models:capture",
        "kb.pages:symbols",
    ),
    "What is known about my task, and what was an agent told?": (
        "kb.context:context",
        "kb.context:search",
        "kb.models:ask",
        "kb.context:serve",
        "kb.receipts:receipt",
    ),
    "What do the claims add up to?": (
        "kb.models:synthesize",
        "kb.models:mine",
        "kb.models:promote",
    ),
    "Is the knowledge sound?": ("kb.pages:lint", "kb.pages:reindex"),
}


@click.group(cls=ByQuestion, questions=_QUESTIONS)
def kb() -> None:
    """Keep knowledge with proof, and brief an agent from it.

    Knowledge is a folder of Markdown pages that people edit and commit. Start with
    `assay kb add` or `assay kb ingest`, then ask for `assay kb context "TASK"`.
    """
