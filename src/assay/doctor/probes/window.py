"""The live window, and how much the server reads of a prompt that does not fit in it."""

from itertools import cycle, islice
from typing import Literal, NamedTuple, Self

from assay.core.errors import CallError, Cause
from assay.doctor.probes.base import Diagnostic, ProbedModel, Status
from assay.models.proof.silent_cuts import SilentCut, padded
from assay.models.records import Message, Reply, Request

# Each is one token in any vocabulary, so that a number of words is nearly a number of tokens.
_WORDS = ("the", "cat", "sat", "and", "the", "dog", "ran", "far", "for", "her", "red", "hat")
_QUESTION = "What is the code word? Reply with that word alone."
_CALIBRATION_WORDS = 60
_WHOLE_SHARE = 0.9
_PATIENCE_SECONDS = 60

Shape = Literal["message", "history"]
Line = Literal["first", "last"]  # Where the code word is. A server may cut at either end.
_CODES: dict[Line, str] = {"first": "walnut", "last": "lantern"}

# For a server that does not tell its window. One that refuses does so at once, but one that reads
# may take long, so each step is taken only if the one before it was quick.
_STEPS = (600, 2_500, 10_000, 40_000)
_THOROUGH_STEP = 160_000
_QUICK_SECONDS = 10
_HALVINGS = 5
_OLLAMA_WIDENING = "`PARAMETER num_ctx` in its Modelfile, or OLLAMA_CONTEXT_LENGTH for the server"
_FIXES = {
    "ollama": "Upgrade Ollama: this one ignores `truncate: false`. `context` widens the window.",
    "ollama-v1": (
        "Use ollama:{name}, whose API can refuse such a prompt. For your own application, widen "
        f"the window with {_OLLAMA_WIDENING}."
    ),
    "llama-server": "Upgrade llama-server, and start it with --no-context-shift and a larger -c.",
    "lm-studio": 'Set Context Overflow to "Stop at Limit", and raise Context Length.',
}
_USUAL_FIX = "Turn off truncation in the server or the proxy before it, and widen its window."


class PromptReading(NamedTuple):
    # lost: only the model's memory says so. accepted: nothing tells how much was read.
    outcome: Literal["whole", "cut", "lost", "refused", "accepted", "slow"]
    read: int | None = None  # Tokens, by the server's count.
    seconds: float = 0.0
    forgot: Line | None = None  # The model knew this line of a short prompt, but not of this one.


def _messages(words: int, shape: Shape, line: Line = "first") -> tuple[Message, ...]:
    filler, code = " ".join(islice(cycle(_WORDS), words)), f"The code word is {_CODES[line]}."
    if line == "first":
        text = f"{code} Ignore the words that follow.\n{filler}"
    else:
        text = f"{filler}\n{code}"
    if shape == "message":
        return (Message("user", f"{text}\n{_QUESTION}"),)
    return Message("user", text), Message("assistant", "Noted."), Message("user", _QUESTION)


class PromptMeter(NamedTuple):
    """Measures by the server's counts if they grow with the prompt, else by the model's recall."""

    subject: ProbedModel
    tokens_per_word: float | None
    recalls: tuple[Line, ...]  # In a short prompt.

    @classmethod
    async def calibrate(cls, subject: ProbedModel) -> Self:
        counts = []
        for words in (0, _CALIBRATION_WORDS):
            reply = await subject.reply_to(subject.request(_messages(words, "message")))
            counts.append(reply.usage.prompt_tokens or 0)
        rate = (counts[1] - counts[0]) / _CALIBRATION_WORDS
        trial = cls(subject, rate if counts[0] and rate > 0.5 else None, recalls=tuple(_CODES))
        recalled = [line for line in _CODES if await trial._knows(line, _CALIBRATION_WORDS)]
        return trial._replace(recalls=tuple(recalled))

    def request(self, tokens: int, shape: Shape = "message", line: Line = "first") -> Request:
        subject = self.subject
        patient = subject.thorough or subject.spec.settings.timeout
        return subject.request(
            _messages(round(tokens / (self.tokens_per_word or 1)), shape, line),
            max_tokens=48 if self.recalls else 1,
            timeout=None if patient else _PATIENCE_SECONDS,
        )

    async def read(self, tokens: int, shape: Shape = "message") -> PromptReading:
        try:
            reply = await self.subject.reply_to(self.request(tokens, shape))
            read, seconds = reply.usage.prompt_tokens, reply.usage.seconds
            if self.tokens_per_word and read and read < tokens * _WHOLE_SHARE:
                return PromptReading("cut", read, seconds)
            forgot = await self._forgotten(reply, tokens, shape)
        except CallError as error:
            # Not every server's words for an overflow are known, but any refusal is aloud.
            if error.cause in (Cause.CONTEXT_OVERFLOW, Cause.UNSUPPORTED):
                return PromptReading("refused")
            if error.cause is Cause.TIMEOUT:
                return PromptReading("slow")
            raise
        if self.tokens_per_word and read:  # A weak model's memory does not overrule the count.
            return PromptReading("whole", read, seconds, forgot)
        if self.recalls:
            return PromptReading("lost" if forgot else "whole", None, seconds, forgot)
        return PromptReading("accepted", None, seconds)

    async def _forgotten(self, reply: Reply, tokens: int, shape: Shape) -> Line | None:
        """Each code word has a prompt of its own, as a weak model would name just one of two."""
        if "first" in self.recalls and not _has_code(reply, "first"):
            return "first"
        if "last" in self.recalls and shape == "message" and not await self._knows("last", tokens):
            return "last"
        return None

    async def _knows(self, line: Line, tokens: int) -> bool:
        return _has_code(await self.subject.reply_to(self.request(tokens, line=line)), line)


def _has_code(reply: Reply, line: Line) -> bool:
    return _CODES[line] in f"{reply.reasoning} {reply.text}".lower()


class Overflow(NamedTuple):
    finding: Diagnostic
    cut: SilentCut | None = None
    refuses: bool = False
    reads: int = 0  # A prompt of this many tokens was read whole.

    def disproves(self, earlier: SilentCut) -> bool:
        # An earlier cut may have kept only half the window.
        return self.refuses or self.reads > 2 * earlier.kept


def live_window(subject: ProbedModel) -> Diagnostic:
    window, trained = subject.serving.window, subject.serving.trained_window
    if window is None:
        return Diagnostic("window", "unknown", "The server does not tell its window.")
    of_trained = f" The model was trained on {trained:,}." if trained else ""
    detail = f"{window:,} tokens.{of_trained}"
    asked = subject.spec.settings.context
    if asked and asked > window:
        detail = f"`context` asks for {asked:,} tokens, but the server gives {detail}"
        return Diagnostic("window", "problem", detail, f"Set `context` to {window} or less.")
    if trained and window > trained:
        fix = f"Give the server a window of {trained} or less, unless its RoPE scaling is set."
        return Diagnostic("window", "warning", f"{detail} Answers may decay past that.", fix)
    return Diagnostic("window", "ok", detail)


async def overflow(subject: ProbedModel) -> Overflow:
    try:
        probe = await PromptMeter.calibrate(subject)
    except CallError as error:
        if error.cause is not Cause.CONTEXT_OVERFLOW:
            raise
        return _refused(None)
    if window := subject.serving.window:
        return await _past_known_window(probe, window)
    return await _try_longer_prompts(probe)


async def _past_known_window(probe: PromptMeter, window: int) -> Overflow:
    size = window * 5 // 4 + 64
    history = await probe.read(size, "history")
    # Ollama drops a whole message without reading it, which spares a slow machine the long read.
    if history.outcome == "cut" and probe.subject.info.server == "ollama-v1":
        return _cut(probe, size, history, SilentCut(window))
    message = history if history.outcome == "slow" else await probe.read(size)
    if message.outcome == "cut":
        return await _counted_cut(probe, size, message)
    if history.outcome == "cut":
        return _cut(probe, size, history, SilentCut(window))
    if {message.outcome, history.outcome} & {"lost", "accepted"}:
        return _cut(probe, size, message, SilentCut(window, shows_in_counts=False))
    if message.outcome == "slow":
        return _stopped("unknown", "It did not refuse an over-long prompt within a minute.")
    if message.outcome == "refused":
        return _refused(size)
    detail = f"{_how_much_is_read(probe, size, message)} That is past the window that it tells."
    fix = f"Keep prompts under {window:,} tokens: this server will not stop a longer one."
    return Overflow(
        Diagnostic("overflow", "warning", detail, fix), reads=0 if message.forgot else size
    )


async def _try_longer_prompts(probe: PromptMeter) -> Overflow:
    thorough = probe.subject.thorough
    reached, longest = 0, PromptReading("slow")
    for size in (*_STEPS, _THOROUGH_STEP) if thorough else _STEPS:
        reading = await probe.read(size)
        if reading.outcome == "cut":
            return await _counted_cut(probe, size, reading)
        if reading.outcome == "lost":
            kept = await _longest_recalled(probe, reached, size)
            return _cut(probe, size, reading, SilentCut(kept, shows_in_counts=False))
        if reading.outcome in ("refused", "slow"):
            break
        reached, longest = size, reading
        if reading.seconds > _QUICK_SECONDS and not thorough:
            break
    if (
        reading.outcome != "slow"
        and (history := await probe.read(size, "history")).outcome == "cut"
    ):
        return _cut(probe, size, history, SilentCut(reached or _STEPS[0]))
    if reading.outcome == "refused":
        return _refused(size)
    if not (probe.tokens_per_word or probe.recalls):
        detail = "The server counts no tokens and the model recalls nothing, so a cut cannot show."
        return Overflow(Diagnostic("overflow", "unknown", detail))
    if not reached:
        return _stopped("unknown", "Longer prompts would take long.")
    seen = _how_much_is_read(probe, reached, longest)
    if longest.forgot:
        return Overflow(Diagnostic("overflow", "unknown", seen))
    if reached >= _STEPS[-1]:
        return _stopped("ok", f"{seen} Longer prompts were not tried.", reached)
    return _stopped("unknown", f"{seen} Longer prompts would take long.", reached)


def _how_much_is_read(probe: PromptMeter, size: int, reading: PromptReading) -> str:
    if reading.forgot:
        return (
            f"The server counts all of a prompt of {size:,} tokens, but the model no longer knew "
            f"its {reading.forgot} line: the model is forgetful, or the server cuts after counting."
        )
    grounds = ["the server's own count"] if reading.read else []
    if probe.recalls:
        grounds.append(f"the model's recall of its {' and '.join(probe.recalls)} line")
    return f"A prompt of {size:,} tokens is read whole, by {' and '.join(grounds)}."


async def _longest_recalled(probe: PromptMeter, recalled: int, lost: int) -> int:
    for _ in range(_HALVINGS):
        size = (recalled + lost) // 2
        if (await probe.read(size)).outcome == "whole":
            recalled = size
        else:
            lost = size
    return recalled or lost


async def _counted_cut(probe: PromptMeter, size: int, reading: PromptReading) -> Overflow:
    """Try the guard itself on this cut: some ways of cutting slip past its counting."""
    kept = reading.read or 0
    longer = await probe.subject.reply_to(padded(probe.request(size)))
    stays_put = (longer.usage.prompt_tokens or 0) <= kept
    return _cut(probe, size, reading, SilentCut(kept, shows_in_counts=stays_put))


def _cut(probe: PromptMeter, size: int, reading: PromptReading, cut: SilentCut) -> Overflow:
    if reading.outcome == "cut":
        seen = f"read only {reading.read:,}"
    elif reading.outcome == "lost":
        seen = f"the model no longer knew its {reading.forgot} line"
    else:
        seen = "that is more than its window"
    detail = (
        f"Over-long prompts are cut silently: the server answered one of {size:,} tokens, and "
        f"{seen}."
    )
    subject = probe.subject
    fix = _FIXES.get(subject.info.server, _USUAL_FIX).format(name=subject.spec.name)
    return Overflow(Diagnostic("overflow", "problem", detail, fix), cut)


def _refused(size: int | None) -> Overflow:
    detail = f"An over-long prompt{f' ({size:,} tokens)' if size else ''} is refused."
    return Overflow(Diagnostic("overflow", "ok", detail), refuses=True)


def _stopped(status: Status, detail: str, reads: int = 0) -> Overflow:
    fix = "`assay doctor --thorough` tries longer ones, and waits." if status != "ok" else None
    return Overflow(Diagnostic("overflow", status, detail, fix), reads=reads)
