"""Which sentences read like rules. The wording only proposes one: a person decides."""

import re
from collections.abc import Iterator

from assay.core.pages.record import PageType
from assay.knowledge.text.outline import Outline, Sentence
from assay.knowledge.text.withdrawn import is_retired_record

_CODE_OR_QUOTED = re.compile(r'`[^`]*`|"[^"]*"|\u201c[^\u201d]*\u201d')
_OPENS = r"(?:^\W*|[:;.!]\s+|,\s+(?:so|and|but)\s+)(?:(?:please|so|and|but|also),?\s+)?"
_PAST = r"(?:\w+[^e\W]ed|been|got|saw|ran|made|had|went|came|took|knew|thought|mind|heard|seen)\b"
_BAN = re.compile(
    rf"""(?ix) {_OPENS} (?:(?:if|when|for|in|on)\b[^,]*,\s+)?
        (?: never\s(?!{_PAST}) | (?:do\ not|don't)\s(?!know|worry|think|hesitate|forget) )
    | \b(?:must|should|shall)(?:\ not|\ never|n't)\b(?!\ (?:have\ been|matter|affect))
    | \b(?:may|will|can|is|are)\ never\ be\ (?:used|stored|logged|committed|sent)
    | \bwe\ (?:will\ )?never\s(?!{_PAST})
    | \b(?:is|are)\ (?:strictly\ |now\ )?(?:forbidden|prohibited|banned|not\ (?:allowed|permitted))
    | {_OPENS} (?:no\ (?:\S+\ ){{1,4}}|nobody\ |nothing\ )(?:may|must|shall|should)\b
    """
)
_DECISION = re.compile(
    r"""(?ix) \b(?:we|team)(?:'ve)?\ (?:(?:have|has|\w+ly|therefore|also|all|then)\ )*
        (?: decided | agreed | chose | chosen | opted | settled\ on | standardi[sz]ed )\b
    | \b(?:was|been|is)\ (?:decided|agreed)\b | \bdecision\ (?:is|was|has\ been)\ (?:made|to|that)
    | ^\W*(?:decision|decided|agreed|chosen\ option)\W*(?::|\ to\b)
    | \b(?:from\ now\ on|going\ forward)\b
    """
)
_CONSTRAINT = re.compile(
    rf"""(?ix) \b(?:must(?!\ have\ (?:been|{_PAST})|\ (?:admit|say|be\ noted))|shall)\b(?!-)
    | {_OPENS} always\s(?!{_PAST}) | \b(?:should|we)\ (?:always|only\ ever)\s(?!{_PAST})
    | \b(?:should|may)\ only\b | \b(?:is|are)\ (?:mandatory|required\ to)\b
    | (?:,|\band|\bbut)\ never\s(?!{_PAST})
    """
)
# Under these headings, milder words state a rule too.
_DECIDING = re.compile(r"(?i)\W*(?:\d\W+)*(?:the )?(?:decisions?(?: outcome)?|resolution)\W*")
_PRESCRIBING = re.compile(r"(?i)\b(?:lessons?|takeaways?|rules|polic(?:y|ies)|conventions)\b")
_INTENT = re.compile(
    r"""(?ix) ^(?:use|adopt|prefer|keep|avoid)\b | \bwe\ (?:choose|adopt|use|are\ using)\b
    | (?<!\bthis\ )(?<!\bwhich\ )(?:\bwill|\bwon't|'ll|\bgoing\ to)
        \ (?!be\ able|need|have\ to|consider|allow|let|mean|make|help|give|re-?visit)"""
)
_NARRATES = re.compile(rf"(?i)we(?:'ve| have)? {_PAST}|there (?:is|are|were|was)\b")
_ASIDE = re.compile(r"(?i)^(?:for (?:instance|example)|e\.g\.|in other words)|\bRFC ?2119\b")
_ADVICE = re.compile(rf"(?i)\bshould\b(?! have)|^avoid\b|\bnever\s(?!{_PAST})")
_NOT_ADOPTED = re.compile(
    r"(?i)\b(?:alternatives?|options?|pros and cons|rejected|timeline|open questions|licen[sc]e)\b"
)
_NO_RULES = re.compile(r"(?i)(?:^|/)(?:licen[sc]e|copying|notice|change(?:log|s))[^/]*$")
_HEADING = re.compile(r"(#+) |.*\n([=~^-])\2")


def rules_in(outline: Outline, name: str) -> Iterator[tuple[PageType, Sentence]]:
    if _NO_RULES.search(name) or is_retired_record(outline.source):
        return
    headings: dict[int, str] = {}
    opens_section = False
    for sentence in outline.sentences:
        written = outline.text[sentence.start : sentence.end]
        if not sentence.may_be_fact and (found := _HEADING.match(written)):
            level = len(found[1]) if found[1] else "=-~^".index(found[2]) + 1
            headings = {above: text for above, text in headings.items() if above < level}
            headings[level], opens_section = written.split("\n")[0].strip("# "), True
        elif sentence.may_be_fact:
            if kind := _kind_of(sentence, headings, opens_section):
                yield kind, sentence
            opens_section = False


def _kind_of(sentence: Sentence, headings: dict[int, str], opens_section: bool) -> PageType | None:
    sections = [text for level, text in headings.items() if level > 1 or len(headings) == 1]
    decides = any(map(_DECIDING.fullmatch, sections))
    if not decides and any(
        _NOT_ADOPTED.search(text) for level, text in headings.items() if level > 1
    ):
        return None
    # An item takes its force from what introduces it, unless it is the reason for that.
    lead_in = "" if sentence.lead_in.endswith("because:") else sentence.lead_in
    said = f"{lead_in} {sentence.text}".strip().replace("\u2019", "'")
    said = _CODE_OR_QUOTED.sub("X", said).replace("*", "")
    if _ASIDE.search(said):
        return None
    if _DECISION.search(said):
        return "decision"
    ban, duty = _BAN.search(said), _CONSTRAINT.search(said)
    # "BANNED: Use cents, and never floats" would seem to ban the cents.
    if ban and not sentence.earlier and not (duty and duty.start() < ban.start()):
        return "anti-pattern"
    if ban or duty:
        return "constraint"
    is_outcome = opens_section and decides and _DECIDING.fullmatch(sections[-1])
    if (decides and _INTENT.search(said)) or (is_outcome and not _NARRATES.match(said)):
        return "decision"
    if (decides or any(map(_PRESCRIBING.search, sections))) and _ADVICE.search(said):
        return "constraint"
    return None
