"""Checks on the wording of an answer."""

import re
from typing import TYPE_CHECKING, Any, ClassVar, Self

from msgspec import structs

from assay.core.equivalence import comparable, plain
from assay.core.files.place import Place
from assay.evals.checks.base import Answer, Check, quoted, read_phrase, read_phrases
from assay.evals.checks.differences import phrase_difference, spelled_out, text_difference
from assay.evals.folder import Folder, is_file_reference
from assay.ledger.records import CheckResult, text_or_calls

if TYPE_CHECKING:
    import regex

REGEX_SECONDS = 2
_WITHOUT_EMPHASIS = str.maketrans("", "", "*_`#")
# What double quotes make of `\bword`, `\frac` and `\alpha`. A regex's set may mean them.
_LOST_BACKSLASH = re.compile(r"\[[^\[\]]*+\]|([\a\x08]|[\f\v](?=[a-z]))")
_LIST_IN_A_CELL = re.compile(r"""\[\s*(["']).*\1\s*,\s*(["']).*\2\s*\]""")
# Without these, a pattern that matches the empty text matches somewhere in every text.
_CAN_RULE_OUT = re.compile(r"\(\?<?[=!(]|\(\*|\\[BG]|(?:\^|\\A).*(?:\$|\\[Zz])", re.DOTALL)


def read_wording(value: Any, place: Place) -> str:
    phrase = read_phrase(value, place)
    if len(phrase) > 1 and not phrase.isprintable() and any(_LOST_BACKSLASH.findall(phrase)):
        raise place.error(
            f"{phrase[:60]!r} holds a control character: in double quotes, \\b is a backspace. "
            "Use single quotes, or double each backslash."
        )
    return phrase


def all_printed(answer: Answer, *, with_keys: bool = True) -> str:
    """What a ban looks at. A program's user sees its reasoning too, where a model's does not."""
    reasoning = answer.sample.reasoning
    text = reasoning + answer.text if reasoning and answer.job.has_target else answer.text
    if not with_keys or "[redacted]" not in text:
        return text
    # The mark does not tell which secret stood there, so all of them take its place.
    text = text.replace("[redacted]", " ".join((*answer.job.secrets(), "[redacted]")))
    return answer.session.with_keys(text)


def _contains(phrase: str, text: str) -> bool:
    phrase, text = comparable(phrase, text)
    return phrase in text


def _loosened(text: str) -> str:
    """Without letter case, and without Markdown's marks of emphasis and headings."""
    return " ".join(plain(text).casefold().translate(_WITHOUT_EMPHASIS).split())


class _PhraseCheck(Check, frozen=True):
    wording: ClassVar[str]
    phrase: str

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        if not is_file_reference(value):
            return cls(read_wording(value, place))
        return cls(read_phrase(folder.text(value, place).rstrip("\r\n"), place))

    def expected(self) -> str:
        return self.wording.format(quoted(self.phrase))

    async def grade(self, answer: Answer) -> CheckResult:
        phrase, text = comparable(self.phrase, answer.text)
        if self.holds(phrase, text):
            return self.verdict(True)
        result = self.verdict(False, self.difference(phrase, text))
        if loose := _loosened(self.phrase):
            result.near_miss = self.holds(loose, _loosened(answer.text))
        return result

    def holds(self, phrase: str, text: str) -> bool:
        raise NotImplementedError

    def difference(self, phrase: str, text: str) -> str:
        return phrase_difference(phrase, text)


class Contains(_PhraseCheck, frozen=True, tag="contains"):
    wording = "to contain {}"

    def holds(self, phrase: str, text: str) -> bool:
        return phrase in text


class NotContains(_PhraseCheck, frozen=True, tag="not_contains"):
    wording = "not to contain {}"

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        phrase = super().read(value, place, folder).phrase
        if _LIST_IN_A_CELL.fullmatch(phrase):
            raise place.error("This takes one text. Ban a list with `not: {contains_any: ...}`.")
        # The line end that YAML's `|` and `>` leave would confine the ban to the ends of lines.
        return cls(phrase.removesuffix("\n") if phrase.strip() else phrase)

    async def grade(self, answer: Answer) -> CheckResult:
        return self.verdict(not _contains(self.phrase, all_printed(answer)))


class ContainsInAnyCase(_PhraseCheck, frozen=True, tag="icontains"):
    wording = "to contain {} in any letter case"

    def holds(self, phrase: str, text: str) -> bool:
        return phrase.casefold() in text.casefold()

    def difference(self, phrase: str, text: str) -> str:
        return phrase_difference(phrase.casefold(), text.casefold())


class Equals(_PhraseCheck, frozen=True, tag="equals"):
    wording = "to be {}"

    async def grade(self, answer: Answer) -> CheckResult:
        # A recorded reply may be a tool call.
        if answer.tool_calls and self.phrase:
            answer = structs.replace(answer, text=text_or_calls(answer.text, answer.tool_calls))
        return await super().grade(answer)

    def holds(self, phrase: str, text: str) -> bool:
        return text.strip() == phrase.strip()

    def difference(self, phrase: str, text: str) -> str:
        return text_difference(phrase.strip(), text.strip())


class StartsWith(_PhraseCheck, frozen=True, tag="starts_with"):
    wording = "to start with {}"

    def holds(self, phrase: str, text: str) -> bool:
        return text.startswith(phrase) or text.lstrip().startswith(phrase)

    def difference(self, phrase: str, text: str) -> str:
        return text_difference(phrase, text.lstrip()[: len(phrase) + 1])


class EndsWith(_PhraseCheck, frozen=True, tag="ends_with"):
    wording = "to end with {}"

    def holds(self, phrase: str, text: str) -> bool:
        return text.rstrip().endswith(phrase.rstrip() or phrase)

    def difference(self, phrase: str, text: str) -> str:
        if phrase in (end := text.rstrip()[-2 * len(phrase) :]):
            return f"it goes on with {quoted(spelled_out(end.rpartition(phrase)[2]))}"
        return phrase_difference(phrase.rstrip(), end)


class _PhrasesCheck(Check, frozen=True):
    phrases: tuple[str, ...]

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        return cls(tuple(read_wording(phrase, place) for phrase in read_phrases(value, place)))


class ContainsAny(_PhrasesCheck, frozen=True, tag="contains_any"):
    def expected(self) -> str:
        return f"to contain one of {', '.join(map(quoted, self.phrases))}"

    async def grade(self, answer: Answer) -> CheckResult:
        return self.verdict(any(_contains(phrase, answer.text) for phrase in self.phrases))


class Markers(_PhrasesCheck, frozen=True, tag="markers"):
    def expected(self) -> str:
        return f"to contain all of {', '.join(map(quoted, self.phrases))}"

    async def grade(self, answer: Answer) -> CheckResult:
        missing = [phrase for phrase in self.phrases if not _contains(phrase, answer.text)]
        hits = len(self.phrases) - len(missing), len(self.phrases)
        result = self.verdict(not missing, f"{hits[0]}/{hits[1]} markers")
        result.hits = hits
        if missing:
            result.reason += f"; missing {', '.join(map(quoted, missing))}"
            if near := phrase_difference(*comparable(missing[0], answer.text)):
                result.reason += f"; {near}"
            loose = _loosened(answer.text)
            result.near_miss = all((_loosened(phrase) or phrase) in loose for phrase in missing)
        return result


def _compiled(pattern: str) -> "regex.Pattern[str]":
    from assay.core.files.patterns import compile_regex

    return compile_regex(pattern)


def _matches_empty_text(pattern: "regex.Pattern[str]") -> bool:
    try:
        return bool(pattern.search("", timeout=REGEX_SECONDS))
    except (TimeoutError, MemoryError):
        return False


class Regex(Check, frozen=True, tag="regex"):
    must_match: ClassVar[bool] = True
    pattern: str

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        pattern = read_wording(value, place)
        try:
            compiled = _compiled(pattern)
        except ValueError as error:
            raise place.error(
                f"{pattern!r} is not a valid regex: {error}. Put a backslash before a symbol "
                "that is meant as text, or use `contains`."
            ) from None
        if not _CAN_RULE_OUT.search(pattern) and _matches_empty_text(compiled):
            raise place.error(f"/{pattern}/ matches every answer, since all of it is optional.")
        if not cls.must_match and re.search(r"\S\n\Z", pattern) and "(?x" not in pattern:
            raise place.error("This pattern ends in a line break. Write `|-` or `>-`, or `\\n`.")
        return cls(pattern)

    def expected(self) -> str:
        return f"{'to' if self.must_match else 'not to'} match /{self.pattern}/"

    async def grade(self, answer: Answer) -> CheckResult:
        text = answer.text if self.must_match else all_printed(answer)
        try:
            match = _compiled(self.pattern).search(text, timeout=REGEX_SECONDS)
            if not match and text != answer.text:  # It may be anchored to the answer's start.
                match = _compiled(self.pattern).search(answer.text, timeout=REGEX_SECONDS)
        except (TimeoutError, MemoryError):
            return self.undecided(f"The regex ran for more than {REGEX_SECONDS} s. Simplify it.")
        reason = ""
        if match and not self.must_match:
            is_kept = match[0] in all_printed(answer, with_keys=False)
            reason = f"it matches {quoted(match[0]) if is_kept else 'a key'}"
        return self.verdict(bool(match) == self.must_match, reason)


class NotRegex(Regex, frozen=True, tag="not_regex"):
    must_match = False


class LetterCase(Check, frozen=True, tag="letter_case"):
    case: str

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        if value not in ("lower", "upper", "title"):
            raise place.error("Choose from: lower, upper, title.")
        return cls(value)

    def expected(self) -> str:
        return f"to be in {self.case} case"

    async def grade(self, answer: Answer) -> CheckResult:
        text = answer.text
        if self.case == "title":
            # str.istitle would want "Don'T", so only each word's first letter is looked at.
            text = "".join(next(filter(str.isalnum, word), "") for word in text.split())
        return self.verdict(text.islower() if self.case == "lower" else text.isupper())
