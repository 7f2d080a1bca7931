"""Flags that mean the same in every command."""

from pathlib import Path

import click

OUTPUT_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
yes = click.option("--yes", "-y", is_flag=True, help="Agree to download a model.")
model = click.option(
    "--model", "-m", metavar="MODEL", help="ollama:NAME, openai:NAME, local:REPO or an alias."
)
models = click.option(
    "--model",
    "-m",
    multiple=True,
    metavar="MODEL",
    help="Use this model instead of those in the suites. Repeat it for several.",
)
concurrency = click.option(
    "--concurrency",
    "-j",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Calls at once. By default, as many as the server can serve.",
)
junit = click.option("--junit", type=OUTPUT_FILE, help="Also write JUnit XML to this file.")
