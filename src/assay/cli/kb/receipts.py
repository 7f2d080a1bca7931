"""`assay kb receipt`."""

import sys
from pathlib import Path

import click

from assay.cli.common import flags
from assay.cli.kb import flags as kb_flags
from assay.core.errors import ExitCode


@click.group()
def receipt() -> None:
    """Check what `kb context --receipt` delivered."""


@receipt.command("list")
@flags.as_json
def list_receipts(as_json: bool) -> None:
    """List the stored receipts, the latest last."""
    from assay.cli.common.console import Console, print_report
    from assay.core.config import load_config
    from assay.core.encoding import shorten
    from assay.core.errors import AssayError
    from assay.core.views.text import one_line, table
    from assay.knowledge.retrieve.receipts import read_receipt, stored_receipts

    receipts = []
    for path in stored_receipts(load_config()):
        try:
            receipts.append(read_receipt(path))
        except AssayError as error:
            Console().notice(str(error))
    rows = [
        [*map(one_line, (r.id, r.created[:19], str(len(r.pages)), shorten(r.task, 60)))]
        for r in receipts
    ]
    none_yet = "There is no receipt yet. `assay kb context --receipt` stores one."
    lines = table(("receipt", "created (UTC)", "pages", "task"), rows) if rows else [none_yet]
    print_report({"receipts": receipts}, lines, as_json)


@receipt.command()
@click.argument("name", metavar="[RECEIPT]", required=False)
@kb_flags.folder
@flags.as_json
def verify(name: str | None, folder: Path | None, as_json: bool) -> None:
    """Check that a receipt is intact, and that its pages have not changed since.

    RECEIPT is an id, the start of one, or a file; by default, the latest.
    """
    from assay.cli.common.console import print_report
    from assay.core.config import load_config
    from assay.core.views.text import one_line
    from assay.knowledge.retrieve.receipts import find_receipt, read_receipt, verify_receipt
    from assay.knowledge.store.index import open_index

    config = load_config()
    path = Path(name) if name and Path(name).is_file() else find_receipt(config, name)
    stored = read_receipt(path)
    with open_index(kb_flags.open_base(folder or config.root / stored.kb)) as index:
        result = verify_receipt(stored, path, index)
    if result.intact:
        lines = [f"Receipt {result.receipt} is intact. Of the pages delivered at {stored.created}:"]
        lines += [f"  {page.state:<9}  {page.id}" for page in result.pages] or ["  there were none"]
    else:
        lines = [f"Receipt {result.receipt} was altered, and proves nothing."]
    print_report(result, map(one_line, lines), as_json)
    sys.exit(ExitCode.PASSED if result.verified else ExitCode.FAILED)
