"""Whether a text bears a statement out, as far as code can tell.

These checks catch an invented number or name, a flipped negation and a quote about something
else. They cannot prove that a paraphrase is faithful: that is what the quote is kept for.
"""

import re
import unicodedata

import regex

from assay.knowledge.passages import sentences
from assay.knowledge.words import stems
from assay.verify.quotes_tokens import UNSPACED, tokenise

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_SPELLED = {word: str(value) for value, word in enumerate(_NUMBER_WORDS.split())} | {
    "fifteen": "15",
    "twenty": "20",
    "thirty": "30",
    "forty": "40",
    "fifty": "50",
    "sixty": "60",
    "ninety": "90",
    "hundred": "100",
    "thousand": "1000",
    "twice": "2",
}
_NUMBER = re.compile(r"-?\.?\d[\d.,:]*")
_THOUSANDS = re.compile(r",(?=\d{3}(?!\d))")
_IDENTIFIER = re.compile(
    r"(?<=`)[^`\s]+(?=`)|(?<![\w-])--?[A-Za-z][\w-]*|\b\w\w+(?:\.\w\w+)+|(?<![\w/])(?:/[\w-]+)+"
    r"|\b\w*(?:[^\W_]_\w|[a-z][A-Z]|[A-Za-z]\d)\w*",
    re.ASCII,
)
_NAME = re.compile(r"(?<=[\w,] )[A-Z][A-Za-z]{2,}")
_DENIALS = r"\b(?:not|no|never|cannot|none|neither|nor|nothing|nobody)\b|n['\u2019]t\b"
_DENIAL = re.compile(rf"(?!not only)(?:{_DENIALS})|[不没无]|ない|ません", re.IGNORECASE)
_ANY_NEGATIVE = re.compile(
    rf"{_DENIAL.pattern}|[禁未非勿]|\b(?:without|only|instead|rather|false|off|free|except"
    r"|(?:avoid|forbid|prohibit|ban|lack|fail|refus|reject|prevent|stop|exclu|ignor|optional|den[iy]"
    r"|un|non|dis|im[mp]|in[cdesv])\w*|\w+less)\b",
    re.IGNORECASE,
)
_CLAUSE_BREAK = re.compile(
    r"[.!?,;:](?:\s|$)|[()|\u2014。\uff0c\uff1b]|\n\s*(?:\n|[-*] )"
    r"|\b(?:and|but|because|so|while|although|unless|which|if|when)\b"
)
_CONDITION = re.compile(r"(?:^[\W\d]*(?:\[!\w+\]\W*)?when|\b(?:if|unless))\s[^,;]+", re.IGNORECASE)
_CONDITION_WORD = re.compile(r"\b(?:if|unless|when|whenever|once|provided)\b", re.IGNORECASE)
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_MOST_NEW_WORDS = 0.4  # The share of a statement that a paraphrase may bring in.
_ADDRESS = re.compile(r"https?://\S+")


def content_stems(text: str) -> set[str]:
    return set(stems(_ADDRESS.sub("", text)))


def denies(text: str) -> bool:
    return bool(_DENIAL.search(text))


def numbers_in(text: str) -> set[str]:
    """In one spelling, so that "three" is 3 and 1,000 is 1000."""
    words = [token.folded for token in tokenise(text)]
    figures = {_THOUSANDS.sub("", word) for word in words if _NUMBER.fullmatch(word)}
    return figures | {_SPELLED[word] for word in words if word in _SPELLED}


def sentence_around(text: str, start: int, end: int) -> str:
    """The whole sentences of which `text[start:end]` is part."""
    lead = max(start - 1000, 0)
    nearby = text[lead : end + 1000]
    touched = [(a, b) for a, b in sentences(nearby) if b > start - lead and a < end - lead]
    return nearby[touched[0][0] : touched[-1][1]]


def why_unsupported(
    statement: str, cited: str, context: str, background: str = "", *, check_negation: bool = True
) -> str | None:
    """What is wrong with `statement`, in words fit for the model that wrote it, or None.

    `cited` is the sentence that is to prove it and `context` the passage around that. Proper
    names may also come from `background`, such as the rest of the document.
    """
    flaw = _wrong_number(statement, cited, context) or _invented_name(
        statement, context, background
    )
    # A translation shares no words with its source.
    if flaw or (content_stems(cited) and _script_of(statement) != _script_of(cited)):
        return flaw
    flaw = _other_subject(statement, cited, context)
    return flaw or (_flipped(statement, cited) if check_negation else None)


def _wrong_number(statement: str, cited: str, context: str) -> str | None:
    # "One" is more often a pronoun than a count.
    said = numbers_in(re.sub(r"(?i)\bone\b", "", statement))
    if invented := said - numbers_in(context):
        return f"The text lacks the number {min(invented)}."
    proven = numbers_in(re.sub(r"(?i)\bone\b", "", cited))
    if (borrowed := said - proven) and proven and not said & proven:
        return f"The number {min(borrowed)} belongs to another sentence than the one quoted."
    return None


def _invented_name(statement: str, context: str, background: str) -> str | None:
    for names, text in ((_IDENTIFIER, context), (_NAME, f"{context}\n{background}")):
        for name in names.findall(statement.replace("\\", "")):
            bare = name.removesuffix("()")
            # A proper name may be put in the plural. An identifier would then be another.
            form = f"{bare.removesuffix('s')}s?" if names is _NAME else re.escape(bare)
            pattern = rf"(?<![A-Za-z0-9]){form}(?![A-Za-z0-9]|_+[A-Za-z0-9])"
            if not re.search(pattern, text.replace("\\", ""), re.IGNORECASE):
                return f"The text lacks the name {name}."
    return None


def _other_subject(statement: str, cited: str, context: str) -> str | None:
    said = content_stems(statement)
    shared = said & content_stems(cited)
    if len(shared) * 3 < len(said) - 1 or not shared:
        return "The statement does not say what is cited for it."
    if len(said - content_stems(context)) > max(2, len(said) * _MOST_NEW_WORDS):
        return "The statement says more than the text does."
    return None


def why_unconditional(statement: str, cited: str) -> str | None:
    """Of "if A, then B", neither A nor B is a fact by itself."""
    said = content_stems(statement)
    parts = re.split(r"(?<=[.;])\s+|\n\s*\n|, (?:and|but) ", cited)
    part = max(parts, key=lambda part: len(said & content_stems(part)))
    if not (found := _CONDITION.search(part)):
        return None
    condition = content_stems(found[0])
    outcome = content_stems(f"{part[: found.start()]} {part[found.end() :]}")
    sides = [side for side in (condition - outcome, outcome - condition) if side]
    if all(said & side for side in sides) or _CONDITION_WORD.search(statement):
        return None
    return "The statement drops a condition. Keep the whole of it."


def _flipped(statement: str, cited: str) -> str | None:
    said, clauses = content_stems(statement), _CLAUSE_BREAK.split(cited)
    # Of two clauses that fit as well, take the one that agrees.
    nearest = max(clauses, key=lambda c: (len(said & content_stems(c)), not denies(c)))
    if denies(nearest) and not _negative_words(statement) - _mild_words(cited):
        return "The statement drops a negation."
    if denies(statement) and not _negative_words(cited) - _mild_words(statement):
        return "The statement adds a negation."
    return None


def _negative_words(text: str) -> set[str]:
    return {word.casefold() for word in _ANY_NEGATIVE.findall(text)}


def _mild_words(text: str) -> set[str]:
    """Words like "unsafe" can stand for a "not", unless the other text has them as well."""
    return {word for word in _negative_words(text) if not denies(word)}


def _script_of(text: str) -> str:
    if _UNSPACED.search(text):
        return "unspaced"
    scripts = [unicodedata.name(letter, "")[:5] for letter in text if letter.isalpha()]
    return max(sorted(set(scripts)), key=scripts.count, default="LATIN")
