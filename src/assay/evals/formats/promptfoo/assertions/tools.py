"""A provider's tools, in any vendor's spelling, and the assertions on calls of them."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from assay.core.files.place import Place
from assay.evals.cases.prompts import MessageTemplate
from assay.evals.cases.tools import Tools, tools_offered
from assay.evals.checks.base import Answer, Check
from assay.evals.formats.promptfoo.assertions.json_answers import objects_in
from assay.evals.formats.promptfoo.assertions.outputs import output_of
from assay.evals.formats.promptfoo.config.format import unsupported
from assay.evals.formats.promptfoo.config.remarks import notice
from assay.ledger.records import CheckResult
from assay.models.records import Tool
from assay.models.schemas import find_violation, parse_json


def read_tools(written: Any, place: Place, *, replaced: bool) -> tuple[Tool, ...]:
    functions = list(_functions(written, place, replaced))
    source = Tools(source=MessageTemplate("tool", "{{ functions }}", place))
    return tools_offered(source, {"functions": functions}, place) if functions else ()


def _functions(item: Any, place: Place, replaced: bool) -> Iterator[dict[str, Any]]:
    match item:
        case list():
            for inner in item:
                yield from _functions(inner, place, replaced)
        case {"function": inner} | {"toolSpec": inner} | {"tools": inner}:
            yield from _functions(inner, place, replaced)
        case {"functionDeclarations": inner} | {"function_declarations": inner}:
            yield from _functions(inner, place, replaced)
        case {"name": name} if item.get("type", "function") in ("function", "custom"):
            schema = item.get("parameters") or item.get("input_schema") or item.get("inputSchema")
            schema = schema.get("json", schema) if isinstance(schema, dict) else schema
            yield {
                "name": name,
                "description": item.get("description", ""),
                "parameters": _lowered(schema),
            }
        case _:
            name = str(item.get("type") or next(iter(item), "") if isinstance(item, dict) else item)
            if not replaced:
                raise unsupported(name, place, "A tool is a function, with a name and parameters.")
            notice(f"--model leaves out the tool `{name}`, which is its vendor's own.", place)


def _lowered(schema: Any) -> Any:
    """Google writes types in capitals."""
    if not isinstance(schema, dict):
        return schema
    return {
        key: value.lower() if key == "type" and isinstance(value, str) else _lowered(value)
        for key, value in schema.items()
    }


class ValidCalls(Check, frozen=True, tag="valid-calls"):
    one_function: bool  # The older form, in which the output is one call and no list.

    def expected(self) -> str:
        return "to call the tools that it has, with arguments that fit them"

    async def grade(self, answer: Answer) -> CheckResult:
        output = output_of(answer)
        key = "function_call" if self.one_function else "tool_calls"
        output = output.get(key, output) if isinstance(output, dict) else output
        calls = [{"function": output}] if self.one_function else output
        if not isinstance(calls, list) or not calls:
            return self.verdict(False, "it called no tool")
        schemas = {tool.name: tool.parameters for tool in answer.job.request.tools}
        flaw = next(filter(None, (_flaw_in(call, schemas) for call in calls)), "")
        return self.verdict(not flaw, flaw)


def _flaw_in(call: Any, schemas: dict[str, Any]) -> str | None:
    match call:
        case {"function": {"name": str(name), "arguments": str(arguments)}}:
            if name not in schemas:
                return f"it called {name}, which it does not have"
            try:
                return find_violation(schemas[name], parse_json(arguments))
            except ValueError as error:
                return str(error)
    return "it made no call in that form"


class ToolCallF1(Check, frozen=True, tag="tool-call-f1"):
    names: tuple[str, ...]
    threshold: float
    negated: bool

    def expected(self) -> str:
        side = "under" if self.negated else "at least"
        return f"an F1 of {side} {self.threshold:g} for calls of {', '.join(self.names)}"

    async def grade(self, answer: Answer) -> CheckResult:
        called, wanted = set(_names_in(output_of(answer))), set(self.names)
        precision, recall = (len(called & wanted) / (len(names) or 1) for names in (called, wanted))
        score = 2 * precision * recall / (precision + recall or 1)
        made = f"it called {', '.join(sorted(called)) or 'no tool'}"
        return self.verdict((score >= self.threshold) != self.negated, made, score)


def _names_in(output: Any, listed: bool = False) -> Iterator[str]:
    match output:
        case str() if not listed:
            found: Any = None
            with suppress(ValueError):
                found = [parse_json(output)]
            for item in found or objects_in(output):
                yield from _names_in(item, isinstance(item, str))
        case list(items) | {"tool_calls": list(items)} | {"toolCall": {"functionCalls": items}}:
            for item in items:
                yield from _names_in(item, listed=True)
        case {"functionCall": {"name": str(name)}}:
            yield name
        case {"type": "tool_use" | "function_call", "name": str(name)}:
            yield name
        case {"function": {"name": str(name)}} | {"name": str(name)} if listed:
            yield name
