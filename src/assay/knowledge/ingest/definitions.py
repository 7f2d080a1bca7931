"""The names that a file of code defines, by tree-sitter."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from assay.core.encoding import shorten
from assay.core.errors import missing_extra

try:
    import tree_sitter_go
    import tree_sitter_javascript
    import tree_sitter_python
    import tree_sitter_rust
    import tree_sitter_typescript
    from tree_sitter import Language, Node, Parser
except ImportError:
    raise missing_extra("Indexing code", "symbols") from None

LANGUAGES = {
    **dict.fromkeys((".py", ".pyi"), tree_sitter_python.language),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), tree_sitter_javascript.language),
    **dict.fromkeys((".ts", ".mts", ".cts"), tree_sitter_typescript.language_typescript),
    ".tsx": tree_sitter_typescript.language_tsx,
    ".go": tree_sitter_go.language,
    ".rs": tree_sitter_rust.language,
}

# The five grammars never use one name for two things, so one table serves them all.
_NODES_BY_KIND = {
    "function": (
        "function_definition function_declaration generator_function_declaration "
        "function_signature function_item function_signature_item"
    ),
    "method": (
        "method_definition method_declaration method_signature "
        "abstract_method_signature method_elem"
    ),
    "class": "class_definition class_declaration abstract_class_declaration",
    "interface": "interface_declaration",
    "trait": "trait_item",
    "struct": "struct_item union_item",
    "enum": "enum_declaration enum_item",
    "type": "type_alias_declaration type_alias_statement type_spec type_alias type_item",
    "module": "mod_item internal_module",
    "macro": "macro_definition",
    "constant": "const_item static_item const_spec",
    "variable": (
        "variable_declarator var_spec assignment assignment_expression field_definition "
        "public_field_definition"
    ),
}
_KINDS = {node: kind for kind, nodes in _NODES_BY_KIND.items() for node in nodes.split()}
_HAVE_MEMBERS = ("class", "interface", "trait", "module", "type")
_FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function")
# What is defined inside these is local, or is data.
_OPAQUE = (*_FUNCTION_VALUES, "call", "call_expression", "object", "object_type", "for_statement")


@dataclass(frozen=True, slots=True)
class Definition:
    name: str  # With what holds it, as in `Cache.get`.
    kind: str
    first_line: int
    last_line: int
    summary: str  # The first line of its documentation.


@dataclass(frozen=True, slots=True)
class CodeOutline:
    summary: str
    definitions: list[Definition]
    has_errors: bool  # Then some definitions may be missing.


@cache
def _parser(suffix: str) -> Parser:
    return Parser(Language(LANGUAGES[suffix]()))


def outline(code: str, suffix: str) -> CodeOutline:
    root = _parser(suffix).parse(code.encode()).root_node
    return CodeOutline(_docstring(root), list(_definitions(root)), root.has_error)


def _definitions(root: Node) -> Iterator[Definition]:
    waiting = [(root, "", False)]  # A node, the name of what holds it, and whether that is a type.
    while waiting:
        node, owner, in_type = waiting.pop()
        if node.type == "impl_item":
            owner, in_type = _joined(owner, _type_name(node.child_by_field_name("type"))), True
        elif node.type in _KINDS:
            kind = _kind(node, in_type)
            if node.type == "method_declaration":
                owner = _type_name(node.child_by_field_name("receiver"))
            names = [_joined(owner, name) for name in _names(node)] if kind else []
            first, last = node.start_point[0] + 1, node.end_point[0] + 1
            yield from (Definition(name, kind, first, last, _summary(node)) for name in names)
            if kind not in _HAVE_MEMBERS or not names:
                continue
            owner, in_type = names[0], kind != "module"
        elif node.type in _OPAQUE:
            continue
        waiting += [(child, owner, in_type) for child in reversed(node.named_children)]


def _kind(node: Node, in_type: bool) -> str:
    """Empty for what is not worth listing: an import under a new name, or a plain variable."""
    kind = _KINDS[node.type]
    if kind == "variable":
        value = node.child_by_field_name("value") or node.child_by_field_name("right")
        statement = node.parent and node.parent.parent
        is_exported = statement and statement.type == "export_statement"
        is_import = value and _text(value).startswith("require(")
        is_notable = is_exported or any(name[:1].isupper() for name in _names(node))
        if value and value.type in _FUNCTION_VALUES:
            kind = "function"
        elif in_type or is_import or not is_notable:
            return ""
    return "method" if kind == "function" and in_type else kind


def _names(node: Node) -> list[str]:
    fields = ("name", "left", "property")
    named = next(filter(None, map(node.children_by_field_name, fields)), [])
    names = [_text(name).partition("[")[0] for name in named]
    names = [n.removeprefix("module.").removeprefix("exports.") for n in names]
    names = [name.replace(".prototype.", ".") for name in names]
    return [name for name in names if _is_a_name(name)]


def _is_a_name(name: str) -> bool:
    parts = name.replace("$", "_").lstrip("#").split(".")
    return name not in ("_", "exports") and all(part.isidentifier() for part in parts)


def _type_name(node: Node | None) -> str:
    """`Cache`, of `(c *Cache[K])` or `store::Cache<K>`."""
    waiting = [node] if node else []
    while waiting:
        if (current := waiting.pop()).type in ("type_identifier", "primitive_type"):
            return _text(current)
        waiting += reversed(current.named_children)
    return ""


def _joined(owner: str, name: str) -> str:
    return ".".join(filter(None, (owner, name)))


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _summary(node: Node) -> str:
    body = node.child_by_field_name("body")
    is_python = node.type in ("function_definition", "class_definition")
    return _docstring(body) if body and is_python else _comment_above(node)


def _docstring(block: Node) -> str:
    first = next((child for child in block.named_children if child.type != "comment"), None)
    string = first.named_child(0) if first and first.type == "expression_statement" else None
    parts = string.named_children if string else []
    return _first_line("".join(_text(part) for part in parts if part.type == "string_content"))


def _comment_above(node: Node) -> str:
    # The comment stands above `export const` or `type`, not above the name.
    while node.parent and node.parent.parent and node.parent.start_point[0] == node.start_point[0]:
        node = node.parent
    comment = ""
    while (above := node.prev_named_sibling) and above.end_point[0] >= node.start_point[0] - 1:
        is_trailing = (before := above.prev_named_sibling) and (
            before.end_point[0] == above.start_point[0] and "comment" not in before.type
        )
        if "comment" in above.type and not is_trailing:
            comment = f"{_text(above)}\n{comment}"
        elif above.type != "attribute_item":
            break
        node = above
    return _first_line(comment)


def _first_line(documentation: str) -> str:
    lines = (line.strip("/*#! \t") for line in documentation.split("\n"))
    return shorten(next(filter(None, lines), ""), 120)
