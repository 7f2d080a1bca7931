"""Passing a reply on while it is written. It is proved at its end, like any other."""

from collections.abc import Awaitable, Callable, Collection


class _Channel:
    """The answer, or the reasoning: what has been passed on, and what waits."""

    def __init__(self) -> None:
        self.passed: list[str] = []
        self._held = ""
        self._has_met_a_mark = False

    def take(self, piece: str, marks: Collection[str]) -> str:
        """What may be passed on now."""
        if self._has_met_a_mark:
            return ""
        text = self._held + piece
        found = [at for mark in marks if (at := text.find(mark)) >= 0]
        self._has_met_a_mark = bool(found)
        starts = range(max(0, len(text) - max(map(len, marks), default=0)), len(text))
        begun = (at for at in starts if any(mark.startswith(text[at:]) for mark in marks))
        end = min(found) if found else next(begun, len(text))
        free, self._held = text[:end], text[end:]
        self.passed += [free] if free else []
        return free

    def rest_of(self, whole: str) -> str:
        if not (passed := "".join(self.passed).lstrip()):
            return whole
        if whole.lstrip().startswith(passed):
            return whole.lstrip()[len(passed) :]
        return "" if self._has_met_a_mark else self._held


class Listener:
    def __init__(self, pass_on: Callable[[str, str], Awaitable[None]]) -> None:
        """`pass_on` is given each piece of the answer and of the reasoning."""
        self._pass_on = pass_on
        self._marks: set[str] = set()
        self._text, self._reasoning = _Channel(), _Channel()

    @property
    def has_begun(self) -> bool:
        """If so, the call cannot be made again."""
        return bool(self._text.passed or self._reasoning.passed)

    @property
    def heard(self) -> tuple[str, str]:
        return "".join(self._text.passed), "".join(self._reasoning.passed)

    def stop_at(self, *marks: str) -> None:
        """All from one of these on waits for the end, when it is rewritten: a key, or a call."""
        self._marks.update(filter(None, marks))

    def restart(self) -> None:
        """Forget what an attempt that failed has left waiting."""
        self._text, self._reasoning = _Channel(), _Channel()

    async def hear(self, text: str, reasoning: str) -> None:
        text = self._text.take(text, self._marks)
        reasoning = self._reasoning.take(reasoning, self._marks)
        if text or reasoning:
            await self._pass_on(text, reasoning)

    def rest_of(self, text: str, reasoning: str) -> tuple[str, str]:
        """What of the finished reply has not been passed on."""
        if self._text.passed and not self._reasoning.passed:
            reasoning = ""  # It stood in the text.
        return self._text.rest_of(text), self._reasoning.rest_of(reasoning)
