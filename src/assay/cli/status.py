"""`assay status`."""

import click

from assay.cli.common.output import Output, prints_output


@click.command()
@prints_output
def status() -> Output:
    """Show the roles, last runs, daemons and open regressions."""
    from assay.api.status import read_status
    from assay.cli.status_view import status_view
    from assay.core.config import load_config
    from assay.core.threads import block_on

    found = block_on(read_status(load_config()))
    return Output(found, status_view(found))
