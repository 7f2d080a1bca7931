"""`assay kb receipt`."""

from pathlib import Path

import click

from assay.cli.common.output import Output, prints_output
from assay.cli.kb import flags as kb_flags
from assay.core.errors import ExitCode


@click.group()
def receipt() -> None:
    """Check what `kb context --receipt` delivered."""


@receipt.command("list")
@prints_output
def list_receipts() -> Output:
    """List the stored receipts, the latest last."""
    from assay.cli.common.console import Console
    from assay.cli.kb import views
    from assay.core.config import load_config
    from assay.core.errors import AssayError
    from assay.knowledge.retrieve.receipts import read_receipt, stored_receipts

    receipts = []
    for path in stored_receipts(load_config()):
        try:
            receipts.append(read_receipt(path))
        except AssayError as error:
            Console().notice(str(error))
    return Output({"receipts": receipts}, views.receipts(receipts))


@receipt.command()
@click.argument("name", metavar="[RECEIPT]", required=False)
@kb_flags.folder
@prints_output
def verify(name: str | None, folder: Path | None) -> Output:
    """Check that a receipt is intact, and that its pages have not changed since.

    RECEIPT is an id, the start of one, or a file; by default, the latest.
    """
    from assay.cli.kb import views
    from assay.core.config import load_config
    from assay.knowledge.retrieve.receipts import find_receipt, read_receipt, verify_receipt
    from assay.knowledge.store.index import open_index

    config = load_config()
    path = Path(name) if name and Path(name).is_file() else find_receipt(config, name)
    stored = read_receipt(path)
    with open_index(kb_flags.open_base(folder or config.root / stored.kb)) as index:
        result = verify_receipt(stored, path, index)
    exit_code = ExitCode.PASSED if result.verified else ExitCode.FAILED
    return Output(result, views.verified(result, stored.created), exit_code)
