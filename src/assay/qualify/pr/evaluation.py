"""`eval pr`: how much of what merged requests were about was known before each of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from assay.core.encoding import count_of, digest, shorten
from assay.core.observer import Observer
from assay.evals.results.metrics import Metric
from assay.knowledge.ingest.extraction.prompt import PROMPT
from assay.knowledge.store.base import KnowledgeBase
from assay.models.retrieval.obtaining import offer_retrieval_model
from assay.qualify.evaluation import KnowledgeEval, measured_gate
from assay.qualify.pr.github import GitHub
from assay.qualify.pr.history import LocalHistory, MergedRequest, Skipped, touched_by, why_skipped
from assay.qualify.pr.replay import (
    LEAST_HIT_RATE,
    Replay,
    Replayed,
    Versions,
    hit_rate,
    leaked,
    leaked_by_claims,
    predating,
)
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
from assay.qualify.repository.files import Export
from assay.runtime.session import Session, reference_for
from assay.runtime.trials import Measurement, Trial


@dataclass(frozen=True, kw_only=True)
class PrOptions(ReadingOptions):
    repo: str | Path  # A name on GitHub, or a local repository.
    numbers: tuple[int, ...]
    auto: int  # How many of the latest to take, without `numbers`.


class PullRequests(KnowledgeEval):
    name = "pr"

    def __init__(self, base: KnowledgeBase, options: PrOptions, observer: Observer) -> None:
        super().__init__()
        self._options, self._observer = options, observer
        self._symbols_off = why_no_symbols()
        self._replays: list[Replay] = []
        self._skipped: list[Skipped] = []
        self._replayed: list[Replayed] = []  # Of every request, or of none.
        self._of_claims: list[Metric] = []
        with self.cleanup:
            repo = options.repo
            self._history = history = (
                LocalHistory(repo)
                if isinstance(repo, Path)
                else GitHub(repo, self.scratch(), observer)
            )
            self._tree = self.scratch()
            # Its tree is empty, since the files of one commit would outdate the pages of another.
            self._base = RepositoryBase(self.scratch(), self.scratch(), history.name, observer)
            self._take(history.numbered(options.numbers) if options.numbers else history.latest())
            self._reader = self._choose_reader(base) if options.llm else None
            self.cleanup = self.cleanup.pop_all()

    @cached_property
    def _export(self) -> Export:
        """Not before it is needed, since naming the repository may clone it."""
        return Export(self._history.repository, self._tree)

    def _take(self, requests: Iterable[MergedRequest | Skipped]) -> None:
        wanted = len(self._options.numbers) or self._options.auto
        for request in requests:
            skipped = request if isinstance(request, Skipped) else self._prepare(request)
            if skipped:
                self._skipped.append(skipped)
                title = shorten(skipped.title, 60)
                self._observer.notice(f"Skipped {skipped.id} ({title}): {skipped.reason}.")
            elif len(self._replays) == wanted:
                return
        if not self._options.numbers:
            found = count_of(len(self._replays), "merged request")
            self._observer.notice(f"{self._history.name} has only {found} to replay.")

    def _prepare(self, request: MergedRequest) -> Skipped | None:
        touched = touched_by(request, self._history.repository)
        if reason := why_skipped(request, touched):
            return Skipped(request.id, request.title, reason)
        self._replays.append(Replay(request, touched, self._base))
        return None

    def _choose_reader(self, base: KnowledgeBase) -> Reader:
        confinement = confinement_of(base, self._history.origin, self._versions())
        reference = reference_for(base.config, self._options.model, role_for(confinement))
        return Reader(reference, confinement)

    def _versions(self) -> Iterator[Path]:
        """A private project may have captured a file of the repository at any time."""
        for commit in ("HEAD", *(replay.request.base for replay in self._replays)):
            yield self._export.at(commit)

    def trials(self) -> list[Trial]:
        if not self._replays:
            return []
        options, name = self._options, self._history.name
        basis = digest(([each.request for each in self._replays], options.max_chars))
        trials = [
            Trial(
                id=f"{name}/hit_rate_docs_alone",
                expected=f"an earlier page for {LEAST_HIT_RATE:.0%} of the requests",
                measure=self._hold_to_hit_rate,
                basis=basis,
            )
        ]
        if self._reader:
            trials.append(
                Trial(
                    id=f"{name}/locator_rate",
                    expected="claims, each with its quote at its locator",
                    measure=partial(self._read_discussions, self._reader),
                    model=self._reader.reference,
                    basis=(basis, digest(PROMPT), options.model_chars),
                )
            )
        return trials

    async def _replay_all(self, session: Session) -> None:
        offer_retrieval_model(self._observer, yes=session.models.yes)
        options, titles = self._options, [replay.request.title for replay in self._replays]
        symbols = not self._symbols_off
        versions = Versions(self._export, self._history.name, options.max_chars, symbols=symbols)
        # In two rounds, so that the code enters the index once, and not for each request.
        with self._observer.progress("Reading each version", len(titles)) as advance:
            for replay in self._replays:
                replay.measure_docs_alone(versions)
                advance(1)
                await allow_interrupt()
        with self._observer.progress("Replaying", len(titles)) as advance:
            for at, replay in enumerate(self._replays):
                # The farthest one, since neighbours are often about the same thing.
                replay.measure(titles[at - len(titles) // 2] if len(titles) > 1 else None)
                advance(1)
                await allow_interrupt()
        self._replayed = [replay.found for replay in self._replays]

    async def _hold_to_hit_rate(self, session: Session) -> Measurement:
        await self.once("replay", partial(self._replay_all, session))
        unknown = (each for each in self._replayed if not each.selected_docs_alone)
        shown = "\n".join(f"no page for {each.id}: {each.title}" for each in unknown)
        return measured_gate(hit_rate(self._replayed), shown)

    async def _read_discussions(self, reader: Reader, session: Session) -> Measurement:
        await self.once("replay", partial(self._replay_all, session))
        claims, misplaced = 0, []
        for replay in self._replays:
            source = replay.discussion.name
            replay.rewind()
            if replay.discussion.passages:
                opening = opening_of(replay.discussion, self._options.model_chars)
                await reader.read_into(replay.base, opening, session)
            _, replay.found.leaked_term_coverage_claims = replay.ask()
            own = [page for page in replay.base.pages("claim") if page.source == source]
            claims += len(own)
            misplaced += replay.base.misplaced(own)
        located = Metric.share("locator_rate", claims - len(misplaced), claims, bar=1.0)
        self._of_claims = [
            leaked_by_claims(self._replayed),
            Metric(name="claims", value=claims, note="from the requests' discussions"),
            located,
        ]
        return measured_gate(located, "\n".join(misplaced))

    def metrics(self) -> list[Metric]:
        if not self._replayed:
            return []
        skipped = f"{len(self._skipped):,} skipped"
        return [
            *predating(self._replayed, self._symbols_off),
            Metric(name="requests", value=len(self._replayed), note=skipped),
            leaked(self._replayed),
            *(self._of_claims if self._reader else [switched_off("claims", "off: Pass --llm.")]),
        ]

    def details(self) -> dict[str, Any]:
        name = self._history.name
        return {"repository": name, "requests": self._replayed, "skipped": self._skipped}
