"""Whether an instruction asks for a change, by its grammar: English verbs that open a clause."""

import re

_CHANGES = """
    accept adapt add adjust align allow alter amend annotate append apply avoid break bring bump
    cache capitali[sz]e catch change clamp clean clear combine comment complete configure
    consolidate convert copy correct create cut debug decouple decrease dedupe deduplicate define
    delete deprecate disable document double downgrade drop edit eliminate enable enforce ensure
    escape expand export expose extend extract factor fill finish fix flatten fold format generate
    guard handle harden hide hoist implement import improve increase increment indent initiali[sz]e
    inline insert integrate introduce limit log lower lowercase make mark mend merge migrate
    moderni[sz]e modify move normali[sz]e optimi[sz]e organi[sz]e paralleli[sz]e parameteri[sz]e
    patch pin polish port prefix prepend prevent pull put raise rearrange redo reduce refactor
    reformat regenerate reimplement reject relocate remove rename reorder reorgani[sz]e repair
    rephrase replace reset resolve restore restrict restructure retry return reverse revert revise
    reword rework rewrite round sanitise sanitize save scaffold set shorten shrink silence simplify
    skip solve sort speed split standardi[sz]e stop store strip substitute support swap switch sync
    take teach throw tidy tighten translate trim tune turn tweak uncomment undo unify update
    upgrade uppercase use vectori[sz]e wire wrap write
"""
_VERB = f"(?:{'|'.join(_CHANGES.split())})"
_LEAD = (
    r"(?:(?:please|kindly|now|just|also|first|then|next|finally|so|try to|go ahead and|let'?s|help"
    r"(?: me)?(?: to)?|(?:can|could|would|will) (?:you|we)|(?:i|we|you)(?:'d| would)? "
    r"(?:want|need|like|have)(?: you)? to|(?:we|you) (?:should|must)),? )*"
)
_OBJECT = (
    r"(?:it|them|the|an?|this|that|these|those|its|their|all|any|every|each|what\w*|up|name)\b"
)
_REQUEST = re.compile(
    rf"(?:^|[,:] ){_LEAD}{_VERB} (?!(?:is|are|does|fails)\b)"
    rf"|\b(?:and|then) {_LEAD}{_VERB} {_OBJECT}"
    rf"|^{_LEAD}get .*\b(?:pass|passing|green|work|working|rid)\b"
    r"|^(?:the|name|it|this|all|every|our)\b.*\b(?:should|must|needs? to|ought to)\b"
    rf"|^{_LEAD}(?:(?:have|give) (?:the|each|every|name) \w+ (?!of\b)|let (?!me\b|us\b)\w+ )"
    r"|^(?:i|we)(?:'d| would)? (?:want|need|like) (?:the|it|name)\b.* to "
)
# These open with such a verb, and want only words.
_FOR_WORDS = re.compile(
    rf"^{_LEAD}(?:(?:make|write|create|generate|put together) (?:me )?an? (?:\w+ )?(?:list|summary"
    r"|overview|table|guess|poem|report|explanation)\b(?!.*\b(?:in|to|as) name)|make sense"
    r"|break down|take a look|bring me|teach me|sort out (?:wh|how)|add up"
    r"|(?:extract|return) (?!.*\b(?:into|to|when|if|instead|function|method|class|helper)\b)"
    r"|use .* to (?:answer|explain|tell|find))"
)
_QUESTION = re.compile(
    rf"^{_LEAD}(?:what|why|how|where|which|who|when(?= (?:do|does|did|is|was|will)\b)|is|are|was"
    r"|were|does|did|do (?:we|i|you|the)|has|have|should|(?:can|could) i|explain|tell me)\b"
)
_LOOK = re.compile(rf"^{_LEAD}(?:run|execute|list|show|describe|summari[sz]e|read|check|count)\b")
# There is no end to the verbs for a change, but those that ask for words are few.
_ORDER = re.compile(
    rf"^{_LEAD}(?!(?:analy[sz]e|answer|audit|calculate|classify|compare|compute|consider|define"
    r"|determine|diagnose|estimate|examine|explore|get|give|identify|inspect|interpret|investigate"
    r"|locate|look|name|open|outline|print|quote|rank|rate|recommend|report|say|scan|search|see"
    r"|state|study|suggest|tell|test|trace|understand|verify|view|about|at|for|from|in|of|on|to|with"
    r"|and|but|if|when|can|could|will|would|do|please)\b)"
    r"[a-z-]+ (?:and \w+ )?(?:the|an?|this|these|all|every\w*|each|our|my|name)\b"
)
_NAME = re.compile(r"`[^`\n]*`|\b\w+(?:[./\\]\w+)+")
_LONGEST_SENTENCE = 1000


def without_names(instruction: str) -> str:
    """`fix.py` and `add_user` are names, not what the user wants done."""
    return _NAME.sub(" name ", instruction.casefold())


def _sentences(instruction: str) -> list[str]:
    parts = re.split(r"[.?!;\n]| - ", without_names(instruction).replace("\u2019", "'"))
    return [" ".join(part.split()).lstrip("-* ")[:_LONGEST_SENTENCE] for part in parts]


def changes_asked(instruction: str) -> int:
    return sum(
        len(_REQUEST.findall(sentence))
        for sentence in _sentences(instruction)
        if not (_QUESTION.match(sentence) or _FOR_WORDS.match(sentence))
    )


def is_an_order(instruction: str) -> bool:
    """It opens with a verb that is not known to leave the files alone."""
    return bool(_ORDER.match(_sentences(instruction)[0])) and not only_looks(instruction)


def is_question(instruction: str) -> bool:
    first = _sentences(instruction)[0]
    return bool(_QUESTION.match(first) or _FOR_WORDS.match(first)) and not changes_asked(
        instruction
    )


def only_looks(instruction: str) -> bool:
    """A question, or a request such as "Run the tests"."""
    is_look = _LOOK.match(_sentences(instruction)[0]) and not changes_asked(instruction)
    return bool(is_look) or is_question(instruction)
