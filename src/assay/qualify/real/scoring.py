"""Where the right page stood in each probe's manifest, and the figures that follow."""

from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

from assay.evals.results.metrics import Metric
from assay.knowledge.retrieve.candidates import Reranker
from assay.qualify.real.probes import Kind, Probe
from assay.qualify.repository.base import RepositoryBase


class ProbeResult(Struct, frozen=True):
    kind: Kind
    task: str
    sources: tuple[str, ...]
    rank: int | None  # Of the first page from one of `sources`, counted from 1.
    pages: int
    selected: tuple[str, ...]  # The sources of those pages.


def try_probes(
    base: RepositoryBase, probes: Sequence[Probe], reranker: Reranker | None = None
) -> list[ProbeResult]:
    tried = []
    for probe, pages in zip(probes, base.selected((p.task for p in probes), reranker), strict=True):
        rank = next((at for at, page in enumerate(pages, 1) if page.source in probe.sources), None)
        selected = tuple(dict.fromkeys(page.source or "" for page in pages))
        tried.append(ProbeResult(probe.kind, probe.task, probe.sources, rank, len(pages), selected))
    return tried


def of_kind(tried: Sequence[ProbeResult], *kinds: Kind) -> list[ProbeResult]:
    return [each for each in tried if each.kind in kinds]


def on_documents(tried: Sequence[ProbeResult]) -> list[ProbeResult]:
    return of_kind(tried, "written", "held_out")


def hit_rate(
    name: str, tried: Sequence[ProbeResult], bar: float | None = None, note: str = ""
) -> Metric:
    hits = sum(each.rank is not None for each in tried)
    return Metric.share(name, hits, len(tried), bar=bar, note=note)


def off_topic_missed(name: str, tried: Sequence[ProbeResult]) -> Metric:
    off_topic = of_kind(tried, "off_topic")
    return Metric.share(name, sum(not each.pages for each in off_topic), len(off_topic), bar=1.0)


def chance_rate(name: str, tried: Sequence[ProbeResult], documents: int) -> Metric:
    """With few documents, a manifest of 20 pages would hold the right one by luck."""
    wrong = sum(len(set(each.selected) - set(each.sources)) for each in tried)
    possible = sum(documents - len(each.sources) for each in tried)
    note = "how often a given wrong document is selected"
    return Metric(name=name, value=wrong / possible if possible else None, note=note)


def reciprocal_rank(tried: Sequence[ProbeResult]) -> float | None:
    """The mean of 1 / rank, in which a miss counts as 0."""
    return fmean(map(_reciprocal, tried)) if tried else None


def rerank_metrics(plain: Sequence[ProbeResult], reranked: Sequence[ProbeResult]) -> list[Metric]:
    gains = [_reciprocal(new) - _reciprocal(old) for old, new in zip(plain, reranked, strict=True)]
    moved = f"{sum(gain > 0 for gain in gains)} rose, {sum(gain < 0 for gain in gains)} fell"
    return [
        hit_rate("rerank.hit_rate", reranked),
        Metric(name="rerank.reciprocal_rank", value=reciprocal_rank(reranked)),
        Metric(name="rerank.gain", value=fmean(gains) if gains else None, note=moved),
    ]


def _reciprocal(tried: ProbeResult) -> float:
    return 1 / tried.rank if tried.rank else 0.0
