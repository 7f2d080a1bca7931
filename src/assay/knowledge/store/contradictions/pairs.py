"""Whether two pages may contradict each other. Manifests ask this, so no model runs here."""

import re
from contextlib import suppress
from functools import cached_property, lru_cache

import msgspec

from assay.core.encoding import digest, to_json_text
from assay.core.errors import AssayError
from assay.core.files.writing import replacing
from assay.core.pages.captures import is_file_name
from assay.core.pages.record import Page
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.index import state_file
from assay.knowledge.text.words import stems
from assay.runtime.denials import DENIAL, denies

_SENTENCE = re.compile(r"(?:(?!: ).)*[.!]")
# "Date: 2024-03-01", "Accepted" and "This folder holds..." speak of the place that they stand in.
_OF_ITS_PLACE = re.compile(r"This .*|\w+(?: \w+)?(?:: \S+(?: \S+){0,4})?(?<!\.)")
_CLAUSE_END = re.compile(r"[,;:(]|\.(?:\s|$)| but ")


def statement_of(page: Page) -> str:
    is_bare_ban = page.type == "anti-pattern" and not denies(page.title)
    return f"Never: {page.title}" if is_bare_ban else page.title


def are_comparable(one: Page, other: Page) -> bool:
    """Two projects may differ. So may two sections of a document, and two moments of a history."""
    if "entity" in (one.type, other.type) or "dossier" in (one.type, other.type):
        return False
    if one.project and other.project and one.project != other.project:
        return False
    if one.source and other.source:
        if one.source == other.source:
            # An item of a list or a row of a table is an alternative to the next.
            is_prose = all(_SENTENCE.fullmatch(page.title) for page in (one, other))
            # A claim may quote the one before it, as its context.
            is_repeat = one.title in other.title or other.title in one.title
            return is_prose and not is_repeat and one.details == other.details
        if any(_OF_ITS_PLACE.fullmatch(page.title) for page in (one, other)):
            return False
        return is_file_name(one.source) or is_file_name(other.source)
    return True


class Contradictions:
    """What the entailment model told `lint` about a pair decides. Else the words do."""

    def __init__(self, base: KnowledgeBase) -> None:
        self._path = state_file(base, "contradictions", "1").with_suffix(".json")

    def between(self, one: Page, other: Page) -> bool:
        if not are_comparable(one, other):
            return False
        verdict = self.verdicts.get(self.key(one, other)) if self.verdicts else None
        return _opposed(statement_of(one), statement_of(other)) if verdict is None else verdict

    @staticmethod
    def key(one: Page, other: Page) -> str:
        return digest(sorted(map(statement_of, (one, other))))[:20]

    @cached_property
    def verdicts(self) -> dict[str, bool]:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=dict[str, bool])
        except (OSError, msgspec.DecodeError):
            return {}

    def save(self) -> None:
        with suppress(AssayError), replacing(self._path) as file:
            file.write(to_json_text(self.verdicts))


@lru_cache(maxsize=1024)
def terms_of(statement: str) -> tuple[str, ...]:
    """Its stems without its amounts."""
    from assay.knowledge.text.numbers import in_figures, quantities_in

    units = stems(" ".join(quantity.unit or "" for quantity in quantities_in(statement)))
    found = stems(in_figures(statement))
    return tuple(stem for stem in found if not stem[0].isdigit() and stem not in units)


@lru_cache(maxsize=1024)
def _stems(statement: str) -> frozenset[str]:
    return frozenset(stems(statement))


def _opposed(one: str, other: str) -> bool:
    """The same words, but for a denial, an amount, or one word that is not the subject."""
    if _stems(one).isdisjoint(_stems(other)):
        return False
    from assay.knowledge.text.numbers import quantities_in

    first, second = terms_of(one), terms_of(other)
    ours, theirs = set(first), set(second)
    if 2 * len(ours & theirs) < max(len(ours), len(theirs)) or not ours & theirs:
        return False
    if denies(one) != denies(other):
        denial, affirmed = (one, theirs) if denies(one) else (other, ours)
        is_narrower = bool(ours - theirs and theirs - ours)
        return not is_narrower and any(denied <= affirmed for denied in _denied_in(denial))
    amounts, others = quantities_in(one), quantities_in(other)
    if ours <= theirs or theirs <= ours:
        return bool(amounts - others and others - amounts)
    changed = [at for at, pair in enumerate(zip(first, second, strict=False)) if len({*pair}) > 1]
    is_one_word = len(first) == len(second) > 2 and len(changed) == 1 and changed[0] > 0
    # Two bans can both hold, and so can two items of a list.
    return is_one_word and amounts == others and not denies(one) and ": " not in one + other


def _denied_in(statement: str) -> list[set[str]]:
    """The terms from each denial to the end of its clause."""
    rests = (statement[found.end() :].lstrip(": ") for found in DENIAL.finditer(statement))
    return [terms for rest in rests if (terms := set(terms_of(_CLAUSE_END.split(rest)[0])))]
