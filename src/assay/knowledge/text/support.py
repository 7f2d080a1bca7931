"""What code can tell of a statement and its text, where an entailment model is weak or not needed.

Whether one follows from the other is decided in `ingest/checking.py`.
"""

import re
from functools import lru_cache

from assay.knowledge.text.numbers import in_figures, numbers_in, quantities_in
from assay.knowledge.text.words import stems
from assay.runtime.quotes.tokens import tokenise

_IDENTIFIER = re.compile(
    r"(?<=`)[^`\s]+(?=`)|(?<![\w-])--?[A-Za-z][\w-]*|\b\w\w+(?:\.\w\w+)+|(?<![\w/])(?:/[\w-]+)+"
    r"|\b\w*(?:[^\W_]_\w|[a-z][A-Z]|[A-Za-z]\d)\w*",
    re.ASCII,
)
_NAME = re.compile(r"(?<=[\w,] )[A-Z][A-Za-z]{2,}")
_CONDITION = re.compile(r"(?i)\b(?:if|unless|except|when)\s[^,;]+")
_CONDITION_WORD = re.compile(r"(?i)\b(?:if|unless|except|when|whenever|once|provided)\b")
_HEDGE = re.compile(r"\b(?:may|might|could)\b")
_MODAL = re.compile(r"\b(?:may|might|could|can|cannot|must|allowed|possible)\b")
_FILLER = re.compile(
    r"""(?ix)
      ^\W*(?: (?:welcome|thanks|thank\ you|enjoy)(?:\W*$|[,!]|\ (?:for|to)\b[^,]*$)
            | (?:we|i)\ hope | feel\ free | let['\u2019]s
            | here(?:['\u2019]s|\ is|\ are)\b | (?:please\ )?(?:see|check\ out|refer\ to)\s
            | for\ more\ (?:information|details)
            | (?:in\ )?this\ (?:document|page|section|guide|tutorial)
              ,?\ (?:describes|explains|covers|shows|we|you\ will) )
    """
)
# As commits and changelogs end: "Closes #12, #13 (@name)".
_REFERENCES = re.compile(
    r"(?i)(?:\W|\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|refs?|see|also|for|details|and|pr|issues?)\b"
    r"|(?<=#)\d+|(?<=@)[\w-]+)*+"
)
_QUESTION = re.compile(r"[?\uff1f]\W*$")
_SIGN_OF_A_FACT = re.compile(r"(?i)[\d`]|\b(?:never|always|must|do not|decided)\b")
_ADDRESS = re.compile(r"https?://\S+")


@lru_cache(maxsize=1024)  # Each check asks again, for each claim of a passage.
def content_stems(text: str) -> frozenset[str]:
    return frozenset(stems(_ADDRESS.sub("", text)))


def is_filler(text: str, context: str = "") -> bool:
    """Whether it is a greeting, a question, a pointer elsewhere, or too short to say anything."""
    whole = f"{context} {text}".strip()
    least = 1 if whole.count(" ") > 1 else 2
    is_short = (whole.isascii() and " " not in whole) or len(content_stems(whole)) < least
    if is_short or not any(map(str.isalnum, text)) or _QUESTION.search(text):
        return True
    if "#" in text and _REFERENCES.fullmatch(text) and not context.strip().endswith(":"):
        return True
    return bool(_FILLER.search(text)) and may_be_small_talk(text)


def may_be_small_talk(text: str) -> bool:
    """Not with a number, code or a rule. Even a good model takes a short rule for small talk."""
    return not _SIGN_OF_A_FACT.search(text)


@lru_cache(maxsize=1024)
def wording(text: str) -> str:
    """Its words, numbers and operators. Two texts that differ only in layout have the same."""
    return " ".join(t.text if t.cased else t.folded for t in tokenise(text) if not t.in_address)


def exact_flaw(statement: str, cited: str, background: str = "", names: str = "") -> str | None:
    """What is wrong with `statement`, in words fit for the model that wrote it, or None.

    `cited` is to prove it, and `background` leads up to that. A name may also come from `names`.
    """
    return (
        wrong_number(statement, cited, f"{background}\n{cited}")
        or _invented_name(statement, cited, background, names)
        or _overstated(statement, cited)
        or _cut_short(statement, cited)
    )


def wrong_number(statement: str, cited: str, context: str) -> str | None:
    said = numbers_in(in_figures(statement, lone_one=False))
    if invented := said - numbers_in(context):
        return f"The text lacks the number {min(invented)}."
    own = numbers_in(in_figures(cited, lone_one=False))
    if (borrowed := said - numbers_in(cited)) and own and not said & own:
        return f"The number {min(borrowed)} belongs to another sentence than the one quoted."
    # A number that the text leaves bare, as in a table or a range, may take any unit.
    for number, unit in sorted(q for q in quantities_in(statement) if q.unit):
        known = quantities_in(cited if number in numbers_in(cited) else context)
        if {q.unit for q in known if q.number == number}.isdisjoint({unit, None}):
            return f"The text does not give {number} with the unit {unit}."
    return None


def _invented_name(statement: str, *texts: str) -> str | None:
    for names in (_IDENTIFIER, _NAME):
        for name in names.findall(statement.replace("\\", "")):
            bare = name.removesuffix("()")
            # A proper name may be put in the plural. An identifier would then be another.
            form = f"{bare.removesuffix('s')}s?" if names is _NAME else re.escape(bare)
            pattern = rf"(?<![A-Za-z0-9]){form}(?![A-Za-z0-9]|_+[A-Za-z0-9])"
            if not any(re.search(pattern, t.replace("\\", ""), re.IGNORECASE) for t in texts):
                return f"The text lacks the name {name}."
    return None


def _overstated(statement: str, cited: str) -> str | None:
    """The entailment model takes "if A, then B" to prove B, and "may be" to prove "is"."""
    said = content_stems(statement)
    parts = re.split(r"(?<=[.;])\s+|\n\s*\n|, (?:and|but) ", cited)
    part = max(parts, key=lambda part: len(said & content_stems(part)))
    if _HEDGE.search(part) and not _MODAL.search(statement):
        return "The statement is surer than the text."
    if not (found := _CONDITION.search(part)):
        return None
    condition = content_stems(found[0])
    outcome = content_stems(f"{part[: found.start()]} {part[found.end() :]}")
    sides = [side for side in (condition - outcome, outcome - condition) if side]
    if all(said & side for side in sides) or _CONDITION_WORD.search(statement):
        return None
    return "The statement drops a condition. Keep the whole of it."


def _cut_short(statement: str, cited: str) -> str | None:
    """A small model copies a double quote into its JSON unescaped, which ends its text there."""
    last = re.search(r"(?<!\w)(\w+)[ :=(`]*\Z", statement)
    if last and re.search(rf'\b{last[1]}"?[ :=(`]+"', cited):
        return "The statement breaks off at a double quote. Escape it."
    return None
