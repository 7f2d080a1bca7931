"""`assay status`."""

import click

import assay
from assay.cli.common.output import Output, prints_output


@click.command()
@prints_output
def status() -> Output:
    """Show the roles, last runs, watchers and open regressions."""
    from assay.cli.status_view import status_view

    found = assay.status()
    return Output(found, status_view(found))
