"""`eval real`: whether knowledge from a real repository is sound, and is found when needed."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs

from assay.core.encoding import digest
from assay.core.errors import InputError
from assay.core.observer import Observer
from assay.evals.results.metrics import Metric
from assay.knowledge.ingest.extraction.findings import QuoteCounts
from assay.knowledge.ingest.extraction.prompt import PROMPT
from assay.knowledge.store.base import KnowledgeBase
from assay.models.retrieval.obtaining import offer_retrieval_model
from assay.qualify.evaluation import KnowledgeEval, measured_gate
from assay.qualify.real import layers
from assay.qualify.real.layers import LEAST_HIT_RATE, Layer, docs_layer, symbols_layer
from assay.qualify.real.probes import Probe, hold_out, written_probes
from assay.qualify.repository.base import (
    Reader,
    ReadingOptions,
    RepositoryBase,
    allow_interrupt,
    confinement_of,
    opening_of,
    role_for,
    switched_off,
    why_no_symbols,
)
from assay.qualify.repository.docs import Document, manual_of, slice_of
from assay.qualify.repository.files import open_repository
from assay.runtime.session import Session
from assay.runtime.trials import Measurement, Trial

_LEAST_OPENING = 1_000  # Characters of one document.
_EXPECTED = {
    "locator_rate": "every quote at its locator",
    "lint_clean": "no lint error",
    "hit_rate": f"the right document for {LEAST_HIT_RATE:.0%} of the probes",
    "off_topic_missed": "a gap for every off-topic probe",
}
_GATES = {
    "docs": tuple(_EXPECTED),
    "symbols": ("off_topic_missed",),
    "claims": ("locator_rate", "lint_clean", "off_topic_missed"),
}


@dataclass(frozen=True, kw_only=True)
class RealOptions(ReadingOptions):
    repo: str
    probes: Path | None


class Real(KnowledgeEval):
    name = "real"

    def __init__(self, base: KnowledgeBase, options: RealOptions, observer: Observer) -> None:
        super().__init__()
        self._options, self._observer = options, observer
        self._layers: dict[str, Layer] = {}
        self._off: dict[str, str] = {}  # Why a layer is not measured.
        with self.cleanup:
            self._repository = open_repository(options.repo, self.scratch(), observer)
            self._choose_slice()
            self._reader = self._choose_reader(base)
            self.cleanup = self.cleanup.pop_all()
        if why := why_no_symbols():
            self._off["symbols"] = why

    def _choose_slice(self) -> None:
        options, tree = self._options, self._repository.tree
        self._manual = manual_of(tree)
        written = written_probes(options.probes, self._repository.name, tree, self._manual)
        wanted = {source for probe in written for source in probe.sources}
        if not (documents := slice_of(tree, self._manual, options.max_chars, wanted)):
            raise InputError(
                f"{options.repo} has no Markdown, reStructuredText or AsciiDoc document of up to "
                f"{options.max_chars:,} characters (--max-chars), besides changelogs and licences."
            )
        self._documents, held_out = hold_out(documents)
        self._probes = _answerable([*written, *held_out], documents)
        if options.probes and (lost := len(written) + len(held_out) - len(self._probes)):
            raise InputError(
                f"The documents of {lost:,} of the tasks in {options.probes} are empty, or do not "
                f"fit in {options.max_chars:,} characters. Raise --max-chars."
            )

    def _choose_reader(self, base: KnowledgeBase) -> Reader | None:
        if not self._options.llm:
            self._off["claims"] = "off: --skip-llm"
            return None
        confinement = confinement_of(base, self._repository.origin, [self._repository.tree])
        role = role_for(confinement)
        if reference := self._options.model or base.config.role(role):
            return Reader(reference, confinement)
        self._off["claims"] = f"off: Pass --model, or set `{role}` under [roles] in assay.toml."
        return None

    def trials(self) -> list[Trial]:
        basis = digest((self._documents, self._probes))
        reading = (basis, digest(PROMPT), self._options.model_chars)
        return [
            Trial(
                id=f"{self._repository.name}/{layer}.{gate}",
                expected=_EXPECTED[gate],
                measure=partial(self._hold_to_gate, layer, f"{layer}.{gate}"),
                model=self._reader.reference if layer == "claims" and self._reader else None,
                basis=reading if layer == "claims" else basis,
            )
            for layer, gates in _GATES.items()
            if layer not in self._off
            for gate in gates
        ]

    async def _hold_to_gate(self, name: str, gate: str, session: Session) -> Measurement:
        if name == "claims":
            await self.once("claims", partial(self._measure_claims, session))
        else:
            await self.once("cut", partial(self._measure_cut_pages, session))
        layer = self._layers[name]
        metric = next(metric for metric in layer.metrics if metric.name == gate)
        if gate == "docs.hit_rate" and metric.value is None:
            return Measurement(
                "fail", "The documents are too short to probe. Give tasks with --probes."
            )
        return measured_gate(metric, "\n".join(layer.shortfalls[gate]))

    def _new_base(self) -> RepositoryBase:
        repository = self._repository
        return RepositoryBase(repository.tree, self.scratch(), repository.name, self._observer)

    async def _measure_cut_pages(self, session: Session) -> None:
        base, documents, observer = self._new_base(), self._documents, session.observer
        with observer.progress("Cutting pages", len(documents)) as advance:
            for document in documents:
                base.cut(document)
                advance(1)
                await allow_interrupt()
        offer_retrieval_model(observer, yes=session.models.yes)
        probes = [probe for probe in self._probes if probe.kind != "code"]
        self._layers["docs"] = docs_layer(base, probes, len(documents), len(self._manual))
        await allow_interrupt()
        if "symbols" not in self._off:
            self._layers["symbols"] = symbols_layer(base, self._probes)

    async def _measure_claims(self, session: Session) -> None:
        """A base of the model's claims alone, beside one cut from the very text that it read."""
        assert self._reader
        characters = self._options.model_chars
        documents = self._documents[: max(1, characters // _LEAST_OPENING)]
        openings = [opening_of(each, characters // len(documents)) for each in documents]
        base, cut, quotes = self._new_base(), self._new_base(), QuoteCounts()
        for opening in openings:
            quotes += await self._reader.read_into(base, opening, session)
            cut.cut(opening)
        layer = Layer("claims")
        read = sum(len(passage.text) for opening in openings for passage in opening.passages)
        layer.count("sources", len(openings), f"the first passages of each, {read:,} characters")
        layer.count("claims", len(base.pages("claim")), f"of {quotes.proposed:,} proposed")
        layer.check_pages(base)
        probes = [probe for probe in _answerable(self._probes, openings) if probe.kind != "code"]
        layer.probe(base, probes)
        control = layers.on_documents(layers.try_probes(cut, probes))
        note = "with pages cut from the same text"
        layer.metrics.append(layers.hit_rate("claims.hit_rate_if_cut", control, note=note))
        self._layers["claims"] = layer

    def metrics(self) -> list[Metric]:
        metrics = []
        for name in ("docs", "claims", "symbols"):
            if name in self._off:
                metrics.append(switched_off(name, self._off[name]))
            elif name in self._layers:
                metrics += self._layers[name].metrics
        return metrics

    def details(self) -> dict[str, Any]:
        return {
            "repository": self._repository.name,
            "sources": sorted(document.name for document in self._documents),
            "off": self._off,
            "probes": {name: layer.tried for name, layer in self._layers.items()},
        }


def _answerable(probes: list[Probe], documents: list[Document]) -> list[Probe]:
    """Without the probes whose documents are not among these."""
    names, kept = {document.name for document in documents}, []
    for probe in probes:
        if probe.kind in ("code", "off_topic"):
            kept.append(probe)
        elif sources := tuple(source for source in probe.sources if source in names):
            kept.append(structs.replace(probe, sources=sources))
    return kept
