"""What a model costs to serve. Only what was measured, or what its server told, is here."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate

import msgspec
from msgspec import Struct, structs

from assay.core.errors import NOT_PASSING
from assay.ledger.database import Ledger
from assay.ledger.facts import Facts
from assay.ledger.queries import Positions, among
from assay.ledger.records import CaseRecord, RunRecord, Usage
from assay.models.records import LLAMA_CPP_SERVERS
from assay.models.serving import Footprint

SuiteColumn = tuple[str, str | None, str | None]  # A suite, a model and a prompt.

FOOTPRINTS = Facts("footprint", Footprint)  # By the run's name and the model.

_LOAD_OVER_WAIT = 3  # A wait that stands out less found the model loaded already.
_SHORTEST_LOAD_SECONDS = 0.25
SAMPLES_OF_CASES = (
    "cases CROSS JOIN samples ON samples.run = coalesce(origin_run, cases.run) "
    "AND samples.position = coalesce(origin_position, cases.position) "
    "WHERE cases.run = ? AND repeat <= repeats"
)
_usage_decoder = msgspec.json.Decoder(Usage)


class Speed(Struct, frozen=True, kw_only=True):
    """Of the samples that say something of the model. None means that the server did not tell."""

    samples: int
    seconds: float | None  # The mean time of a sample, without the time of loading.
    median_seconds: float | None
    p95_seconds: float | None
    first_token_seconds: float | None  # The median time that the server took to read a prompt.
    prompt_tokens_per_second: float | None  # Without cached tokens.
    generation_tokens_per_second: float | None
    load_seconds: float | None
    disk_bytes: int | None
    memory_bytes: int | None


class TimeCounts:
    """Sums, and times counted to three figures, so that memory does not grow with the samples."""

    def __init__(self) -> None:
        self.whole: Counter[float] = Counter()
        self.first_token: Counter[float] = Counter()
        self.sums: defaultdict[str, float] = defaultdict(float)
        self.longest_wait, self.shortest_wait = 0.0, math.inf  # For the model to be loaded.
        self.read_after_longest_wait: float | None = None  # Tokens a second.

    def add(self, usage: Usage, calls: int, server: str | None) -> None:
        sums, seconds = self.sums, max(0.0, usage.answering_seconds)
        sums["seconds"] += seconds
        self.whole[float(f"{seconds:.3g}")] += 1
        reading = usage.prompt_seconds or 0
        read = (usage.prompt_tokens or 0) - (usage.cached_tokens or 0)
        if (wait := usage.load_seconds or 0) > self.longest_wait:
            self.longest_wait = wait
            self.read_after_longest_wait = _per(read, reading) if read and calls == 1 else None
        self.shortest_wait = min(self.shortest_wait, usage.seconds - seconds)
        if reading > 0:
            self.first_token[float(f"{reading / calls:.3g}")] += 1
            # Ollama counts cached tokens as read. Only the call that loads a model has none.
            if read > 0 and server != "ollama":
                sums["read"] += read
                sums["reading"] += reading
        if (writing := usage.output_seconds or 0) > 0 and (usage.output_tokens or 0) > calls:
            # llama.cpp times the steps after the first token, which came of reading the prompt.
            sums["written"] += (usage.output_tokens or 0) - calls * (server in LLAMA_CPP_SERVERS)
            sums["writing"] += writing


def note_footprint(ledger: Ledger, run: RunRecord, model: str, footprint: Footprint) -> None:
    """A model can have several turns in a run. The largest of each figure stands."""
    earlier = FOOTPRINTS.get(ledger, (run.name, model)) or Footprint()
    old, new = structs.asdict(earlier), structs.asdict(footprint)
    if larger := {name: new[name] for name in new if (new[name] or 0) > (old[name] or 0)}:
        FOOTPRINTS.put(ledger, (run.name, model), structs.replace(earlier, **larger))


def read_timings(
    ledger: Ledger, run: RunRecord, positions: Positions = None
) -> dict[SuiteColumn, TimeCounts]:
    """A lost sample's time is that of its time-out or its retries, so it is left out."""
    clause, chosen = among(positions)
    query = (
        "SELECT suite, model, prompt, usage, 1 + json_array_length(earlier_turns) "
        f"FROM {SAMPLES_OF_CASES} {clause} AND (samples.outcome IN "
        f"('pass', 'fail') OR samples.cause IN ({', '.join('?' * len(NOT_PASSING))}))"
    )
    servers = {name: model.server for name, model in run.models.items()}
    found: defaultdict[SuiteColumn, TimeCounts] = defaultdict(TimeCounts)
    rows = ledger.decoded(_decode, query, (run.number, *chosen, *NOT_PASSING))
    for key, usage, calls in rows:
        if usage.seconds:
            found[key].add(usage, calls, servers.get(key[1] or ""))
    return dict(found)


def without_loading(
    ledger: Ledger, run: RunRecord, cases: Sequence[CaseRecord]
) -> list[CaseRecord]:
    """`cases`, with no longer a wait for their model than every one of its calls had."""
    wait = "json_extract(usage, '$.load_seconds')"
    query = f"SELECT cases.position, model, {wait} FROM {SAMPLES_OF_CASES} AND {wait} > 0"
    waits: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
    for position, model, seconds in ledger.rows(query, (run.number,)):
        waits[model].append((position, seconds))
    loading: defaultdict[int, float] = defaultdict(float)
    for own in waits.values():
        usual = min(seconds for _, seconds in own) if len(own) > 1 else 0
        for position, seconds in own:
            loading[position] += seconds - usual
    return [
        structs.replace(case, seconds=max(0.0, case.seconds - loading[case.position]))
        if case.position in loading
        else case
        for case in cases
    ]


def _decode(row: tuple[str, str | None, str | None, str, int]) -> tuple[SuiteColumn, Usage, int]:
    return row[:3], _usage_decoder.decode(row[3]), row[4]


def speed_of(parts: Iterable[TimeCounts], footprint: Footprint) -> Speed:
    pooled = TimeCounts()
    for part in parts:
        pooled.whole += part.whole
        pooled.first_token += part.first_token
        if part.longest_wait > pooled.longest_wait:
            pooled.longest_wait = part.longest_wait
            pooled.read_after_longest_wait = part.read_after_longest_wait
        pooled.shortest_wait = min(pooled.shortest_wait, part.shortest_wait)
        for name, amount in part.sums.items():
            pooled.sums[name] += amount
    sums, samples = pooled.sums, pooled.whole.total()
    # Ollama calls a part of every call loading. What every call waits is a part of its time.
    usual_wait = pooled.shortest_wait if samples > 1 else 0
    was_loaded = pooled.longest_wait > max(_LOAD_OVER_WAIT * usual_wait, _SHORTEST_LOAD_SECONDS)
    load, first_read = (
        (pooled.longest_wait, pooled.read_after_longest_wait) if was_loaded else (None, None)
    )

    def with_wait(seconds: float | None) -> float | None:
        return None if seconds is None else seconds + usual_wait

    return Speed(
        samples=samples,
        seconds=with_wait(_per(sums["seconds"], samples)),
        median_seconds=with_wait(_percentile(pooled.whole, 50)),
        p95_seconds=with_wait(_percentile(pooled.whole, 95)),
        first_token_seconds=with_wait(_percentile(pooled.first_token, 50)),
        prompt_tokens_per_second=_per(sums["read"], sums["reading"]) or first_read,
        generation_tokens_per_second=_per(sums["written"], sums["writing"]),
        load_seconds=footprint.load_seconds or load,
        disk_bytes=footprint.disk_bytes,
        memory_bytes=footprint.memory_bytes,
    )


def _per(amount: float, other: float) -> float | None:
    return amount / other if other else None


def _percentile(counts: Counter[float], percent: int) -> float | None:
    """By the nearest rank, so it is a time that some sample took."""
    values, wanted = sorted(counts), counts.total() * percent
    reached = accumulate(counts[value] * 100 for value in values)
    return next(
        (value for value, rank in zip(values, reached, strict=True) if rank >= wanted), None
    )
