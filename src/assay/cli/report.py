"""`assay report` and `assay compare`."""

import sys
from pathlib import Path
from typing import Any

import click

import assay
from assay.cli.common import flags
from assay.cli.common.output import Output, print_output, prints_output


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
    from assay.core.views.markdown import as_markdown
    from assay.evals.results.run import load_suite_run
    from assay.reports.documents import write_run
    from assay.reports.history import history_of
    from assay.reports.run import report_view
    from assay.solve.checkpoint import has_job

    if launch and form != "html":
        raise click.UsageError("--open goes with the format html.")
    if run_name and has_job(Path(run_name)):
        path = assay.write_report(out, Path(run_name), format=form, by=by)
        if launch:
            _open(path)
        print_output(Output({"report": path}, [str(path)]), as_json)
        return
    result = load_suite_run(run_name).by(by)
    if form == "markdown" and not (out or as_json):
        click.echo(as_markdown(report_view(result)), nl=False)
        return
    path = assay.write_report(out, result, format=form)
    if as_json:
        write_run(sys.stdout, result, {"report": path, "history": history_of(result)})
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

    from assay.api import suites
    from assay.core.views.blocks import Verbatim
    from assay.core.views.markdown import as_markdown
    from assay.reports.comparison import comparison_view, conclusion

    comparison = suites.compare(a, b, by=by)
    document = {"conclusion": conclusion(comparison), **structs.asdict(comparison)}
    view = comparison_view(comparison)
    return Output(document, [Verbatim(as_markdown(view).rstrip())] if form == "markdown" else view)
