"""Sending a prompt of a chosen length, and telling how much of it the server read."""

from itertools import cycle, islice
from typing import Literal, NamedTuple, Self

from assay.errors import CallError, Cause
from assay.models.probes.subject import Subject
from assay.models.records import Message, Reply, Request

# Each is one token in any vocabulary, so that a number of words is nearly a number of tokens.
_WORDS = ("the", "cat", "sat", "and", "the", "dog", "ran", "far", "for", "her", "red", "hat")
_CODE = "walnut"
_OPENING = f"The code word is {_CODE}. Ignore the words that follow."
_QUESTION = "What is the code word? Reply with that word alone."
_CALIBRATION_WORDS = 60
_WHOLE_SHARE = 0.9
_PATIENCE_SECONDS = 60

Shape = Literal["message", "history"]


class Reading(NamedTuple):
    # lost: only the model's memory says so. accepted: nothing tells how much was read.
    outcome: Literal["whole", "cut", "lost", "refused", "accepted", "slow"]
    read: int | None = None  # Tokens, by the server's count.
    seconds: float = 0.0


def _messages(words: int, shape: Shape) -> tuple[Message, ...]:
    text = f"{_OPENING}\n{' '.join(islice(cycle(_WORDS), words))}"
    if shape == "message":
        return (Message("user", f"{text}\n{_QUESTION}"),)
    return Message("user", text), Message("assistant", "Noted."), Message("user", _QUESTION)


class Gauge(NamedTuple):
    """Measures by the server's counts if they grow with the prompt, else by the model's recall."""

    subject: Subject
    tokens_per_word: float | None
    recalls: bool

    @classmethod
    async def calibrate(cls, subject: Subject) -> Self:
        counts = []
        for words in (0, _CALIBRATION_WORDS):
            reply = await subject.reply_to(subject.request(_messages(words, "message")))
            counts.append(reply.usage.prompt_tokens or 0)
        rate = (counts[1] - counts[0]) / _CALIBRATION_WORDS
        if counts[0] and rate > 0.5:
            return cls(subject, rate, recalls=False)
        trial = cls(subject, None, recalls=True)
        reply = await subject.reply_to(trial.request(_CALIBRATION_WORDS))
        return cls(subject, None, recalls=_has_code(reply))

    def request(self, tokens: int, shape: Shape = "message") -> Request:
        subject = self.subject
        patient = subject.thorough or subject.spec.settings.timeout
        return subject.request(
            _messages(round(tokens / (self.tokens_per_word or 1)), shape),
            max_tokens=48 if self.recalls else 1,
            timeout=None if patient else _PATIENCE_SECONDS,
        )

    async def read(self, tokens: int, shape: Shape = "message") -> Reading:
        try:
            reply = await self.subject.reply_to(self.request(tokens, shape))
        except CallError as error:
            # Not every server's words for an overflow are known, but any refusal is aloud.
            if error.cause in (Cause.CONTEXT_OVERFLOW, Cause.UNSUPPORTED):
                return Reading("refused")
            if error.cause is Cause.TIMEOUT:
                return Reading("slow")
            raise
        read, seconds = reply.usage.prompt_tokens, reply.usage.seconds
        if self.tokens_per_word and read:
            return Reading("whole" if read >= tokens * _WHOLE_SHARE else "cut", read, seconds)
        if self.recalls:
            return Reading("whole" if _has_code(reply) else "lost", None, seconds)
        return Reading("accepted", None, seconds)


def _has_code(reply: Reply) -> bool:
    return _CODE in f"{reply.reasoning} {reply.text}".lower()
