"""Answering a running application, and storing each of its calls as a case of one sample."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import structs

from assay.core.config import load_config
from assay.core.encoding import digest, to_json_text
from assay.core.errors import CallError, Cause, InputError, LedgerError
from assay.core.fingerprints import fingerprint
from assay.evals.formats.skills import load_skill
from assay.evals.running.sampling import blank_sample, store_reply
from assay.ledger.records import CaseRecord, SampleRecord, SuiteRules, Usage
from assay.ledger.runs import SERVE
from assay.ledger.tables import RUNS
from assay.ledger.writer import Writer
from assay.models.listener import Listener
from assay.models.model import Model
from assay.models.records import Fault, Reply, Request, received
from assay.models.redaction import fit_to_keep
from assay.runtime.endpoint.calls import ChatCall
from assay.runtime.endpoint.evidence import ASKED
from assay.runtime.endpoint.openai import body_of
from assay.runtime.endpoint.relay import Relay, with_models
from assay.runtime.privacy.register import Register
from assay.runtime.session import Session, model_record
from assay.runtime.tally import CaseTally
from assay.skills.asking import NoVerifiedAnswer, SkillAnswerer

SKILL_PREFIX = "skill:"

_LISTS = ("v1/models", "api/tags")
_SECONDS_OF_A_REGISTER = 10  # Pages become private while a server runs.


class Traffic:
    def __init__(
        self, session: Session, model: Model | None, skills: dict[str, Path], *, is_local: bool
    ) -> None:
        """`is_local` is whether every client is on this machine."""
        self._session, self._model, self._skills = session, model, skills
        self._is_local = is_local
        self._relay = Relay(session, model) if model else None
        self._writer = Writer(session.ledger)
        self._rules = SuiteRules(name=SERVE, path="")
        self._calls = 0
        self._failure: LedgerError | None = None
        self._register_read = time.monotonic()
        session.record.suites = [self._rules]
        session.ledger.save(RUNS, session.record)

    async def chat(self, call: ChatCall, listener: Listener | None) -> Reply | Fault:
        if self._failure:  # Calls still arrive while the server stops, and no answer could be kept.
            raise self._failure
        name = call.model.removeprefix(SKILL_PREFIX)
        skill = name if name in self._skills or name != call.model else None
        case, sample = self._begin(call.request, skill)
        try:
            self._keep_register_fresh()
            if skill is not None:
                result = await self._ask_skill(skill, call.request, case, sample)
            else:
                result = await self._ask_model(call, listener)
        except InputError as error:  # A file that it reads may be half edited.
            result = Fault(Cause.UNSUPPORTED, str(error))
        except asyncio.CancelledError:
            text, reasoning = listener.heard if listener else ("", "")
            usage = Usage(seconds=time.time() - sample.at, attempts=1)
            detail = "The client hung up, or the server was stopped, before the reply was whole."
            so_far = Reply(text=text, reasoning=reasoning, usage=usage)
            self._store(case, sample, Fault(Cause.CANCELLED, detail, so_far))
            raise
        self._store(case, sample, result)
        return result

    async def _ask_model(self, call: ChatCall, listener: Listener | None) -> Reply | Fault:
        if not self._model:
            return self._no_model()
        request = structs.replace(call.request_for(self._model.spec), listener=listener)
        result = await self._model.ask(self._session.private.marked(request))
        if isinstance(result, Fault) and listener and not result.partial.text:
            result.partial.text = listener.heard[0]
        if received(result).usage.attempts:
            with suppress(CallError):
                await self.identify()
        return result

    async def identify(self) -> None:
        """Raises CallError."""
        models = self._session.record.models
        if self._model and self._model.spec.reference not in models:
            models[self._model.spec.reference] = model_record(await self._model.probe())

    async def _ask_skill(
        self, name: str, request: Request, case: CaseRecord, sample: SampleRecord
    ) -> Reply | Fault:
        if name not in self._skills:
            return Fault(Cause.MODEL_MISSING, f"There is no skill {name[:80]!r}. {self._offer()}")
        last, started = request.messages[-1], time.perf_counter()
        if last.role != "user" or last.images or request.tools:
            return Fault(Cause.UNSUPPORTED, "A skill takes the text of a last message by the user.")
        session = self._session.for_sample((SERVE, case.id, None, name), sample)
        result: Reply | Fault
        try:
            skill = load_skill(self._skills[name], session.config.root)
            has_own = skill.general.models or skill.general.target
            model = None if has_own or not self._model else self._model.spec.reference
            answerer = SkillAnswerer(session.reading([last.content]), model)
            job = answerer.job(skill, last.content)
            case.model = job.model
            if job.request.local_only and not self._is_local:
                raise InputError("This skill holds private text, which must stay on this machine.")
            answer = await answerer.serve(skill, last.content)
            answer = answer or await answerer.ask(skill, last.content)
            result = Reply(text=answer.text, finish="stop", usage=session.spent)
        except NoVerifiedAnswer as error:
            cause = error.cause or Cause.INVALID_DECISION
            result = Fault(cause, str(error), Reply(usage=session.spent))
        received(result).usage.seconds = time.perf_counter() - started
        return result

    async def relay(self, path: str, body: dict[str, Any]) -> Reply | Fault:
        relay = self._relay
        try:
            self._keep_register_fresh()
            result = await relay.answer(path, body, relay.request_of(path, body)) if relay else None
        except InputError as error:
            return Fault(Cause.UNSUPPORTED, str(error))
        if path not in _LISTS or not self._skills:
            return result or self._no_model()
        listed = msgspec.json.decode(result.text) if isinstance(result, Reply) else {}
        text = to_json_text(with_models(path, listed, list(self._skills)))
        return Reply(text=text, usage=Usage())

    def refused(self, fault: Fault) -> None:
        self._store(*self._begin(None, None), fault)

    def _no_model(self) -> Fault:
        return Fault(Cause.MODEL_MISSING, f"This server was started with no model. {self._offer()}")

    def _offer(self) -> str:
        return f"Its skills are: {', '.join(self._skills) or 'none'}."

    def _keep_register_fresh(self) -> None:
        if time.monotonic() - self._register_read > _SECONDS_OF_A_REGISTER:
            self._session.private = Register(load_config(self._session.config.root))
            self._register_read = time.monotonic()

    def _begin(self, request: Request | None, skill: str | None) -> tuple[CaseRecord, SampleRecord]:
        self._calls += 1
        run, seed = self._session.journal.run, request and request.settings.seed
        sample = blank_sample(run, self._calls, 1, (seed or 0) % 2**63)
        if request:
            sample.request = fit_to_keep(to_json_text(body_of(request)), request)
            is_whole = skill is None and not any(message.images for message in request.messages)
            sample.evidence = {ASKED: msgspec.Raw(sample.request)} if is_whole else None
        case = CaseRecord(
            run=run,
            position=self._calls,
            suite=SERVE,
            id=str(self._calls),
            prompt=skill and skill[:80],
            model=self._model.spec.reference if self._model and skill is None else None,
            tier="stable",
            tags=(),
            request_digest=digest(sample.request),
            fingerprint="",
            grading_digest="",
            repeats=1,
            needed=1,
        )
        return case, sample

    def _store(self, case: CaseRecord, sample: SampleRecord, result: Reply | Fault) -> None:
        """Before the reply ends, so that a client never has one that the ledger lacks."""
        reply, record = received(result), self._session.record
        sample.outcome = "pass"
        if isinstance(result, Fault):
            sample.outcome = "skip" if result.cause is Cause.CANCELLED else "error"
            sample.cause, sample.detail = result.cause, result.detail
        reply.sent = reply.sent or sample.request
        store_reply(sample, reply)
        model = record.models.get(case.model or "")
        case.fingerprint = fingerprint(model.identity if model else "", case.request_digest)
        CaseTally(case).count(sample)
        self._rules.planned += 1
        record.counts[sample.outcome] = record.counts.get(sample.outcome, 0) + 1
        self._writer.add(case, sample)
        try:
            with self._session.ledger.transaction():
                self._writer.flush()
                self._session.ledger.save(RUNS, record)
        except LedgerError as error:
            self._failure = error
            raise
        if sample.outcome == "error":
            self._session.observer.notice(f"Call {case.id}: {sample.cause}: {sample.detail}")

    async def close(self) -> None:
        if self._relay:
            await self._relay.close()
