"""What `eval real` measures of each layer of knowledge."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from assay.evals.results.metrics import Metric
from assay.knowledge.store.lint import lint
from assay.qualify.real import scoring
from assay.qualify.real.probes import Probe
from assay.qualify.real.scoring import ProbeResult
from assay.qualify.repository.base import RepositoryBase

LEAST_HIT_RATE = 0.5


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
        self.tried = scoring.try_probes(base, probes)
        aimed = scoring.on_documents(self.tried)
        self.gate(
            scoring.hit_rate(f"{self.name}.hit_rate", aimed, bar),
            [f"{each.task} missed {each.sources[0]}" for each in aimed if not each.rank],
        )
        self.gate(
            scoring.off_topic_missed(f"{self.name}.off_topic_missed", self.tried),
            [
                f"{each.task!r} selected {each.selected[0]}"
                for each in scoring.of_kind(self.tried, "off_topic")
                if each.pages
            ],
        )


def docs_layer(base: RepositoryBase, probes: Sequence[Probe], sources: int, of: int) -> Layer:
    layer = Layer("docs")
    layer.count("sources", sources, f"of {of:,} documents")
    layer.count("pages", len(base.pages("claim")), "cut straight from them")
    layer.check_pages(base)
    layer.probe(base, probes, LEAST_HIT_RATE)
    aimed = scoring.on_documents(layer.tried)
    for kind in ("written", "held_out"):
        if tried := scoring.of_kind(aimed, kind):
            layer.metrics.append(scoring.hit_rate(f"docs.hit_rate_{kind}", tried))
    layer.metrics += [
        scoring.chance_rate("docs.chance_rate", aimed, sources),
        Metric(name="docs.reciprocal_rank", value=scoring.reciprocal_rank(aimed)),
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
    if aimed_at_code := scoring.of_kind(layer.tried, "code"):
        layer.metrics.append(scoring.hit_rate("symbols.code_hit_rate", aimed_at_code))
    return layer
