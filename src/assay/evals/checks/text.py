"""Checks on the wording of an answer."""

from typing import TYPE_CHECKING, Any, ClassVar, Self

from assay.core.files.place import Place
from assay.evals.cases.folder import Folder
from assay.evals.checks.base import Answer, Check, quoted, read_phrase, read_phrases
from assay.ledger.records import CheckResult

if TYPE_CHECKING:
    import regex

REGEX_SECONDS = 2
_WITHOUT_EMPHASIS = str.maketrans("", "", "*_`#")


def _loosened(text: str) -> str:
    """Without letter case, and without Markdown's marks of emphasis and headings."""
    return " ".join(text.casefold().translate(_WITHOUT_EMPHASIS).split())


class _PhraseCheck(Check, frozen=True):
    wording: ClassVar[str]
    phrase: str

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        return cls(read_phrase(folder.text(value, place), place))

    def expected(self) -> str:
        return self.wording.format(quoted(self.phrase))

    async def grade(self, answer: Answer) -> CheckResult:
        result = self.verdict(self.holds(answer.text))
        if result.outcome == "fail" and _loosened(self.phrase):
            result.near_miss = type(self)(_loosened(self.phrase)).holds(_loosened(answer.text))
        return result

    def holds(self, text: str) -> bool:
        raise NotImplementedError


class Contains(_PhraseCheck, frozen=True, tag="contains"):
    wording = "to contain {}"

    def holds(self, text: str) -> bool:
        return self.phrase in text


class NotContains(_PhraseCheck, frozen=True, tag="not_contains"):
    wording = "not to contain {}"

    def holds(self, text: str) -> bool:
        return self.phrase not in text


class ContainsInAnyCase(_PhraseCheck, frozen=True, tag="icontains"):
    wording = "to contain {} in any letter case"

    def holds(self, text: str) -> bool:
        return self.phrase.casefold() in text.casefold()


class Equals(_PhraseCheck, frozen=True, tag="equals"):
    wording = "to be {}"

    def holds(self, text: str) -> bool:
        return text.strip() == self.phrase.strip()


class StartsWith(_PhraseCheck, frozen=True, tag="starts_with"):
    wording = "to start with {}"

    def holds(self, text: str) -> bool:
        return text.startswith(self.phrase) or text.lstrip().startswith(self.phrase)


class EndsWith(_PhraseCheck, frozen=True, tag="ends_with"):
    wording = "to end with {}"

    def holds(self, text: str) -> bool:
        return text.rstrip().endswith(self.phrase.rstrip() or self.phrase)


class _PhrasesCheck(Check, frozen=True):
    phrases: tuple[str, ...]

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        return cls(read_phrases(value, place))


class ContainsAny(_PhrasesCheck, frozen=True, tag="contains_any"):
    def expected(self) -> str:
        return f"to contain one of {', '.join(map(quoted, self.phrases))}"

    async def grade(self, answer: Answer) -> CheckResult:
        return self.verdict(any(phrase in answer.text for phrase in self.phrases))


class Markers(_PhrasesCheck, frozen=True, tag="markers"):
    def expected(self) -> str:
        return f"to contain all of {', '.join(map(quoted, self.phrases))}"

    async def grade(self, answer: Answer) -> CheckResult:
        missing = [phrase for phrase in self.phrases if phrase not in answer.text]
        hits = len(self.phrases) - len(missing), len(self.phrases)
        result = self.verdict(not missing, f"{hits[0]}/{hits[1]} markers")
        result.hits = hits
        if missing:
            result.reason += f"; missing {', '.join(map(quoted, missing))}"
            loose = _loosened(answer.text)
            result.near_miss = all((_loosened(phrase) or phrase) in loose for phrase in missing)
        return result


def _compiled(pattern: str) -> "regex.Pattern[str]":
    from assay.core.files.patterns import compile_regex

    return compile_regex(pattern)


class Regex(Check, frozen=True, tag="regex"):
    must_match: ClassVar[bool] = True
    pattern: str

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        pattern = read_phrase(value, place)
        try:
            _compiled(pattern)
        except ValueError as error:
            raise place.error(
                f"{pattern!r} is not a valid regex: {error}. Put a backslash before a symbol "
                "that is meant as text, or use `contains`."
            ) from None
        return cls(pattern)

    def expected(self) -> str:
        return f"{'to' if self.must_match else 'not to'} match /{self.pattern}/"

    async def grade(self, answer: Answer) -> CheckResult:
        try:
            match = _compiled(self.pattern).search(answer.text, timeout=REGEX_SECONDS)
        except (TimeoutError, MemoryError):
            return self.undecided(f"The regex ran for more than {REGEX_SECONDS} s. Simplify it.")
        reason = f"it matches {quoted(match[0])}" if match and not self.must_match else ""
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
