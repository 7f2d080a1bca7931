"""`assay eval`."""

import click

from assay.cli.common.groups import ByQuestion

_QUESTIONS = {
    "May this model write knowledge?": ("eval.golden:golden", "eval.stability:stability"),
    "Does the right knowledge arrive, and does it help?": (
        "eval.behavior:behavior",
        "eval.real:real",
        "eval.pr:pr",
    ),
}


@click.group(cls=ByQuestion, questions=_QUESTIONS)
def eval() -> None:
    """Prove that a model may write knowledge, and that knowledge helps.

    Each evaluation is a suite, with its ledger, reports, trends and tapes. --record also adds an
    entry to the knowledge base's log.md.
    """
