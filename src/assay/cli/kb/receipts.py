"""`assay kb receipt`."""

from pathlib import Path

import click

from assay.cli.common.output import Output, prints_output
from assay.cli.kb import flags as kb_flags


@click.group()
def receipt() -> None:
    """Check what `kb context --receipt` delivered."""


@receipt.command("list")
@prints_output
def list_receipts() -> Output:
    """List the stored receipts, the latest last."""
    from assay.cli.kb import views

    receipts = kb_flags.knowledge(None).receipts()
    return Output({"receipts": receipts}, views.receipts(receipts))


@receipt.command()
@click.argument("name", metavar="[RECEIPT]", required=False)
@kb_flags.folder
@prints_output
def verify(name: str | None, kb: Path | None) -> Output:
    """Check that a receipt is intact, and that its pages have not changed since.

    RECEIPT is an id, the start of one, or a file; by default, the latest.
    """
    from assay.cli.kb import views

    knowledge = kb_flags.knowledge(kb)
    result = knowledge.verify_receipt(name)
    return Output(result, views.verified(result, knowledge.receipt(name).created), result.exit_code)
