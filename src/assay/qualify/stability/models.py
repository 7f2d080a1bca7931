"""The gates of `eval stability` that need models: G3, G4, G4-J, and G6 over fresh claims.

The models read the same little text every time.
"""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, reduce
from itertools import combinations
from operator import or_
from typing import Any, Self

from msgspec import Struct

from assay.core.config import Config
from assay.core.encoding import count_of, digest
from assay.core.errors import CallError, InputError
from assay.evals.results.metrics import Metric
from assay.knowledge.ingest.extraction.findings import ProvenClaim
from assay.knowledge.ingest.extraction.prompt import PROMPT
from assay.knowledge.ingest.routing import RoutedModel
from assay.knowledge.ingest.running import read_afresh
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.sources import Sources
from assay.knowledge.text.passages import PASSAGE_CHARS, split_passages
from assay.qualify.evaluation import KnowledgeEval, measured_gate
from assay.qualify.golden.sources import shipped_sources
from assay.qualify.stability.agreement import CRITERION, Agreement, agreement, same_facts
from assay.runtime.privacy.confinement import UNCONFINED, Confinement
from assay.runtime.privacy.owners import Owners
from assay.runtime.session import Session
from assay.runtime.trials import Measurement, Trial

_LOOK_AHEAD = 20_000  # For front matter and badges, which are in no passage.
_SEEDS = (1, 2)
_WITH_ITSELF, _WITH_ANOTHER, _LOCAL_WITH_COMPILER, _TARGET = 0.7, 0.5, 0.75, 0.8
Reading = dict[str, list[ProvenClaim]]  # By source.


@dataclass(frozen=True)
class ComparedModels:
    models: tuple[str, ...]
    judge: str | None
    roles: frozenset[str | None]  # The models of `local` and `compiler`.
    may_read_private: bool  # If they also prove to be on this machine.

    @classmethod
    def of(cls, config: Config, named: Sequence[str], judge: str | None) -> Self:
        """The models that are named, or else those of the two roles."""
        compiler, local = config.role("compiler"), config.role("local")
        models = tuple(dict.fromkeys(named or filter(None, (compiler, local))))
        if not models:
            raise InputError(
                "No model is named. Pass --model or --models, set `compiler` under [roles] in "
                "assay.toml, or pass --skip-llm."
            )
        if judge and len(models) < 2:
            raise InputError("--judge settles differences between models. Pass --models A,B.")
        # As in an ingest, private text goes to the `local` role or to a model that a flag names.
        return cls(models, judge, frozenset((compiler, local)), bool(named) or models == (local,))

    def pairs(self) -> Iterator[tuple[str, str, bool]]:
        """Each pair, and whether it is the local model with the compiler."""
        for one, other in combinations(self.models, 2):
            yield one, other, {one, other} == self.roles


class SampleText(Struct, frozen=True):
    name: str
    text: str
    confinement: Confinement = UNCONFINED


def captured_texts(base: KnowledgeBase) -> list[SampleText]:
    """The latest version of each source, as private as any project that has captured it."""
    sources, owners = Sources(base), Owners(base.config, base)
    texts: dict[str, SampleText] = {}
    for source in sources.all():
        if text := sources.copy(source, source.digest):
            confinement = owners.of_file(base.config.root / source.name, text)
            texts.setdefault(source.name, SampleText(source.name, text, confinement))
    return list(texts.values())


def shipped_texts() -> list[SampleText]:
    return [SampleText(source.name, source.text) for source in shipped_sources().sources]


def sample_of(texts: Sequence[SampleText], characters: int) -> list[SampleText]:
    """The openings of some of them, in whole passages, until those hold `characters`."""
    sample = []
    for done, whole in enumerate(sorted(texts, key=lambda each: digest(each.name))):
        if characters <= 0:
            break
        share = min(characters, max(PASSAGE_CHARS, characters // (len(texts) - done)))
        taken = end = 0
        for passage in split_passages(whole.text[: share + _LOOK_AHEAD]):
            if taken < share:
                taken, end = taken + len(passage.text), passage.end
        if taken:
            sample.append(SampleText(whole.name, whole.text[:end], whole.confinement))
            characters -= taken
    return sample


class ModelGates:
    def __init__(
        self,
        evaluation: KnowledgeEval,
        base: KnowledgeBase,
        compared: ComparedModels,
        characters: int,
    ) -> None:
        self._once, self._compared = evaluation.once, compared
        captured = captured_texts(base)
        self._own_sample = sample_of(captured, characters)
        public = sample_of(
            [text for text in captured if not text.confinement.local_only], characters
        )
        self._public_sample = public or sample_of(shipped_texts(), characters)
        self._public_origin = "your sources" if public else "the shipped sources"
        self.metrics: list[Metric] = []
        self.warnings: list[str] = []
        self.details: dict[str, Any] = {"sample": {}, "differences": {}}

    def trials(self) -> list[Trial]:
        samples = (*self._own_sample, *self._public_sample)
        basis = PROMPT, [(text.name, text.text) for text in samples]

        def trial(
            name: str,
            model: str,
            expected: str,
            measure: Callable[[Session], Awaitable[Measurement]],
        ) -> Trial:
            judged = (self._compared.judge, CRITERION) if name.startswith("G4-J") else ()
            rests_on = basis, expected, judged
            return Trial(id=name, expected=expected, measure=measure, model=model, basis=rests_on)

        trials = []
        for model in self._compared.models:
            agreeing = f"two extractions that agree at {_WITH_ITSELF}"
            located = "every fresh claim at its exact lines"
            trials.append(trial("G3", model, agreeing, partial(self._with_itself, model)))
            trials.append(trial("G6-fresh", model, located, partial(self._check_locators, model)))
        for one, other, are_the_roles in self._compared.pairs():
            name = f"{'G4-J' if self._compared.judge else 'G4'} with {one}"
            bar = _LOCAL_WITH_COMPILER if are_the_roles else _WITH_ANOTHER
            measure = partial(self._with_another, one, other, bar)
            trials.append(trial(name, other, f"extractions that agree at {bar}", measure))
        return trials

    async def _with_itself(self, model: str, session: Session) -> Measurement:
        found = _agreement(*[await self._reading(session, model, seed) for seed in _SEEDS])
        return self._finding(self._measure("G3", model, found, _WITH_ITSELF), found)

    async def _with_another(
        self, one: str, other: str, bar: float, session: Session
    ) -> Measurement:
        if len({(await session.models.get(m).probe()).identity for m in (one, other)}) == 1:
            self.warnings.append(f"{one} and {other} are the same weights.")
        found = _agreement(*[await self._reading(session, m, _SEEDS[0]) for m in (one, other)])
        pair = f"{one} {other}"
        metric = self._measure("G4", pair, found, bar, _TARGET)
        if metric.reaches_bar or not self._compared.judge:
            return self._finding(metric, found)
        confinement = reduce(or_, [text.confinement for text in await self._sample(session)])
        same = await same_facts(session, self._compared.judge, found, confinement)
        note = f"{count_of(len(same), 'pair')} of claims judged the same fact"
        judged = Metric(name=f"G4J_fuzzy {pair}", value=found.fuzzy(same), bar=bar, note=note)
        self.metrics.append(judged)
        if judged.reaches_bar:
            self.warnings.append(
                f"Wording drift: {one} and {other} agree at {metric.shown} in their words, below "
                f"{bar}, and at {judged.shown} in their facts."
            )
        return self._finding(judged, found)

    def _measure(
        self, gate: str, who: str, found: Agreement, bar: float, target: float | None = None
    ) -> Metric:
        fuzzy = found.fuzzy()
        note = f"of {len(found.forth):,} and {count_of(len(found.back), 'claim')}"
        if target and fuzzy is not None:
            note += f"; {'at' if fuzzy >= target else 'below'} the target of {target}"
        metric = Metric(name=f"{gate}_fuzzy {who}", value=fuzzy, bar=bar, note=note)
        self.metrics += [metric, Metric.share(f"{gate}_exact {who}", *found.exact)]
        self.details["differences"][f"{gate} {who}"] = found.differences
        return metric

    def _finding(self, metric: Metric, found: Agreement) -> Measurement:
        if metric.value is None:
            return Measurement("fail", "Neither extraction has a claim, so nothing agrees.")
        lines = (
            f"{m.overlap:.2f} {m.source}: {m.statement} | {m.nearest or '(nothing like it)'}"
            for m in found.differences
        )
        return measured_gate(metric, "\n".join(lines))

    async def _check_locators(self, model: str, session: Session) -> Measurement:
        readings = [await self._reading(session, model, seed) for seed in _SEEDS]
        claims = [
            (claim, text)
            for text in await self._sample(session)
            for reading in readings
            for claim in reading[text.name]
        ]
        astray = [
            f"{t.name}: {c.statement}" for c, t in claims if not c.locator.holds(c.quote, t.text)
        ]
        metric = Metric.share(f"G6_fresh {model}", len(claims) - len(astray), len(claims), bar=1.0)
        self.metrics.append(metric)
        return measured_gate(metric, "\n".join(astray))

    async def _reading(self, session: Session, model: str, seed: int) -> Reading:
        return await self._once((model, seed), partial(self._read, session, model, seed))

    async def _read(self, session: Session, model: str, seed: int) -> Reading:
        await session.model(model).probe()  # An outage ends this case, and not the whole run.
        sample, reading = await self._sample(session), {}
        with session.observer.progress(f"{model}, seed {seed}", len(sample)) as advance:
            for text in sample:
                routed = await RoutedModel.reach(session, session.model(model), text.confinement)
                reading[text.name] = (await read_afresh(routed, text.name, text.text, seed)).own
                advance(1)
        return reading

    async def _sample(self, session: Session) -> list[SampleText]:
        return await self._once("sample", partial(self._choose_sample, session))

    async def _choose_sample(self, session: Session) -> list[SampleText]:
        """All the models read the same text, so one that is remote keeps private text from all."""
        sample, origin = self._public_sample, self._public_origin
        if any(text.confinement.local_only for text in self._own_sample):
            if await self._may_read_private(session):
                sample, origin = self._own_sample, "your sources"
            else:
                origin += ". Private sources are left out, since not every model may read them"
        self.details["sample"] = sizes = {text.name: len(text.text) for text in sample}
        size = count_of(sum(sizes.values()), "character")
        session.observer.notice(f"Each model reads {size} twice, from {origin}.")
        return sample

    async def _may_read_private(self, session: Session) -> bool:
        for model in filter(None, (*self._compared.models, self._compared.judge)):
            with suppress(CallError):
                if (await session.model(model).probe()).on_this_machine:
                    continue
            return False
        return self._compared.may_read_private


def _agreement(*readings: Reading) -> Agreement:
    one, other = (
        {name: [claim.statement for claim in claims] for name, claims in reading.items()}
        for reading in readings
    )
    return agreement(one, other)
