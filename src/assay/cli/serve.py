"""`assay serve`."""

import sys
from contextlib import suppress
from typing import Any

import click

import assay
from assay.cli.common import flags


@click.command()
@flags.model
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Beyond this machine, it needs a key in ASSAY_SERVE_KEY.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8484,
    show_default=True,
    metavar="N",
    help="0 takes any that is free.",
)
@flags.time("--for", help="Stop after this long, instead of at Ctrl-C.")
@flags.count("--concurrency", "-j", most=1024, help="The most calls to pass on at once.")
@flags.yes
@flags.as_json
def serve(as_json: bool, **options: Any) -> None:
    """Stand between an application and its model, and record each call.

    It speaks Chat Completions and Ollama's chat. Each skill in skills/ is a model of that name.
    """
    from assay.cli.common.console import Console
    from assay.cli.common.runs import print_result

    console, seconds = Console(), options.pop("for")
    with assay.serve(observer=console, **options) as server, suppress(KeyboardInterrupt):
        skills = f" Skills: {', '.join(server.skills)}." if server.skills else ""
        lines = [
            f"Listening at {server.url}, and recording as the run {server.run}.{skills}",
            f"Start your application with OPENAI_BASE_URL={server.url}/v1 or "
            f"OLLAMA_HOST={server.url}",
        ]
        if server.environment["OLLAMA_HOST"] != server.url:
            lines.append("It must send the key as its API key, or put it after the port: /KEY.")
        click.echo("\n".join(lines), err=as_json)
        server.wait(seconds)
    print_result(server.result, as_json, sys.stdout)
