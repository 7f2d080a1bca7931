"""What `eval real` measures of each layer of knowledge: its pages, and its probes' ranks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from msgspec import Struct

from assay.evals.results.metrics import Metric
from assay.knowledge.store.lint import lint
from assay.qualify.real.probes import Kind, Probe
from assay.qualify.repository.base import RepositoryBase

LEAST_HIT_RATE = 0.5


class ProbeResult(Struct, frozen=True):
    kind: Kind
    task: str
    sources: tuple[str, ...]
    rank: int | None  # Of the first page from one of `sources`, counted from 1.
    pages: int
    selected: tuple[str, ...]  # The sources of those pages.


def try_probes(base: RepositoryBase, probes: Sequence[Probe]) -> list[ProbeResult]:
    tried = []
    for probe, pages in zip(probes, base.selected(p.task for p in probes), strict=True):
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
    """With few documents, a manifest would hold the right one by luck."""
    wrong = sum(len(set(each.selected) - set(each.sources)) for each in tried)
    possible = sum(documents - len(each.sources) for each in tried)
    note = "how often a given wrong document is selected"
    return Metric(name=name, value=wrong / possible if possible else None, note=note)


def reciprocal_rank(tried: Sequence[ProbeResult]) -> float | None:
    """The mean of 1 / rank, in which a miss counts as 0."""
    return fmean(map(_reciprocal, tried)) if tried else None


def _reciprocal(tried: ProbeResult) -> float:
    return 1 / tried.rank if tried.rank else 0.0


@dataclass
class Layer:
    """Its metrics are named `LAYER.FIGURE`."""

    name: str
    metrics: list[Metric] = field(default_factory=list)
    tried: list[ProbeResult] = field(default_factory=list)
    shortfalls: dict[str, list[str]] = field(default_factory=dict)  # By the name of a gate.

    def count(self, figure: str, number: int, note: str = "") -> None:
        self.metrics.append(Metric(name=f"{self.name}.{figure}", value=number, note=note))

    def gate(self, metric: Metric, shortfalls: list[str]) -> None:
        self.metrics.append(metric)
        self.shortfalls[metric.name] = shortfalls

    def check_pages(self, base: RepositoryBase) -> None:
        pages = base.pages("claim")
        claims, misplaced = len(pages), base.misplaced(pages)
        errors = [finding for finding in lint(base.base) if finding.severity == "error"]
        sound = max(0, claims - len({error.path for error in errors}))
        self.gate(
            Metric.share(f"{self.name}.locator_rate", claims - len(misplaced), claims, bar=1.0),
            misplaced,
        )
        self.count("lint_errors", len(errors))
        self.gate(
            Metric.share(f"{self.name}.lint_clean", sound, claims, bar=1.0),
            [error.message for error in errors],
        )

    def probe(
        self, base: RepositoryBase, probes: Sequence[Probe], bar: float | None = None
    ) -> None:
        self.tried = try_probes(base, probes)
        aimed = on_documents(self.tried)
        self.gate(
            hit_rate(f"{self.name}.hit_rate", aimed, bar),
            [f"{each.task} missed {each.sources[0]}" for each in aimed if not each.rank],
        )
        self.gate(
            off_topic_missed(f"{self.name}.off_topic_missed", self.tried),
            [
                f"{each.task!r} selected {each.selected[0]}"
                for each in of_kind(self.tried, "off_topic")
                if each.pages
            ],
        )


def docs_layer(base: RepositoryBase, probes: Sequence[Probe], sources: int, of: int) -> Layer:
    layer = Layer("docs")
    layer.count("sources", sources, f"of {of:,} documents")
    layer.count("pages", len(base.pages("claim")), "cut straight from them")
    layer.check_pages(base)
    layer.probe(base, probes, LEAST_HIT_RATE)
    aimed = on_documents(layer.tried)
    for kind in ("written", "held_out"):
        if tried := of_kind(aimed, kind):
            layer.metrics.append(hit_rate(f"docs.hit_rate_{kind}", tried))
    layer.metrics += [
        chance_rate("docs.chance_rate", aimed, sources),
        Metric(name="docs.reciprocal_rank", value=reciprocal_rank(aimed)),
    ]
    return layer


def symbols_layer(base: RepositoryBase, probes: Sequence[Probe]) -> Layer:
    """Adds the code's entity pages to `base`."""
    layer = Layer("symbols")
    base.index_code()
    entities = base.pages("entity")
    # A page's first symbol is its path.
    layer.count("symbols", sum(len(page.symbols) - 1 for page in entities))
    layer.count("entity_pages", len(entities))
    layer.probe(base, probes)
    if aimed_at_code := of_kind(layer.tried, "code"):
        layer.metrics.append(hit_rate("symbols.code_hit_rate", aimed_at_code))
    return layer
