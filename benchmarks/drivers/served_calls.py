"""Run `served_calls.py SERVER ARG...` to start `assay serve`, call it and stop it."""

import sys

from chat_client import main, measure

CALLS = 200


def answers_every_call(server) -> bool:
    """The same calls to what `assay.serve` returns."""
    with server:
        measure(f"{server.url}/v1", "any", CALLS, streams=False)
    return sum(1 for _ in server.result.samples()) == CALLS


if __name__ == "__main__":
    sys.argv[1:1] = ["any", str(CALLS), "whole"]
    main()
