"""What Assay has to reach. A miss is printed, and does not fail the benchmark."""

from benchmarks.console import target
from benchmarks.process import Cost

# By number of cases.
LEAD_OVER_PEERS = {1: 4, 1_000: 10, 10_000: 30}
MEGABYTES = {10_000: 100, 100_000: 200}

BARE_LOOP_RATIO = 1.5
LINEAR_TOLERANCE = 1.1
HELP_SECONDS = 0.15
FIRST_BYTE_SECONDS = 1

# On a real model.
MATRIX_LEAD = 5
RIGHT_ORDER_RATIO = 1.15


def cost_targets(size: int, cost: Cost, bare: float | None) -> list[str]:
    """Judge Assay's cost at `size` cases, given the bare loop's seconds for the same job."""
    results = []
    if bare:
        met = cost.seconds <= BARE_LOOP_RATIO * bare
        results.append(target(f"within {BARE_LOOP_RATIO}x the bare loop", met))
    if limit := MEGABYTES.get(size):
        results.append(target(f"under {limit} MB", cost.megabytes < limit))
    return results
