"""`assay status`."""

import click

from assay.cli.common import flags


@click.command()
@flags.as_json
def status(as_json: bool) -> None:
    """Show the roles, last runs, daemons and open regressions."""
    from assay.api.status import read_status
    from assay.cli.common.console import print_report
    from assay.core.config import load_config
    from assay.core.threads import block_on
    from assay.doctor.views import status_lines

    found = block_on(read_status(load_config()))
    print_report(found, status_lines(found), as_json)
