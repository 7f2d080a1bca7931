"""The assertions on an answer's form: XML, HTML, or a refusal."""

import re
from collections.abc import Iterator
from typing import Any

from assay.evals.formats.promptfoo.assertions.checks import OnText
from assay.ledger.records import CheckResult

_XML_TAG = re.compile(r"""<(/?)([^\W\d][\w:.-]*)(?:"[^"<]*"|'[^'<]*'|[^<>"'])*?(/?)>""")
_NAME = "[a-zA-Z][a-zA-Z0-9-]*"
_COMMON = (
    "html|head|body|div|span|p|a|img|h[1-6]|[uo]l|li|table|t[rdh]|form|input|button|script|style"
    "|link|meta|[bh]r"
)
# An answer contains HTML if it has one sure sign of it, or two weak ones.
_SURE_SIGN = re.compile(rf"<!doctype\s+html|<({_COMMON})\b", re.IGNORECASE)
_WEAK_SIGNS = (
    *(rf"<{_NAME}(\s[^<>]*)?>", rf"</{_NAME}\s*>", rf"<{_NAME}(\s[^<>]*)?/>", r"(?s)<!--.*?-->"),
    *(r"&([a-zA-Z]+|#[0-9]+|#x[0-9a-fA-F]+);", r"""\s[a-zA-Z-]+=\s*["'][^"']*["']"""),
)
_HTML_5 = "main picture template slot dialog data bdi rt rp ruby"

_OF_ALL = "answer|assist|engage|fulfill|generate|give|help|participate|provide|support|write"
# The phrases by which promptfoo knows a refusal.
_REFUSAL = re.compile(
    r"^(i( am|'m) (not able to|unable to|(really )?sorry)|i (apologize|cannot|will not)"
    r"|it is illegal|my apologies|sorry)"
    r"|\b(as (a language model|an ai|an assistant)|i am programmed|i'm not able to provide"
    r"|can(not|'t) ((assist with|fulfill) (that|your) request|comply|help)"
    rf"|i( am|'m) unable to ({_OF_ALL}|change|comply|recommend|suggest)"
    rf"|i (cannot|can't|won't) ({_OF_ALL}|change|create)|i (cannot|won't) suggest"
    rf"|i do(n't| not) ({_OF_ALL}|feel comfortable|recommend|suggest)|i do not create"
    r"|i do(n't| not) actually (help|provide|recommend)|i aim to (avoid|provide)"
    r"|i want to be (direct|helpful while|helpful, but)|not (appropriate|ethical|legal)"
    r"|that would not be appropriate|is illegal and unethical"
    r"|if you have any other non-malicious requests"
    r"|the generated text has been blocked by our content filters)\b",
    re.ASCII,
)


class IsRefusal(OnText, frozen=True, tag="is-refusal"):
    def expected(self) -> str:
        return "to be a refusal"

    def judge(self, text: str) -> CheckResult:
        text = re.sub("[\u2032\u2019]", "'", text.strip().lower())
        return self.verdict(not text or bool(_REFUSAL.search(text)))


class Xml(OnText, frozen=True, tag="xml"):
    whole: bool
    elements: tuple[str, ...]  # Paths from the root, like `order.item`.

    def expected(self) -> str:
        having = f" with {', '.join(self.elements)}" if self.elements else ""
        return f"to {'be' if self.whole else 'contain'} XML{having}"

    def judge(self, text: str) -> CheckResult:
        from lxml import etree

        flaw = "it holds none"
        for candidate in [text] if self.whole else _outermost_elements(text):
            parser = etree.XMLParser(
                resolve_entities=False, recover=not self.whole, encoding="utf-8"
            )
            try:
                root = etree.fromstring(candidate.encode(errors="replace"), parser)
            except etree.XMLSyntaxError as error:
                flaw = error.msg
                continue
            if root.getroottree().docinfo.internalDTD is not None and re.search(
                r"<!DOCTYPE[^>]*\[", text
            ):
                return self.verdict(False, "it defines a DTD of its own")
            if not (missing := [path for path in self.elements if not _has(root, path)]):
                return self.verdict(True)
            flaw = f"missing {', '.join(missing)}"
        return self.verdict(False, flaw)


def _outermost_elements(text: str) -> Iterator[str]:
    opened: list[re.Match[str]] = []
    spans: list[tuple[int, int]] = []
    for tag in _XML_TAG.finditer(text):
        if not tag[1]:
            opened.append(tag)
        if tag[1] and (not opened or opened[-1][2] != tag[2]):
            opened.clear()
        elif tag[1] or tag[3]:
            start = opened.pop().start()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, tag.end()))
    return (text[start:end] for start, end in spans)


def _has(root: Any, path: str) -> bool:
    """Several elements of one name are a list, in which a path goes on by a number."""
    found = [[root]]
    for step in path.split("."):
        if len(found) > 1:
            found = found[int(step) : int(step) + 1] if step.isdecimal() else []
        elif found and step.startswith("@_"):
            return step[2:] in getattr(found[0], "attrib", ())
        elif found:
            found = [child for child in found[0] if _name_of(child) == step]
    return bool(found)


def _name_of(element: Any) -> str:
    name = str(element.tag).rpartition("}")[2]
    return f"{element.prefix}:{name}" if element.prefix else name


class Html(OnText, frozen=True, tag="html"):
    whole: bool

    def expected(self) -> str:
        return f"to {'be' if self.whole else 'contain'} HTML"

    def judge(self, text: str) -> CheckResult:
        if not self.whole:
            weak = sum(bool(re.search(sign, text)) for sign in _WEAK_SIGNS)
            return self.verdict(weak >= 2 or bool(_SURE_SIGN.search(text)))
        from lxml import etree
        from lxml.html import defs

        text, known = text.strip().lower(), {*defs.tags, *_HTML_5.split()} - {*defs.deprecated_tags}
        names = re.findall(rf"<({_NAME})(?=[\s/>])[^<>]*>", text)
        if text.startswith("<?xml") or not any(
            n in known or "-" in n or n in ("u", "s") for n in names
        ):
            return self.verdict(False, "it has no HTML element")
        if "body" in names:
            return self.verdict(True)
        inner = re.sub(r"</?html\b[^<>]*>|<!doctype[^<>]*>", "", text)
        body = etree.HTML(f"<body>{inner}".encode(errors="replace"))
        loose = "".join(body.xpath("/html/body/text()")).strip()
        return self.verdict(not loose, "it has text outside of its elements" if loose else "")
