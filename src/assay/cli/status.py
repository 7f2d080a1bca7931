"""`assay status`."""

import click

import assay
from assay.cli.common.output import Output, prints_output


@click.command()
@prints_output
def status() -> Output:
    """Show the roles, last runs, watchers and open regressions.

    It calls no model, waits at most 2 seconds for a server, and exits with 0 whatever it finds.
    """
    from assay.cli.status_view import status_view

    found = assay.status()
    return Output(found, status_view(found))
