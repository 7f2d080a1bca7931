"""A command's result: one JSON document for programs, or else a view for people."""

import sys
from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

from assay.cli.common import flags
from assay.core.errors import ExitCode

if TYPE_CHECKING:
    from assay.core.views.blocks import Block


class Output(NamedTuple):
    document: object
    view: "Iterable[Block]"
    exit_code: ExitCode = ExitCode.PASSED
    notices: Iterable[str] = ()  # For standard error, after the result.


def prints_output(command: Callable[..., Output]) -> Callable[..., None]:
    """Adds --json, prints what the command returns, and exits with its code."""

    @wraps(command)
    def printing(as_json: bool, **arguments: Any) -> None:
        print_output(command(**arguments), as_json)

    return flags.as_json(printing)


def print_output(output: Output, as_json: bool) -> None:
    from assay.cli.common.console import Console, print_json, print_view

    if as_json:
        print_json(output.document)
    else:
        print_view(output.view)
    for notice in output.notices:
        Console().notice(notice)
    sys.exit(output.exit_code)
