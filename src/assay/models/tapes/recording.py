"""Recording calls to a tape, and answering them from one."""

import difflib
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import structs

from assay.core.encoding import digest, shorten, to_json_text
from assay.core.errors import UNANSWERED, CallError, Cause
from assay.core.files.writing import real_path, refuse_overwrite
from assay.ledger.records import Usage
from assay.models.model import Model, WrappedModel, with_defaults
from assay.models.records import Fault, ModelInfo, Reply, Request, received
from assay.models.redaction import fit_to_keep
from assay.models.tapes.files import (
    Entry,
    Header,
    Label,
    Tape,
    TapeMode,
    golden_path,
    read_tape,
    write_tape,
)

Call = Callable[[], Awaitable[Reply | Fault]]

_CANDIDATES_COMPARED = 200
_LIKE_A_TAPE = "<<<<<<<|.*assay_tape"  # Its reader tells better what is wrong with a damaged one.


class Recorder:
    replays = False

    def __init__(self, path: Path) -> None:
        self.path = path
        refuse_overwrite(path, "It is no tape. Name another, or move it away.", own=_LIKE_A_TAPE)
        self._earlier = read_tape(path) if real_path(path).exists() else None
        self._models: dict[str, ModelInfo] = {}
        self._entries: list[Entry] = []
        self._seen: Counter[str] = Counter()

    async def identify(self, model: Model) -> ModelInfo:
        info = self._models[model.spec.reference] = await model.probe()
        return info

    async def answer(
        self, taping: "Taping", asked: str, request: object, mark: str, call: Call, code: str
    ) -> Reply | Fault:
        result = await call()
        reply = received(result)
        usage = Usage(
            seconds=round(reply.usage.answering_seconds, 2),
            attempts=reply.usage.attempts,
            prompt_tokens=reply.usage.prompt_tokens,
            output_tokens=reply.usage.output_tokens,
        )
        self._seen[mark] += 1
        entry = Entry(
            sample=taping.label,
            asked=asked,
            request=request,
            reply=structs.replace(reply, usage=usage, sent="", to_send_back=None),
            fingerprint=mark,
            code=code,
            occurrence=self._seen[mark],
            inner=taping.inner,
        )
        if isinstance(result, Fault):
            entry.cause, entry.detail = result.cause, result.detail
        self._entries.append(entry)
        return result

    @property
    def met_an_outage(self) -> bool:
        """A bad key or a busy server may be recorded, but never in place of a tape that passed."""
        has_passed = self._earlier is not None and self._earlier.header.passed
        causes = UNANSWERED if has_passed else (Cause.UNREACHABLE,)
        # Of a request that a program made again, the last try counts.
        last = {(e.sample, e.fingerprint, e.inner or e.occurrence): e for e in self._entries}
        return any(entry.cause in causes for entry in last.values())

    def save(self, run: str, *, passed: bool, keep: Callable[[Label], bool]) -> bool:
        """Write the tape, with those earlier samples that `keep` wants and this run lacks."""
        if not self._entries:
            return False
        header = Header(
            run=run,
            recorded=datetime.now(UTC).replace(microsecond=0),
            passed=passed,
            models=self._models,
        )
        fresh = {structs.replace(entry.sample, repeat=0) for entry in self._entries}
        kept = [
            entry
            for entry in (self._earlier.entries if self._earlier else ())
            if keep(entry.sample) and structs.replace(entry.sample, repeat=0) not in fresh
        ]
        if kept and self._earlier:
            # The header must not vouch for more than its oldest and worst part.
            header.passed &= self._earlier.header.passed
            header.recorded = self._earlier.header.recorded
            header.models = self._models | {
                reference: info
                for reference, info in self._earlier.header.models.items()
                if any(entry.asked == reference for entry in kept)
            }
        for entry in kept:
            self._seen[entry.fingerprint] += 1
            entry.occurrence = self._seen[entry.fingerprint]
        write_tape(self.path, Tape(header, kept + self._entries))
        return True


class Player:
    """Plays the golden tape if there is one, else the recording. It never calls a model."""

    replays = True

    def __init__(self, recording: Path) -> None:
        self._recording = recording
        self.path = golden_path(recording) if golden_path(recording).exists() else recording
        self._tape = read_tape(self.path) if self.path.exists() else None
        entries = self._tape.entries if self._tape else []
        self._entries = {(entry.fingerprint, entry.occurrence): entry for entry in entries}
        self._seen: Counter[object] = Counter()
        self._inner: dict[str, dict[Label, list[Entry]]] = {}
        self._most_repeats = max((entry.sample.repeat for entry in entries), default=0)
        for entry in entries:
            if entry.inner:
                by_sample = self._inner.setdefault(entry.fingerprint, {})
                by_sample.setdefault(entry.sample, []).append(entry)
        # The models that programs were observed on, and whether a target's own answers are there.
        self.observed_models = tuple(dict.fromkeys(e.sample.model for e in entries if e.inner))
        self.has_targets_answers = any(entry.asked == "target" for entry in entries)

    async def identify(self, model: Model) -> ModelInfo:
        tape = self._require_tape()
        if model.spec.reference not in tape.header.models:
            recorded = ", ".join(tape.header.models) or "no model"
            detail = f"{self.path} has no calls to {model.spec.reference}. It has {recorded}."
            raise CallError(Cause.TAPE_MISMATCH, detail)
        return tape.header.models[model.spec.reference]

    async def answer(
        self, taping: "Taping", asked: str, request: object, mark: str, call: Call, code: str
    ) -> Reply | Fault:
        sent, label = to_json_text(request), taping.label
        entry = self._next_inner(label, mark) if taping.inner else self._next(mark)
        if entry is None:
            try:
                detail = self._explain_mismatch(self._require_tape(), label, request)
                raise CallError(Cause.TAPE_MISMATCH, detail)
            except CallError as error:
                return Fault(error.cause, error.detail, Reply(usage=Usage(), sent=sent))
        if code and entry.code and code != entry.code:
            detail = f"The target's code has changed since {self.path} was recorded."
            return Fault(Cause.TAPE_MISMATCH, detail, Reply(usage=Usage(), sent=sent))
        reply = structs.replace(entry.reply, sent=sent)
        return Fault(entry.cause, entry.detail, reply) if entry.cause else reply

    def _next(self, mark: str) -> Entry | None:
        self._seen[mark] += 1
        return self._entries.get((mark, self._seen[mark]))

    def _next_inner(self, label: Label, mark: str) -> Entry | None:
        """The sample's own, in whatever order the samples run.

        Else another's: what a process does once, as it starts, falls to whichever sample is first.
        """
        by_sample = self._inner.get(mark)
        if not by_sample or label.repeat > self._most_repeats:
            return None
        entries = by_sample.get(label) or next(iter(by_sample.values()))
        self._seen[label, mark] += 1
        number = self._seen[label, mark]
        return entries[number - 1] if number <= len(entries) else None

    def _require_tape(self) -> Tape:
        if self._tape is None:
            raise CallError(Cause.TAPE_MISSING, f"There is no tape {self.path}.")
        return self._tape

    def _explain_mismatch(self, tape: Tape, label: Label, request: object) -> str:
        wanted = _lines(request)
        same_sample = [entry for entry in tape.entries if entry.sample == label]
        same_case = same_sample or [e for e in tape.entries if e.sample.case == label.case]
        candidates = [_lines(e.request) for e in (same_case or tape.entries)[:_CANDIDATES_COMPARED]]
        nearest = max(candidates, key=lambda lines: len(set(lines) & set(wanted)), default=[])
        changes = [
            f"{'recorded' if line[0] == '-' else 'asked now'}: {shorten(line[1:], 160)}"
            for line in list(difflib.unified_diff(nearest, wanted, n=0))[2:]
            if line[0] != "@"
        ]
        detail = f"{self.path} has no recording of this request. "
        detail += (
            f"The nearest one differs. What was {'; '.join(changes[:8])}"
            if changes
            else "It was asked fewer times."
        )
        if self.path != self._recording:
            detail += " A new recording is replayed only after `assay tape promote`."
        return detail


def _lines(value: object, path: str = "") -> list[str]:
    """A line for each line of text in a request, with where it stands."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return [line for key, item in items for line in _lines(item, f"{path}.{key}")]
    return [f"{path[1:]} = {line}" for line in str(value).split("\n")]


OpenTape = Recorder | Player


def open_tape(path: Path, mode: TapeMode) -> OpenTape:
    return Recorder(path) if mode == "record" else Player(path)


@dataclass(frozen=True, slots=True)
class Taping:
    """The calls of one sample, or one command, on a tape."""

    tape: OpenTape
    label: Label = field(default_factory=Label)
    inner: bool = False  # The calls are a program's.

    @property
    def replays(self) -> bool:
        return self.tape.replays

    def around(self, model: Model) -> Model:
        return _TapedModel(model, self)

    async def answer(
        self, asked: str, request: Request, call: Call, about: object = None, code: str = ""
    ) -> Reply | Fault:
        """`about` describes a target, which is as much part of the question as the prompt."""
        if request.local_only and not request.may_be_taped:
            if self.replays:
                detail = "This text must stay on this machine, so no tape holds it."
                return Fault(Cause.TAPE_MISMATCH, detail)
            return await call()
        if request.settings.schema_options:  # Tapes of format 1 match a request without them.
            settings = structs.replace(request.settings, schema_options=None)
            request = structs.replace(request, settings=settings)
        described = {"asked": about or asked, **request.essentials()}
        readable = msgspec.json.decode(fit_to_keep(to_json_text(described), request))
        return await self.tape.answer(self, asked, readable, digest(readable), call, code)


class _TapedModel(WrappedModel):
    def __init__(self, model: Model, taping: Taping) -> None:
        super().__init__(model)
        self._taping = taping

    async def probe(self) -> ModelInfo:
        return await self._taping.tape.identify(self._model)

    async def ask(self, request: Request) -> Reply | Fault:
        async def call() -> Reply | Fault:
            try:
                await self.probe()
            except CallError as error:
                return Fault(error.cause, error.detail)
            return await self._model.ask(request)

        whole = with_defaults(request, self.spec)
        return await self._taping.answer(self.spec.reference, whole, call)
