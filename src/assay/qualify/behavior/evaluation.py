"""`eval behavior`: whether the right knowledge is delivered, and whether it changes answers."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import structs

from assay.core.encoding import count_of, digest
from assay.core.errors import CallError, InputError
from assay.core.pages.record import folded
from assay.core.threads import in_background
from assay.evals.results.metrics import Metric
from assay.knowledge.retrieve.manifest import Manifest, likely_mistakes, manifest_from
from assay.knowledge.retrieve.receipts import page_hash
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.index import open_index
from assay.models.retrieval.obtaining import offer_retrieval_model
from assay.qualify.bases import MemoryBase, with_state_in
from assay.qualify.behavior.distractors import distractors_for
from assay.qualify.behavior.fixtures import DATA, BehaviorFixture, Quiz
from assay.qualify.behavior.grading import (
    INSTRUCTIONS,
    AnswerPair,
    ask_pair,
    lift_metrics,
    shortfalls,
)
from assay.qualify.evaluation import KnowledgeEval
from assay.runtime.briefing import Briefing
from assay.runtime.privacy.confinement import UNCONFINED, Confinement
from assay.runtime.privacy.owners import Owners
from assay.runtime.session import Session
from assay.runtime.trials import Measurement, Trial


@dataclass
class _Delivery:
    manifest: Manifest
    shortfalls: list[str]
    rivals: int  # The distractors that were found relevant, and so competed for a place.
    answers: list[AnswerPair] = field(default_factory=list)


class Behavior(KnowledgeEval):
    name = "behavior"

    def __init__(
        self,
        base: KnowledgeBase,
        fixtures: list[BehaviorFixture],
        *,
        distractors: int = 0,
        reference: str | None = None,
        repeats: int = 1,
    ) -> None:
        """Without the `reference` of a model, no question is asked."""
        super().__init__()
        self._base, self._fixtures, self._distractors = base, fixtures, distractors
        self._reference, self._repeats = reference, repeats
        self._deliveries: dict[str, _Delivery] = {}
        self._owners = Owners(base.config, base)
        if reference and not any(fixture.quiz for fixture in fixtures):
            raise InputError("No fixture has a `question`, so --llm has nothing to ask. Add one.")

    def _check_against_own_pages(self, fixtures: list[BehaviorFixture]) -> None:
        """A gap must not be earned by a mistyped project, or by pages that cannot be read."""
        if not fixtures:
            return
        self._base.require_folder()
        with open_index(self._own_with_scratch_index) as index:
            if problems := index.problems():
                raise InputError(
                    f"{problems[0].message} Until that is mended, a manifest is incomplete."
                )
            for fixture in fixtures:
                fixture.require_ids_among(self._base)
                for mistake in likely_mistakes(
                    index, self._owners.privacy, fixture.audience.project, []
                ):
                    raise (fixture.place / "project").error(mistake)

    def trials(self) -> list[Trial]:
        self._check_against_own_pages([each for each in self._fixtures if each.pages is None])
        trials = [
            Trial(
                id=fixture.id,
                expected="the manifest that the fixture describes",
                measure=partial(self._check_delivery, fixture),
                basis=self._basis(fixture),
                tags=("delivery",),
            )
            for fixture in self._fixtures
        ]
        return trials + [
            Trial(
                id=f"{fixture.id}/answer",
                expected="a right answer each time that the manifest is given",
                measure=partial(self._check_answers, fixture, fixture.quiz, self._reference),
                model=self._reference,
                basis=(self._basis(fixture), INSTRUCTIONS, self._repeats),
                tags=("answer",),
            )
            for fixture in self._fixtures
            if fixture.quiz and self._reference
        ]

    def _basis(self, fixture: BehaviorFixture) -> object:
        return fixture.digest, self._distractors, fixture.pages is None and self._own_digest

    @cached_property
    def _own_digest(self) -> str:
        return digest([page_hash(page) for page in self._base])

    @cached_property
    def _own_with_scratch_index(self) -> KnowledgeBase:
        """The user's pages, indexed once for all their fixtures."""
        return with_state_in(self.scratch(), self._base)

    async def _delivery(self, fixture: BehaviorFixture) -> _Delivery:
        if fixture.id not in self._deliveries:
            self._deliveries[fixture.id] = await in_background(partial(self._deliver, fixture))
        return self._deliveries[fixture.id]

    def _deliver(self, fixture: BehaviorFixture) -> _Delivery:
        own = self._base if fixture.pages is None else None
        domains = self._owners.privacy.project(fixture.audience.project).domains if own else ()
        distractors = distractors_for(fixture, self._distractors, domains)
        with TemporaryDirectory(prefix="assay-eval-") as scratch:
            if own and not distractors:
                base = self._own_with_scratch_index
            else:
                added = enumerate([*(fixture.pages or ()), *distractors])
                placed = (structs.replace(page, path=f"evaluation/{n}.md") for n, page in added)
                base = MemoryBase(Path(scratch), like=own)
                base.hold([*placed, *(own or ())])
            with open_index(base) as index:
                manifest = manifest_from(index, fixture.task, fixture.audience, fixture.budget)
                flaws = [*shortfalls(fixture.expect, manifest, index)]
        relevant = {page.id for page in manifest.selected} | {page.id for page in manifest.excluded}
        return _Delivery(manifest, flaws, sum(page.id in relevant for page in distractors))

    async def _check_delivery(self, fixture: BehaviorFixture, session: Session) -> Measurement:
        offer = partial(offer_retrieval_model, session.observer, yes=session.models.yes)
        await self.once("model", partial(in_background, offer))
        delivery = await self._delivery(fixture)
        delivered = f"{count_of(len(delivery.manifest.selected), 'page')} delivered"
        reason = "; ".join(delivery.shortfalls) or delivered
        return Measurement.of(not delivery.shortfalls, reason, shown=delivery.manifest.text)

    async def _check_answers(
        self, fixture: BehaviorFixture, quiz: Quiz, reference: str, session: Session
    ) -> Measurement:
        delivery = await self._delivery(fixture)
        briefing = Briefing(delivery.manifest.text, self._confinement(fixture, delivery.manifest))
        seeds = range(1, self._repeats + 1)
        pairs = [await ask_pair(session, reference, quiz, briefing, seed) for seed in seeds]
        delivery.answers = pairs
        misses = [pair.with_manifest for pair in pairs if not pair.with_manifest.passed]
        wrong = [answer for answer in misses if not answer.cause]
        if misses and not wrong and (cause := misses[0].cause):
            raise CallError(cause, misses[0].flaws[0])
        right, unaided = len(pairs) - len(misses), sum(p.without_manifest.passed for p in pairs)
        reason = f"{right} of {len(pairs)} right with the manifest, {unaided} without"
        if wrong:
            reason += f"; an answer {' and '.join(wrong[0].flaws)}"
        shown = "\n".join(
            f"With: {pair.with_manifest.text}\nWithout: {pair.without_manifest.text}"
            for pair in pairs
        )
        return Measurement.of(not misses, reason, right / len(pairs), shown)

    def _confinement(self, fixture: BehaviorFixture, manifest: Manifest) -> Confinement:
        """By the user's own base, since a scratch one knows nothing of their captures."""
        if fixture.place.path.is_relative_to(DATA):  # Its `auth` is not the user's project.
            return UNCONFINED
        pages, privacy = manifest.pages, self._owners.privacy
        confinement = self._owners.of_file(fixture.place.path) | privacy.of_projects(
            [manifest.project]
        )
        if (written := fixture.pages) is None:
            return confinement | privacy.of_pages(pages, self._base.all_with)
        # Its pages may cite each other, so all of them count, and no citation of them is missing.
        ids = {folded(page.id): page for page in written}
        return confinement | privacy.of_pages(
            written, lambda cited: [ids[cited]] if cited in ids else self._base.all_with(cited)
        )

    def metrics(self) -> list[Metric]:
        deliveries = self._deliveries.values()
        delivered = sum(not delivery.shortfalls for delivery in deliveries)
        among = f"among {count_of(self._distractors, 'distractor')}" if self._distractors else ""
        total = len(self._fixtures)
        metrics = [Metric.share("knowledge_utility", delivered, total, bar=1.0, note=among)]
        if self._distractors:
            rivals = sum(delivery.rivals for delivery in deliveries)
            note = "matched a task too"
            metrics.append(Metric.share("rivals", rivals, self._distractors * total, note=note))
        if self._reference:
            metrics += lift_metrics([d.answers for d in deliveries if d.answers])
        return metrics

    def details(self) -> dict[str, Any]:
        return {
            "fixtures": [
                {
                    "id": name,
                    "shortfalls": delivery.shortfalls,
                    "selected": {page.id: page.priority for page in delivery.manifest.selected},
                    "gap": delivery.manifest.gap,
                    "answers": delivery.answers,
                }
                for name, delivery in self._deliveries.items()
            ]
        }
