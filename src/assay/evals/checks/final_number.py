"""Which of the numbers in an answer is the one that it gives as its result."""

import re
from collections.abc import Callable

from assay.core.numerals import CURRENCY, Numeral, in_ascii_digits, numerals_in

_LONGEST_STATEMENT = 1000
_LATEX = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\{([,.])\}", r"\1"),
        (r"\\([$%])", r"\1"),
        (r"\\!|\\(?:left|right|displaystyle)\b|\^\{?\\circ\}?", ""),
        (r"(?:\\[,;: ]|\\q?quad\b)+", " "),
        (r"\\(?:textbf|mathbf|boldsymbol)\{(\$?-?[\d.,]++)\}(?!\}|\\|[/^])", r"**\1**"),
        (r"\\(?:text|math|mbox|bold)[a-z]*+\{([^{}]*+)\}", r"\1"),
        (r"\\(?:times|cdot)(?![a-z])", "*"),
        (r"\\approx", "≈"),
        (r"\\pi(?![a-z])", "π"),
        (r"\\sqrt(?:\[\d\])?(?:\{([^{}]*+)\})?", r"√\1"),
        (r"([\^_])\{(-?\w++)\}", r"\1\2"),
        (r"\\[dtc]?frac ?(\d) ?(\d)", r"\\frac{\1}{\2}"),
        (r"(?<=\d)(?=\\[dtc]?frac)", " "),
        (r"\\[dtc]?frac\{ ?(-?[$\d.,]++) ?\}\{ ?(-?[\d.,]++) ?\}", r"\1/\2"),
        # A fraction of anything else is a formula, none of whose parts is the result.
        (r"\\[dtc]?frac(?:\{(?:[^{}]|\{[^{}]*+\})*+\}){2}", "√0"),
        (r"(?<=[={]) ?- (?=\$?\d)", "-"),
        (r"\}[$\\) ]*+or[$\\( ]*+(?<=\\)boxed\{", " or "),
        (r"\\[()\[\]]|\$\$", " "),
    )
]
_MINUS = re.compile(r"(?:(?:^|(?<=\bis )|(?<=: ))[Mm]inus (\**)|-(\*\*))(?=\$?\d)")
_DRESS = r"[\s*_`\"'$]*"
_NUMBER_NEXT = (
    rf"[\s*_`\"'~≈]*+(?:(?:about|approximately|roughly|exactly) )?[*_]*+"
    rf"(?:-|negative )?{CURRENCY}* ?-?\.?\d"
)
_LABEL = (
    r"\b(?:(?:final_?)?answer(?: to (?:the|this|your) (?:question|problem))?"
    r"|antwort|réponse|respuesta|resposta|risposta|ответ)|答案|答え?"
)
_MARK = re.compile(
    r"(?P<box>\\(?:boxed|fbox) ?\{|<answer>)"
    # Markdown's headings, such as `#### 2. Add them`, start in the same way.
    rf"|(?<!#)####(?![ *]*+\d+[.):][ *]++\w)(?={_NUMBER_NEXT})"
    rf"|(?:{_LABEL})(?:[*_\"]*+ ?[:=]|(?: is| would be|是|为|は)[*_]*+(?::|(?={_NUMBER_NEXT})))"
    r"|^[#* ]++(?:final )?answer[* ]*+$",
    re.IGNORECASE | re.MULTILINE,
)
_CHECKING = re.compile(r"(?:check|verify|confirm)(?:ing)? (?:the|our|my|this) (?:final )?$", re.I)
_BOXED = re.compile(r"(?:[^{}<]|\{[^{}]*+\})*+")
_STATEMENT = re.compile(
    rf"(?:{_DRESS}\n)?(.*?)(?:(?<!\b[A-Z][a-z])(?<!rs)[.!?]\**\s|。|, ?\"\w+\":|$)",
    re.MULTILINE,
)
_FIRST_STEP = re.compile(r"[\s*#]*+(?:1[.)]\** +\**[^\W\d]|Step 1\b)")
_EXPLANATION = re.compile(
    r"\W*+(?:explanation|reason|check|verif|working|solution|note|here)", re.I
)
_ASIDE = re.compile(r"\((?=[^\W\d])[^()]*+\)|(?<=[\w*%$] )\([^()]*+\)(?! ?[-+*/=])")
_CLAUSE_END = re.compile(r"[,;] |\b(?:because|since|which)\b|—")
_LEADS = re.compile(_NUMBER_NEXT, re.IGNORECASE)
_LARGER_UNIT = r"(?:years?|weeks?|days?|hours?|hrs?|h|minutes?|mins?|feet|ft|pounds?|lbs?|dollars?)"
_GOES_ON = re.compile(
    rf"%?(?:(?: [^\W\d]+)?,? (?:or|and|to) |, | ?[+÷±*] ?| [-x] | ?{_LARGER_UNIT} )"
    rf"[ (]*+{CURRENCY}?-?\d"
)
_FORMULA = re.compile(
    r"(?:(?<![-\w])>|[<≤≥±]|\\(?:pm|[lg]eq?)|\b[a-z] ?[+/]) ?-?\d|\d(?:[xy]\b| ?[+] ?[a-z]\b)"
)
_UNKNOWN = re.compile(r"\b([a-z]) ?=")
_PREPOSITION = r"(?:over|after|in|for|during|within|across|per|every|from|to|with|than|out of|not)"
_CIRCUMSTANCE = re.compile(rf"\b{_PREPOSITION} (?:the |an? |all )?\**$", re.IGNORECASE)
_LAST_ASIDE = re.compile(rf"\({_PREPOSITION} [^()]*+\)\W*+$")
_FOOTNOTE = re.compile(r"\W*+(?:note|(?:double-)?check|verification)\**:", re.IGNORECASE)
_DENIED = re.compile(r"(?:\bnot|n't) \**$")


def final_numerals(answer: str, question: str) -> list[Numeral]:
    """One numeral; none if it gives no number; several if nothing tells which is meant."""
    text = _readable(answer)
    digits = [found.start() for found in re.finditer("[0-9]+", text)]
    if not digits:
        return []
    for mark in reversed([*_MARK.finditer(text)]):
        if _CHECKING.search(text, max(0, mark.start() - 30), mark.start()):
            continue
        rest = text[mark.end() : mark.end() + _LONGEST_STATEMENT]
        found = (_BOXED if mark["box"] else _STATEMENT).match(rest)
        assert found
        statement = _ASIDE.sub("", found[0])
        numerals = _stated(statement, question)
        if mark["box"] or digits[-1] < mark.end() + found.end():
            return numerals
        # "Answer:" may also head the whole working, whose first number is not its result.
        is_direct = _LEADS.match(statement) and "=" not in statement
        has_worked = digits[0] < mark.start() or _EXPLANATION.match(rest, found.end())
        if numerals and (is_direct or has_worked) and not _FIRST_STEP.match(rest):
            return numerals
    lines = [line for line in text.split("\n") if not _FOOTNOTE.match(line)]
    last = next((line for line in reversed(lines) if re.search("[0-9]", line)), "")
    return _unmarked(last) or _affirmed(text)[-1:]


def has_decimal_commas(answer: str) -> bool:
    """Whether some of its numbers can be read only with those, and none only with points."""
    numerals = [n for n in numerals_in(_readable(answer)) if n.value is not None]
    return any(n.with_point is None for n in numerals) and all(
        n.with_comma is not None for n in numerals
    )


def _readable(text: str) -> str:
    text = in_ascii_digits(text)
    if "\\" in text or "{" in text or "$$" in text:
        for pattern, replacement in _LATEX:
            text = pattern.sub(replacement, text)
    return _MINUS.sub(r"\1\2-", text)


def _stated(statement: str, question: str) -> list[Numeral]:
    if len({*_UNKNOWN.findall(statement)}) > 1:
        return [*numerals_in(statement)]
    first_clause = _CLAUSE_END.split(statement, 1)[0]
    if not _LEADS.match(statement) or re.search("[=≈]", first_clause):
        statement = re.split("=>?|≈", statement if "=" not in first_clause else first_clause)[-1]
    numerals = [*numerals_in(statement)]
    if _FORMULA.search(_CLAUSE_END.split(statement, 1)[0]):
        return [numeral._replace(with_point=None, with_comma=None) for numeral in numerals]
    if len(numerals) < 2 or any(_GOES_ON.match(statement, n.end) for n in numerals[:1]):
        return numerals
    if _LEADS.match(statement):
        return numerals[:1]
    given = {numeral.value for numeral in numerals_in(_readable(question))}
    signs: tuple[Callable[[Numeral], bool], ...] = (
        lambda numeral: _is_bold(numeral, statement),
        lambda numeral: numeral.value not in given,
        lambda numeral: not _is_circumstance(numeral, statement),
    )
    for sign in signs:
        numerals = [*filter(sign, numerals)] or numerals
    return numerals


def _unmarked(line: str) -> list[Numeral]:
    """The last number, unless a single one in its line is set in bold."""
    if len(line) > _LONGEST_STATEMENT:
        return []
    numerals = _affirmed(_LAST_ASIDE.sub("", line))
    bold = [n for n in numerals if _is_bold(n, line) and not _is_circumstance(n, line)]
    return bold if len(bold) == 1 and "=" not in line[bold[0].end :] else numerals[-1:]


def _affirmed(text: str) -> list[Numeral]:
    return [n for n in numerals_in(text) if not _DENIED.search(text, max(0, n.start - 8), n.start)]


def _is_bold(numeral: Numeral, text: str) -> bool:
    """At the start of a bold span that is no heading or number of a step."""
    before = text[: numeral.start].rstrip("$ ")
    span, closed, _ = text[numeral.end :].partition("**")
    is_heading = before.strip() == "**" and (span[:1] in (".", ")") or span.endswith(":"))
    return before.endswith("**") and before.count("**") % 2 == 1 and bool(closed) and not is_heading


def _is_circumstance(numeral: Numeral, text: str) -> bool:
    return bool(_CIRCUMSTANCE.search(text, max(0, numeral.start - 20), numeral.start))
