"""The figures of some cases, as the cells of a table."""

from assay.core.views.text import count_or_blank, duration, percent, percent_range, readable_size
from assay.evals.results.speed import Speed
from assay.evals.results.summary import Totals
from assay.evals.statistics.repeats import PassAtK

TOTALS_HEADER = ("pass", "fail", "error", "skip", "rate", "95% interval", "score")
REPEATS_HEADER = ("k", "pass@1", "pass@k", "pass^k")
SPEED_HEADER = ("mean", "p95", "1st token", "reads", "writes", "load", "disk", "memory")


def totals_cells(totals: Totals) -> list[str]:
    passed, *others = totals.counts.values()
    return [
        f"{passed:,}",
        *map(count_or_blank, others),
        percent(totals.pass_rate),
        percent_range(totals.interval),
        "" if totals.score is None else f"{totals.score:.3g}",
    ]


def repeats_cells(found: PassAtK | None) -> list[str]:
    """At the largest k."""
    if found is None:
        return [""] * len(REPEATS_HEADER)
    k = max(found.pass_at_k)
    shares = (found.pass_at_k[1], found.pass_at_k[k], found.pass_hat_k[k])
    return [f"{k:,}", *("unknown" if share is None else percent(share) for share in shares)]


def speed_cells(speed: Speed) -> list[str]:
    times = (speed.seconds, speed.p95_seconds, speed.first_token_seconds)
    rates = (speed.prompt_tokens_per_second, speed.generation_tokens_per_second)
    return [
        *(duration(seconds) if seconds else "" for seconds in times),
        *(f"{rate:,.{int(rate < 10)}f} tok/s" if rate else "" for rate in rates),
        duration(speed.load_seconds) if speed.load_seconds else "",
        *(readable_size(size) if size else "" for size in (speed.disk_bytes, speed.memory_bytes)),
    ]
