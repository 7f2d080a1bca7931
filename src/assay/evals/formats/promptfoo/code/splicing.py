"""Variables put into an assertion's code. One that a file brought can never become code."""

import re
from contextlib import suppress

from assay.core.files.place import Place
from assay.evals.formats.promptfoo.config import javascript, nunjucks
from assay.models.schemas import parse_json

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_TAG = re.compile(r"\{\{.*?\}\}", re.DOTALL)
_MARK = "\U000f0000"
# Strings, and the comments and regexes in which a quote opens none.
_TOKEN = re.compile(
    r"""(?P<text>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`)|//[^\n]*|/\*.*?\*/"""
    r"|(?P<regex>(?<=[(,=:!&|\0])\s*/(?:\\.|[^/\\\n])+/)",
    re.DOTALL,
)


def spliced(
    code: str, scope: nunjucks.Scope, from_data: set[str], place: Place, *, is_python: bool
) -> str:
    risky = {
        name
        for name in nunjucks.words_in_tags(code) & from_data
        if not _NUMBER.fullmatch(javascript.stringify(scope[name]).strip('"'))
    }
    if not risky:
        return nunjucks.render(code, scope, place)
    name = min(risky)
    way = f"context['vars'][{name!r}]" if is_python else f"context.vars[{name!r}]"
    refusal = place.error(
        f"This would run the variable {name!r}, which comes from a file, as "
        f"{'Python' if is_python else 'JavaScript'}. Read it as {way}."
    )
    if is_python or "{%" in code:
        raise refusal
    masked = _TAG.sub(lambda tag: _MARK * len(tag[0]), code)
    tokens = list(_TOKEN.finditer(f"\0{masked}"))

    def filled(tag: re.Match[str]) -> str:
        text = nunjucks.render(tag[0], scope, place)
        if not nunjucks.words_in_tags(tag[0]) & risky:
            return text
        within = next((t for t in tokens if t.start() <= tag.start() + 1 < t.end()), None)
        if within and not within["regex"]:
            return _escaped(text)
        if not within:
            with suppress(ValueError):
                parse_json(text)
                return f"JSON.parse('{_escaped(text)}')"
        raise refusal

    return _TAG.sub(filled, code)


def _escaped(text: str) -> str:
    """Escapes alone: the text itself within any string, and never a statement outside of one."""
    units = map(ord, javascript.code_units(text))
    return "".join(f"\\x{unit:02x}" if unit < 256 else f"\\u{unit:04x}" for unit in units)
