"""Sending a prompt of a chosen length, and telling how much of it the server read."""

from itertools import cycle, islice
from typing import Literal, NamedTuple, Self

from assay.core.errors import CallError, Cause
from assay.doctor.probes.subject import Subject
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

    subject: Subject
    tokens_per_word: float | None
    recalls: tuple[Line, ...]  # In a short prompt.

    @classmethod
    async def calibrate(cls, subject: Subject) -> Self:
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
