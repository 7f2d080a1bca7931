"""The tools that a case offers: written out, or brought by its data."""

from typing import Any

import msgspec
from msgspec import Struct

from assay.core.files.place import Place
from assay.core.files.scalars import as_data, as_text
from assay.core.templates.errors import TemplateError
from assay.core.templates.rendering import Variables, fill, is_template
from assay.evals.cases.keys import WrittenTool
from assay.evals.cases.prompts import MessageTemplate
from assay.evals.folder import Folder
from assay.models.records import Tool
from assay.models.schemas import parsed_if_json, validator_for

# Data sets of function calls, such as BFCL, name types as the function's own language does.
_TYPES_BY_NAME = {
    **dict.fromkeys(("dict", "hashmap"), "object"),
    **dict.fromkeys(("list", "tuple", "arraylist", "array"), "array"),
    **dict.fromkeys(("float", "double"), "number"),
    **dict.fromkeys(("int", "long"), "integer"),
    **dict.fromkeys(("str", "char", "string"), "string"),
    **dict.fromkeys(("bool", "boolean"), "boolean"),
}


class Tools(Struct, frozen=True):
    declared: tuple[Tool, ...] = ()
    results: dict[str, MessageTemplate] = {}
    source: MessageTemplate | None = None  # `tools: "{{ functions }}"`, which each case fills.


class _Function(Struct):
    """It has no canned result, since that is a template, and data is never rendered."""

    name: str
    description: str = ""
    parameters: dict[str, Any] | None = None


def read_tools(written: Any, place: Place, folder: Folder) -> Tools:
    if isinstance(written, str) and is_template(written):
        return Tools(source=MessageTemplate("tool", written, place))
    tools, results = [], {}
    for index, item in enumerate(place.read(folder.data(written, place), list[dict[str, Any]])):
        tool = (place / index).read(item, WrittenTool)
        tools.append(_declared(tool, as_data(tool.parameters), place / index))
        if tool.result is not msgspec.UNSET:
            result = as_text(folder.text(tool.result, place / index))
            results[tool.name] = MessageTemplate("tool", result, place / index / "result")
    return Tools(tuple(tools), results)


def tools_offered(written: Tools, variables: Variables, place: Place) -> tuple[Tool, ...]:
    """`place` is the case's."""
    if not (source := written.source):
        return written.declared
    try:
        value = as_data(fill(source.text, variables))
    except TemplateError as error:
        raise place.error(f"`tools`: {error}") from None
    value = parsed_if_json(value)  # An expression gives JSON, and so does a table's cell.
    tools = []
    for item in (place / "tools").read(value, list[dict[str, Any]]):
        function = (place / "tools").read(item.get("function", item), _Function)
        tools.append(_declared(function, _with_json_types(function.parameters), place))
    return tuple(tools)


def _declared(tool: WrittenTool | _Function, parameters: Any, place: Place) -> Tool:
    parameters = parameters or {"type": "object", "properties": {}}
    with (place / "parameters").blamed_for(ValueError):
        validator_for(parameters)
    return Tool(tool.name, tool.description, parameters)


def _with_json_types(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    schema = dict(schema)
    if isinstance(name := schema.get("type"), str):
        schema["type"] = _TYPES_BY_NAME.get(name.lower(), name)
        if name in ("any", ""):
            del schema["type"]
    if "items" in schema:
        schema["items"] = _with_json_types(schema["items"])
    if isinstance(properties := schema.get("properties"), dict):
        schema["properties"] = {key: _with_json_types(each) for key, each in properties.items()}
    return schema
