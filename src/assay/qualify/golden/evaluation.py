"""`eval golden`: whether a model extracts the facts of a text, with proof, and little else."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from msgspec import Struct

from assay.core.encoding import digest
from assay.core.errors import Cause, ExitCode
from assay.evals.results.metrics import Metric
from assay.evals.results.run import StoredRun
from assay.knowledge.ingest import vetting
from assay.knowledge.ingest.extraction.findings import (
    Extracted,
    ProvenClaim,
    QuoteCounts,
    RejectedClaim,
)
from assay.knowledge.ingest.extraction.prompt import PROMPT
from assay.knowledge.ingest.routing import RoutedModel
from assay.knowledge.ingest.running import read_afresh
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.verdicts import Verdicts
from assay.knowledge.text.numbers import in_figures, numbers_in, quantities_in
from assay.knowledge.text.passages import SentenceIndex
from assay.knowledge.text.support import content_stems
from assay.qualify.evaluation import KnowledgeEval, measured_gate
from assay.qualify.golden.sources import ExpectedClaim, LabelledSource, LabelledSources
from assay.runtime.denials import denies
from assay.runtime.privacy.confinement import Confinement
from assay.runtime.privacy.projects import Privacy
from assay.runtime.session import Session
from assay.runtime.trials import Measurement, Trial

_LEAST_OVERLAP = 0.6

_GATES = {
    "recall": (0.8, "of the expected claims found"),
    "exact_locators": (1.0, "of the kept claims at their exact lines"),
    "verbatim_quotes": (0.85, "of the proposed quotes in the source, after repair"),
    "filler_left_out": (0.5, "of the sentences without a fact left out"),
}


class SourceScore(Struct, kw_only=True):
    source: str
    matched: list[tuple[str, str]]  # An expected statement, and the model's.
    missed: list[str]
    lost: list[str]  # Expected facts whose sentence no kept claim quotes.
    matched_with_rescued: int
    rescued: list[str]  # Sentences kept as they stand, since the model's claims did not cover them.
    unchecked: int  # Statements that no entailment model could check.
    unexpected: list[str]  # Kept claims that match no expected one.
    rejected: list[RejectedClaim]
    misplaced: list[str]  # Kept claims whose locator is not exact.
    unread: list[Cause]
    quotes: QuoteCounts
    filler: int  # Sentences that state no expected fact.
    filler_proposed: list[str]

    @property
    def expected(self) -> int:
        return len(self.matched) + len(self.missed)

    @property
    def kept(self) -> int:
        return len(self.matched) + len(self.unexpected)


def score(source: LabelledSource, findings: Extracted) -> SourceScore:
    text = source.text
    sentences = SentenceIndex(text)

    def distinct(claims: Iterable[ProvenClaim]) -> list[ProvenClaim]:
        """One statement is one page, however often it is proposed."""
        return list({claim.statement.casefold(): claim for claim in claims}.values())

    def matches(claims: list[ProvenClaim]) -> dict[int, int]:
        return one_to_one(
            [_candidates(fact, claims, sentences, findings.unchecked) for fact in source.claims]
        )

    kept = distinct(findings.own)
    pairs = matches(kept)
    quoted = sentences.holding(claim.quote for claim in findings.claims)
    filler = source.filler
    proposed = sentences.holding(claim.quote for claim in kept)
    proposed |= sentences.holding(claim.quote for claim in findings.rejected)
    return SourceScore(
        source=source.name,
        matched=[(source.claims[f].statement, kept[c].statement) for f, c in sorted(pairs.items())],
        missed=[fact.statement for f, fact in enumerate(source.claims) if f not in pairs],
        lost=[f.statement for f in source.claims if not quoted & sentences.holding([f.quote])],
        matched_with_rescued=len(matches(distinct(findings.claims))),
        rescued=[claim.statement for claim in findings.rescued],
        unchecked=len(findings.unchecked),
        unexpected=[claim.statement for c, claim in enumerate(kept) if c not in pairs.values()],
        rejected=findings.rejected,
        misplaced=[claim.statement for claim in kept if not claim.locator.holds(claim.quote, text)],
        unread=findings.unread,
        quotes=findings.quotes,
        filler=len(filler),
        filler_proposed=sentences.texts(filler & proposed),
    )


def likeness(expected: str, claimed: str) -> float:
    """The share of their words that two statements have in common, or 0 if they are other facts."""
    if denies(expected) != denies(claimed) or not _has_the_numbers(expected, claimed):
        return 0
    one, other = (content_stems(in_figures(text)) for text in (expected, claimed))
    overlap = 2 * len(one & other) / (len(one) + len(other) or 1)
    return overlap if overlap >= _LEAST_OVERLAP else 0


def one_to_one(candidates: Sequence[Sequence[int]]) -> dict[int, int]:
    """As many pairs as there can be, given for each fact the claims that fit it, the best first."""
    fact_of: dict[int, int] = {}

    def place(fact: int, tried: set[int]) -> bool:
        for claim in candidates[fact]:
            if claim not in tried:
                tried.add(claim)
                if claim not in fact_of or place(fact_of[claim], tried):
                    fact_of[claim] = fact
                    return True
        return False

    for fact in range(len(candidates)):
        place(fact, set())
    return {fact: claim for claim, fact in fact_of.items()}


def _has_the_numbers(expected: str, claimed: str) -> bool:
    given = quantities_in(claimed)
    return all(
        any(number == other and (unit is None or unit == its) for other, its in given)
        for number, unit in quantities_in(in_figures(expected, lone_one=False))
    )


def _without_borrowed_numbers(statement: str, sentence: str) -> str:
    """In "Ferry 4.2 reads tar files" the version is from a heading, and names the subject."""
    own = numbers_in(sentence)
    return " ".join(word for word in statement.split() if numbers_in(word) <= own)


def _adds_no_word(claim: ProvenClaim, fact: ExpectedClaim) -> bool:
    """Without the entailment model, a new word may as well be an opposite as a synonym."""
    known = f"{fact.statement} {claim.quote} {claim.topic}"
    return content_stems(in_figures(claim.statement)) <= content_stems(in_figures(known))


def _candidates(
    fact: ExpectedClaim,
    kept: Sequence[ProvenClaim],
    sentences: SentenceIndex,
    unchecked: Sequence[ProvenClaim],
) -> list[int]:
    """A claim must rest on the fact's own sentence, or a like one beside it could pass for it."""
    home = sentences.holding([fact.quote])
    statement = _without_borrowed_numbers(fact.statement, " ".join(sentences.texts(home)))
    fits = {
        number: fit
        for number, claim in enumerate(kept)
        if (fit := likeness(statement, claim.statement))
        if home & sentences.holding([claim.quote])
        if claim not in unchecked or _adds_no_word(claim, fact)
    }
    return sorted(fits, key=fits.__getitem__, reverse=True)


class Golden(KnowledgeEval):
    name = "golden"

    def __init__(
        self, base: KnowledgeBase, reference: str, labelled: LabelledSources, project: str | None
    ) -> None:
        super().__init__()
        self._project = project
        self._base, self._reference, self._labelled = base, reference, labelled
        self._routed: RoutedModel | None = None
        self._scored: list[SourceScore] = []  # Of every source, or of none.

    def trials(self) -> list[Trial]:
        return [
            Trial(
                id=name,
                expected=f"{bar:.0%} {words}",
                measure=partial(self._hold_to_gate, name),
                model=self._reference,
                basis=(self._labelled.digest, digest(PROMPT)),
            )
            for name, (bar, words) in _GATES.items()
        ]

    async def _hold_to_gate(self, name: str, session: Session) -> Measurement:
        await self.once("read", partial(self._read_all, session))
        metric = next(metric for metric in self.metrics() if metric.name == name)
        return measured_gate(metric, "\n".join(self._shortfalls(name)))

    async def _read_all(self, session: Session) -> None:
        model = session.model(self._reference)
        routed = self._routed = await RoutedModel.reach(session, model, self._confinement(session))
        sources, scored = self._labelled.sources, []
        with session.observer.progress("Sources", len(sources)) as advance:
            for source in sources:
                scored.append(score(source, await read_afresh(routed, source.name, source.text)))
                advance(1)
        self._scored = scored

    def _confinement(self, session: Session) -> Confinement:
        texts = (source.text for source in self._labelled.sources)
        of_project = Privacy(self._base.config).of_projects([self._project])
        return of_project | session.private.of([*self._labelled.files, *texts])

    def metrics(self) -> list[Metric]:
        if not self._scored:
            return []

        def total(count: Callable[[SourceScore], int]) -> int:
            return sum(map(count, self._scored))

        def gate(name: str, count: int, out_of: int) -> Metric:
            return Metric.share(name, count, out_of, bar=_GATES[name][0])

        quotes = sum((scored.quotes for scored in self._scored), QuoteCounts())
        matched, kept = total(lambda s: len(s.matched)), total(lambda s: s.kept)
        causes = Counter(cause for scored in self._scored for cause in scored.unread)
        filler, expected = total(lambda s: s.filler), total(lambda s: s.expected)
        return [
            gate("recall", matched, expected),
            gate("exact_locators", kept - total(lambda s: len(s.misplaced)), kept),
            gate("verbatim_quotes", quotes.verbatim + quotes.repaired, quotes.proposed),
            gate("filler_left_out", filler - total(lambda s: len(s.filler_proposed)), filler),
            Metric.share("recall_with_rescued", total(lambda s: s.matched_with_rescued), expected),
            Metric.share("facts_quoted", expected - total(lambda s: len(s.lost)), expected),
            Metric.share("precision", matched, kept),
            Metric.share("verbatim_before_repair", quotes.verbatim, quotes.proposed),
            Metric(name="sentences_rescued", value=total(lambda s: len(s.rescued))),
            Metric(name="statements_unchecked", value=total(lambda s: s.unchecked)),
            Metric(name="unread_passages", value=causes.total(), note=_in_words(causes)),
        ]

    def _shortfalls(self, gate: str) -> list[str]:
        def of(scored: SourceScore) -> list[str]:
            unread = [f"a passage was not read: {cause}" for cause in scored.unread]
            unfound = [claim.quote for claim in scored.rejected if not claim.was_found]
            return {
                "recall": unread + [f"missed: {statement}" for statement in scored.missed],
                "exact_locators": [f"misplaced: {statement}" for statement in scored.misplaced],
                "verbatim_quotes": [f"not in the source: {quote}" for quote in unfound],
                "filler_left_out": [f"no fact: {sentence}" for sentence in scored.filler_proposed],
            }[gate]

        return [f"{scored.source}, {line}" for scored in self._scored for line in of(scored)]

    def details(self) -> dict[str, Any]:
        return {"sources": self._scored}

    def conclude(self, result: StoredRun, say: Callable[[str], None]) -> None:
        if not (self._routed and self._scored):
            return
        if any(case.source != "live" for case in result.cases()):
            say("A replay calls no model, so assay.lock is left as it was.")
            return
        passed = result.exit_code is ExitCode.PASSED
        spec, labelled = self._routed.model.spec, self._labelled
        gates = [metric for metric in result.metrics if metric.bar]
        figures = ", ".join(f"{gate.name} {gate.shown}" for gate in gates)
        before = Verdicts(self._base.config)
        vetting.record(
            self._base.config,
            spec,
            self._routed.info.identity,
            passed,
            f"{figures} on {labelled.name}",
            run=result.name,
            sources_digest=labelled.digest,
        )
        leave = "may" if passed else "may not"
        say(f"assay.lock now says that {spec.reference} {leave} mine and promote.")
        if changes := vetting.relabel(self._base, before):
            say(changes)


def _in_words(causes: Counter[Cause]) -> str:
    return ", ".join(f"{count:,} {cause}" for cause, count in causes.most_common())
