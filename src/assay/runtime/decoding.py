"""Strict decoding of our own decisions, and the repairs that add nothing to what was said."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from assay.core.encoding import to_json_text
from assay.core.files.formats.json_rows import without_repeats
from assay.core.files.nesting import TOO_DEEP, require_shallow
from assay.core.files.scalars import as_text
from assay.ledger.records import ToolCall
from assay.models.records import Request
from assay.runtime.denials import denies

PROSE_REMOVED = "removed text around the JSON"

_LONGEST_REPAIRED = 1_000_000
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*[}\]])', re.DOTALL)
_FENCE = re.compile(r"```[\w-]*+[ \t]*+\n?+(.*)```", re.DOTALL)
_OPENING = re.compile(r'\{|\[(?=\s*[\[{"\d\]])')
_MISTRAL_CALL = re.compile(r"\[TOOL_CALLS\]\s*([\w.-]+)\s*\[ARGS\]|to=functions\.([\w.-]+)")
_XML_CALL = re.compile(r"<function=([\w.-]+)>|<tool_call>\s*([\w.-]+)\s*(?=<arg_key>)")
_XML_VALUE = r"((?:(?!<parameter=|<arg_key>).)*?)"
_XML_ARGUMENT = re.compile(
    rf"<parameter=([\w.-]+)>\n?{_XML_VALUE}\n?</parameter>"
    rf"|<arg_key>([\w.-]+)</arg_key>\s*<arg_value>{_XML_VALUE}</arg_value>",
    re.DOTALL,
)
_WORD_START, _WORD_END = re.compile(r"(?<![\w.-])"), re.compile(r"(?!\w|\.\d)")


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


_decoder = json.JSONDecoder(object_pairs_hook=without_repeats, parse_constant=_refuse_constant)


class Decoded(NamedTuple):
    data: Any
    repairs: tuple[str, ...]


def decode_json(text: str) -> Decoded:
    """The one JSON value in `text`. Raises ValueError if there is none, or more than one."""
    try:
        decoded = _decode_with_repairs(text)
        require_shallow(decoded.data)
        json.dumps(decoded.data, ensure_ascii=False, allow_nan=False).encode()
    except RecursionError:
        raise ValueError(f"it is {TOO_DEEP}") from None
    except UnicodeEncodeError:
        raise ValueError("it holds half of a \\u escape pair") from None
    return decoded


def _decode_with_repairs(text: str) -> Decoded:
    repairs: list[str] = []
    if fenced := _FENCE.fullmatch(text.strip()):
        text = fenced[1]
        repairs.append("removed a code fence")
    try:
        return Decoded(_decoder.decode(text), tuple(repairs))
    except json.JSONDecodeError:
        if len(text) > _LONGEST_REPAIRED or not (opening := _OPENING.search(text)):
            raise ValueError("it is not JSON") from None
    rest = text[opening.start() :]
    tidied = _STRING_OR_TRAILING_COMMA.sub(lambda found: found[1] or "", rest)
    try:
        # Only from the first bracket: a value found further in could be a piece of a broken one.
        data, end = _decoder.raw_decode(tidied)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON ({error.msg})") from None
    if _OPENING.search(tidied, end):
        raise ValueError("it holds more than one JSON value")
    if not rest.startswith(tidied[:end]):
        repairs.append("removed a trailing comma")
    if text[: opening.start()].strip() or tidied[end:].strip():
        repairs.append(PROSE_REMOVED)
    return Decoded(data, tuple(repairs))


def decode_calls(text: str, request: Request) -> tuple[ToolCall, ...] | str:
    """The tool calls that `text` spells out; or the final answer, in the prompted form."""
    if named := _XML_CALL.search(text):
        return (_xml_call(named[1] or named[2], text[named.end() :], request),)
    if named := _MISTRAL_CALL.search(text):
        return (ToolCall(named[1] or named[2], decode_json(text[named.end() :]).data),)
    data = decode_json(text).data
    if isinstance(data, dict) and data.keys() == {"answer"}:
        return "" if data["answer"] is None else as_text(data["answer"])
    if isinstance(data, dict):
        data = data.get("tool_calls", [data])
    if not isinstance(data, list) or not data:
        raise ValueError("it is not a tool call")
    return tuple(map(_json_call, data))


def _json_call(data: Any) -> ToolCall:
    match data:
        case {"function": dict() as function}:
            return _json_call(function)
        case {"name": str() as name, "arguments": given} | {
            "name": str() as name,
            "parameters": given,
        }:
            return ToolCall(name, decode_json(given).data if isinstance(given, str) else given)
    raise ValueError("a tool call needs `name` and `arguments`")


def _xml_call(name: str, text: str, request: Request) -> ToolCall:
    found = [(m[1] or m[3], m[2] if m[1] else m[4]) for m in _XML_ARGUMENT.finditer(text)]
    if _XML_CALL.search(text) or len(found) != text.count("<parameter=") + text.count("<arg_key>"):
        raise ValueError("the tool call is cut off, or there is more than one")
    tool = next((tool for tool in request.tools if tool.name == name), None)
    declared = tool.parameters.get("properties", {}) if tool else {}
    # These forms write every value as text, so the tool's schema says which are something else.
    typed = {
        key
        for key, schema in declared.items()
        if isinstance(schema, dict) and schema.get("type", "string") != "string"
    }
    pairs = [(key, decode_json(value).data if key in typed else value) for key, value in found]
    return ToolCall(name, without_repeats(pairs))


def doubt_about(decoded: Decoded, text: str, request: Request) -> str | None:
    """Why JSON that was cut out of prose may not be what the model decided."""
    if PROSE_REMOVED not in decoded.repairs:
        return None
    written = to_json_text(decoded.data)
    given = (message.content for message in request.messages if message.role in ("user", "tool"))
    if any(_squeezed(written) in _squeezed(content) for content in given):
        return "the JSON in it is copied from the text that was given"
    prose = re.sub(r"(?s)[{\[].*[}\]]", " ", text)
    return other_choice(decoded.data, prose, request.settings.schema)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def other_choice(data: Any, text: str, schema: Any) -> str | None:
    """Whether `text` leaves a closed choice in `data`, such as a verdict, open to doubt."""
    choices = set(_choices_in(schema))
    named = {choice for choice in choices if re.search(rf"(?i)\b{re.escape(choice)}", text)}
    if others := named - {as_text(value) for value in _scalars(data)}:
        return f"it also says {min(others)!r}"
    return "it may deny its own choice" if named and denies(text) else None


def _choices_in(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict) and isinstance(schema.get("enum"), list):
        yield from map(as_text, schema["enum"])
    elif isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from _choices_in(part)


def invented_value(data: Any, original: str) -> str | None:
    """A value in a model's restatement that the original does not hold as a whole word."""
    original = original.lower()
    for value in _scalars(data):
        spellings = {as_text(value), json.dumps(value, ensure_ascii=False).strip('"')}
        if not any(_holds_whole(original, spelling.lower()) for spelling in spellings):
            return as_text(value)
    return None


def _holds_whole(text: str, word: str) -> bool:
    start = -1
    while (start := text.find(word, start + 1)) >= 0:
        if _WORD_START.match(text, start) and _WORD_END.match(text, start + len(word)):
            return True
    return False


def _scalars(data: Any) -> Iterator[Any]:
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _scalars(item)
    else:
        yield data
