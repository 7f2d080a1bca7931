"""Which sentences read like rules. The wording only proposes one: a person decides."""

import re
from collections.abc import Iterator
from dataclasses import replace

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
_NO_RULES = re.compile(
    r"(?i)(?:^|/)(?:licen[sc]e|copying|notice|change(?:log|s)|(?:adr|\d+|x+)-template|template\.)"
    r"[^/]*$"
)
_ALTERNATIVES = re.compile(r"(?i)\b(?:one of|either)\b")
_BEFORE_REASONS = re.compile(r",? because:?$")
_LONGEST_LIST = 600  # Characters. The items of a longer one are rules each.
_HEADING = re.compile(r"(#+) |.*\n([=~^-])\2")


def rules_in(outline: Outline, name: str) -> Iterator[tuple[PageType, Sentence]]:
    if _NO_RULES.search(name) or is_retired_record(outline.source):
        return
    headings: dict[int, str] = {}
    opens_section, read_to = False, 0
    for number, sentence in enumerate(outline.sentences):
        if sentence.start < read_to:
            continue
        written = outline.text[sentence.start : sentence.end]
        if not sentence.may_be_fact and (found := _HEADING.match(written)):
            level = len(found[1]) if found[1] else "=-~^".index(found[2]) + 1
            headings = {above: text for above, text in headings.items() if above < level}
            headings[level], opens_section = written.split("\n")[0].strip("# "), True
            continue
        leads = sentence.text.endswith(":") and _kind_of(sentence, headings, opens_section)
        rule = _with_its_list(outline, number) if leads else sentence
        if rule.may_be_fact:
            # A remark on the list before it is no rule by the force of that list's lead.
            own = replace(rule, lead_in="") if rule.quote_start < read_to else rule
            if kind := _kind_of(own, headings, opens_section):
                yield kind, replace(rule, text=_BEFORE_REASONS.sub("", rule.text))
            opens_section, read_to = False, read_to if rule is sentence else rule.end


def _with_its_list(outline: Outline, number: int) -> Sentence:
    """A rule that introduces a list is one rule with it: the items may be choices, or reasons."""
    lead, items = outline.sentences[number], list[Sentence]()
    if _BEFORE_REASONS.search(lead.text):
        return replace(lead, may_be_fact=True)
    for at in range(number + 1, len(outline.sentences)):
        item = outline.sentences[at]
        if lead.text not in item.lead_in or (
            items and outline.text.endswith("\n\n", 0, item.start)
        ):
            break
        items.append(item)
    listed = " ".join(i.text if i.text[-1:] in ".:;,!?" else f"{i.text};" for i in items)
    if not items or (len(listed) > _LONGEST_LIST and not _ALTERNATIVES.search(lead.text)):
        return lead
    text = f"{lead.text} {listed.removesuffix(';')}"
    return replace(lead, end=items[-1].end, text=text, may_be_fact=True)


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
    # A page that is called "Decisions" opens as an index does.
    opens_record = opens_section and headings != {1: "Decisions"}
    is_outcome = opens_record and decides and _DECIDING.fullmatch(sections[-1])
    if (decides and _INTENT.search(said)) or (is_outcome and not _NARRATES.match(said)):
        return "decision"
    if (decides or any(map(_PRESCRIBING.search, sections))) and _ADVICE.search(said):
        return "constraint"
    return None
