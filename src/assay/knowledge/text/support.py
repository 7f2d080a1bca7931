"""Whether a text bears a statement out, as far as code can tell.

These checks catch an invented number or name, a changed unit, a flipped negation, an opposite word
and a quote about something else. They cannot prove that a paraphrase is faithful: that is what the
quote is kept for.
"""

import re
import unicodedata
from functools import lru_cache

import regex

from assay.core.sentences import sentences
from assay.knowledge.text.numbers import in_figures, numbers_in, quantities_in
from assay.knowledge.text.words import stems
from assay.runtime.denials import DENIAL, denies
from assay.runtime.quotes.tokens import UNSPACED

_IDENTIFIER = re.compile(
    r"(?<=`)[^`\s]+(?=`)|(?<![\w-])--?[A-Za-z][\w-]*|\b\w\w+(?:\.\w\w+)+|(?<![\w/])(?:/[\w-]+)+"
    r"|\b\w*(?:[^\W_]_\w|[a-z][A-Z]|[A-Za-z]\d)\w*",
    re.ASCII,
)
_NAME = re.compile(r"(?<=[\w,] )[A-Z][A-Za-z]{2,}")
_ANY_NEGATIVE = re.compile(
    rf"{DENIAL.pattern}|[禁未非勿]|\b(?:without|only|instead|rather|false|off|free|except"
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
_OPPOSITES = [
    re.compile(rf"\b(?:({one})|{other})\b", re.IGNORECASE)
    for one, other in (
        (
            r"at\sleast|min|minimum|no\s(?:less|fewer)\sthan",
            r"at\smost|max|maximum|no\smore\sthan|up\sto",
        ),
        (r"before|prior\sto", "after"),
        ("with", "without"),
        ("enable[ds]?", "disable[ds]?"),
    )
]
_PREFIXED = re.compile(
    r"\b(?!import|improv|inform|inside|inline|display|discover|unless)"
    r"(?:un|non-?|dis|i[nmlr])([a-z]{4,})"
)
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_MOST_NEW_WORDS = 0.4  # The share of a statement that a paraphrase may bring in.
_FILLER = re.compile(
    r"""(?ix)
      ^\W*(?: welcome\b | thank(?:s|\ you)\b | (?:we|i)\ hope | feel\ free | enjoy\b | let['\u2019]s
            | here(?:['\u2019]s|\ is|\ are)\b | (?:please\ )?(?:see|check\ out|refer\ to)\s
            | for\ more\ (?:information|details)
            | (?:in\ )?this\ (?:document|page|section|guide|tutorial)
              ,?\ (?:describes|explains|covers|shows|we|you\ will) )
    | [?\uff1f]\W*$
    """
)
_ADDRESS = re.compile(r"https?://\S+")


@lru_cache(maxsize=1024)  # Each check asks again, for each claim of a passage.
def content_stems(text: str) -> frozenset[str]:
    return frozenset(stems(_ADDRESS.sub("", text)))


def is_filler(text: str, lead_in: str = "") -> bool:
    """Whether it is a greeting, a question, a pointer elsewhere, or too short to say anything."""
    whole = f"{lead_in} {text}".strip()
    is_short = (whole.isascii() and " " not in whole) or len(content_stems(whole)) < 2
    return is_short or not any(map(str.isalnum, text)) or bool(_FILLER.search(text))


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
    flaw = (
        _wrong_number(statement, cited, context)
        or _wrong_unit(statement, cited, context)
        or _invented_name(statement, context, background)
    )
    # A translation shares no words with its source.
    if flaw or (content_stems(cited) and _script_of(statement) != _script_of(cited)):
        return flaw
    flaw = _other_subject(*(in_figures(t, lone_one=False) for t in (statement, cited, context)))
    if flaw or not check_negation:
        return flaw
    return (
        _flipped(statement, cited)
        or _opposite_word(statement, cited)
        or _opposite_prefix(statement, cited)
        or _denied_elsewhere(statement, cited, context)
    )


def _wrong_number(statement: str, cited: str, context: str) -> str | None:
    said = numbers_in(in_figures(statement, lone_one=False))
    if invented := said - numbers_in(context):
        return f"The text lacks the number {min(invented)}."
    proven = numbers_in(in_figures(cited, lone_one=False))
    if (borrowed := said - proven) and proven and not said & proven:
        return f"The number {min(borrowed)} belongs to another sentence than the one quoted."
    return None


def _wrong_unit(statement: str, cited: str, context: str) -> str | None:
    """A number that the text leaves bare, as in a table or a range, may take any unit."""
    proven = quantities_in(cited)
    for number, unit in sorted(q for q in quantities_in(statement) - proven if q.unit):
        known = proven if number in numbers_in(cited) else quantities_in(context)
        units = {q.unit for q in known if q.number == number}
        is_misplaced = units.isdisjoint({unit, None}) if units else unit in {q.unit for q in proven}
        if is_misplaced:
            return f"The text does not give {number} with the unit {unit}."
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


def _nearest_clause(statement: str, cited: str) -> str:
    said, clauses = content_stems(statement), _CLAUSE_BREAK.split(cited)
    # Of two clauses that fit as well, take the one that agrees.
    return max(clauses, key=lambda c: (len(said & content_stems(c)), not denies(c)))


def _flipped(statement: str, cited: str) -> str | None:
    said = content_stems(statement)
    # A statement can span clauses, of which the denial is in the shorter.
    spanned = (c for c in _CLAUSE_BREAK.split(cited) if set() < content_stems(c) <= said)
    is_denied = denies(_nearest_clause(statement, cited)) or any(map(denies, spanned))
    if is_denied and not _negative_words(statement) - _mild_words(cited):
        return "The statement drops a negation."
    if denies(statement) and not _negative_words(cited) - _mild_words(statement):
        return "The statement adds a negation."
    return None


def _opposite_word(statement: str, cited: str) -> str | None:
    for pair in _OPPOSITES:
        if not pair.search(statement):
            continue
        proven = _sides_taken(pair, cited)
        for subject, sides in _sides_taken(pair, statement).items():
            if sides.isdisjoint(proven.get(subject, sides)):
                return "The statement has the opposite of a word in the text."
    return None


def _sides_taken(pair: re.Pattern[str], text: str) -> dict[object, set[bool]]:
    """Which of two opposites a text uses, by the word that follows and the negations around.

    So "B after A" and "no A after B" do not contradict "A before B".
    """
    sides: dict[object, set[bool]] = {}
    for clause in _CLAUSE_BREAK.split(text):
        negations = _negations(pair.sub("", clause))
        for found in pair.finditer(clause):
            rest = clause[found.end() :]
            is_a_bound = pair is _OPPOSITES[0] and len(numbers_in(rest)) == 1
            following = numbers_in(rest) if is_a_bound else stems(rest)[:1]
            sides.setdefault((*following, negations), set()).add(bool(found[1]))
    return sides


def _opposite_prefix(statement: str, cited: str) -> str | None:
    """One text says "safe" and the other "unsafe", and no "not" makes up for it."""
    texts = statement.lower(), _nearest_clause(statement, cited).lower()
    for one, other in (texts, texts[::-1]):
        for found in _PREFIXED.finditer(one):
            rest, root = one.replace(found[0], ""), content_stems(found[1])
            is_swapped = root & content_stems(other) - content_stems(rest)
            if is_swapped and found[0] not in other and _negations(rest) == _negations(other):
                return f"Only one of the statement and the text says {found[0]}."
    return None


def _denied_elsewhere(statement: str, cited: str, context: str) -> str | None:
    """Another sentence is the one about the statement's subject, and it says the opposite."""
    said, quoted = stems(statement), stems(cited)
    for sentence in (context[start:end].strip() for start, end in sentences(context)):
        own = stems(sentence)
        fits_better = len({*said} & {*own}) > len({*said} & {*quoted})
        if not (fits_better and sentence.endswith(".")) or _CONDITION_WORD.search(sentence):
            continue
        swaps_subject = own[0] == said[0] and said[0] not in quoted and not {*quoted[:1]} & {*said}
        if (swaps_subject or {*own} <= {*said}) and _flipped(statement, sentence):
            return "Another sentence of the text says the opposite."
    return None


def _negations(text: str) -> frozenset[str]:
    return frozenset("not" if denies(word) else word for word in _negative_words(text))


def _negative_words(text: str) -> set[str]:
    return {word.casefold() for word in _ANY_NEGATIVE.findall(text)}


def _mild_words(text: str) -> set[str]:
    """Words like "unsafe" can stand for a "not", unless the other text has them as well."""
    return {word for word in _negative_words(text) if not denies(word)}


def _script_of(text: str) -> str:
    if text.isascii():
        return "LATIN"
    if _UNSPACED.search(text):
        return "unspaced"
    scripts = [unicodedata.name(letter, "")[:5] for letter in text if letter.isalpha()]
    return max(sorted(set(scripts)), key=scripts.count, default="LATIN")
