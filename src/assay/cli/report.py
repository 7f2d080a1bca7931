"""`assay report` and `assay compare`."""

import sys
from pathlib import Path

import click

from assay.cli.common import flags


@click.command()
@click.argument("run_name", metavar="[RUN]", required=False)
@flags.form("html", "markdown")
@flags.out
@click.option("--open", "launch", is_flag=True, help="Open the page in a browser.")
@flags.as_json
def report(run_name: str | None, form: str, out: Path | None, launch: bool, as_json: bool) -> None:
    """Write a run as one page that works offline.

    RUN is a name from `assay runs`, by default the latest run of suites. Without --out, the page
    goes in reports/ in the state folder, and Markdown goes to standard output.
    """
    from assay.cli.common.console import Console, print_lines
    from assay.core.files.writing import replacing
    from assay.core.views.text import one_line
    from assay.evals.results.run import load_suite_run
    from assay.reports.documents import write_run
    from assay.reports.history import history_of
    from assay.reports.html.page import save_page
    from assay.reports.run_markdown import run_markdown

    if launch and form != "html":
        raise click.UsageError("--open goes with the format html.")
    result = load_suite_run(run_name)
    if form == "markdown" and not (out or as_json):
        print_lines(run_markdown(result))
        return
    suffix = "html" if form == "html" else "md"
    path = out or result.state_dir / "reports" / f"{result.name}.{suffix}"
    if form == "html":
        save_page(path, result)
    else:
        with replacing(path) as file:
            file.writelines(f"{line}\n" for line in run_markdown(result))
    if as_json:
        write_run(sys.stdout, result, {"report": path, "history": history_of(result)})
    else:
        click.echo(one_line(str(path)))
    if launch:
        import webbrowser

        if not webbrowser.open(path.resolve().as_uri()):
            Console().notice("No browser was found. Open the file yourself.")


@click.command()
@click.argument("a")
@click.argument("b")
@flags.form("text", "markdown")
@flags.as_json
def compare(a: str, b: str, form: str, as_json: bool) -> None:
    """Tell whether B is better or worse than A, case by case.

    Each is a run (a name from `assay runs`, `latest` or `previous`), a model, the name of a
    prompt, or a part of a run: RUN@MODEL, RUN@PROMPT or RUN@MODEL@PROMPT.
    """
    from msgspec import structs

    from assay.api import suites
    from assay.cli.common.console import print_report
    from assay.core.views.blocks import as_markdown, as_terminal
    from assay.reports.comparison import comparison_blocks, conclusion

    comparison = suites.compare(a, b)
    show = as_markdown if form == "markdown" else as_terminal
    document = {"conclusion": conclusion(comparison), **structs.asdict(comparison)}
    print_report(document, ["\n".join(show(comparison_blocks(comparison))).rstrip()], as_json)
