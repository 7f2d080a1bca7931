"""`assay report` and `assay compare`."""

import sys
from pathlib import Path
from typing import Any

import click

import assay
from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output


@click.command()
@flags.run_name
@flags.form("html", "markdown")
@flags.out
@click.option("--open", "launch", is_flag=True, help="Open the page in a browser.")
@flags.by
@flags.as_json
def report(
    run_name: str | None,
    form: Any,
    out: Path | None,
    launch: bool,
    by: tuple[str, ...],
    as_json: bool,
) -> None:
    """Write a run as one page that works offline.

    RUN is a name from `assay runs`, by default the latest run of suites. Without --out, the page
    goes in reports/ in the state folder, and Markdown goes to standard output. RUN may also be
    the folder of an extraction, whose page marks each field in its document.
    """
    from assay.cli.common.console import print_view

    if launch and form != "html":
        raise click.UsageError("--open goes with the format html.")
    made = assay.report(run_name, format=form, by=by)
    if form == "markdown" and not (out or as_json):
        made.print(sys.stdout)
        return
    path = made.write(out)
    if as_json:
        made.write_json(sys.stdout, path)
    else:
        print_view([str(path)])
    if launch:
        _open(path)


def _open(page: Path) -> None:
    import webbrowser

    from assay.cli.common.console import Console

    if not webbrowser.open(page.resolve().as_uri()):
        Console().notice("No browser was found. Open the file yourself.")


@click.command()
@click.argument("a")
@click.argument("b")
@flags.form("text", "markdown")
@flags.by
@prints_output
def compare(a: str, b: str, form: str, by: tuple[str, ...]) -> Output:
    """Tell whether B is better or worse than A, case by case.

    Each is a run (a name from `assay runs`, `latest` or `previous`), a model, the name of a
    prompt, or a part of a run: RUN@MODEL, RUN@PROMPT or RUN@MODEL@PROMPT.
    """
    from msgspec import structs

    from assay.core.views.blocks import Verbatim
    from assay.core.views.markdown import as_markdown
    from assay.reports.comparison import comparison_view, conclusion

    comparison = assay.compare(a, b, by=by)
    document = {"conclusion": conclusion(comparison), **structs.asdict(comparison)}
    view = comparison_view(comparison)
    return Output(document, [Verbatim(as_markdown(view).rstrip())] if form == "markdown" else view)
