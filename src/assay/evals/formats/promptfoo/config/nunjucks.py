"""The part of Nunjucks that prompts use. Jinja parses it, and it is run by JavaScript's rules."""

import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import quote

import jinja2
from jinja2 import nodes

from assay.core.files.bounded import PastLimit, within
from assay.core.files.nesting import map_texts
from assay.core.files.place import Place
from assay.core.templates.errors import MAX_RENDERED_CHARACTERS, missing_variable
from assay.core.templates.rendering import LIMITS
from assay.evals.formats.promptfoo.config.environment import Environment
from assay.evals.formats.promptfoo.config.javascript import (
    SPACES,
    code_units,
    data,
    is_true,
    stringify,
    text,
)
from assay.models.schemas import parse_json

Scope = dict[str, Any]

UNDEFINED = None  # Also stands for null. A name that is not in scope at all is a gap.
_WEIGHT_OF_A_STEP = 64  # Towards the limit on size, which so allows a million steps.

SLOT = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_TAG = re.compile(r"\{[{%#]")
_COMPUTES = re.compile(r"\{%|\{\{(?!\s*+[\w.]++\s*+\}\})")
_IN_A_TAG = re.compile(r"\{%[^%]*%\}")
_RAW = re.compile(r"\{%\s*raw\s*%\}")
_SET_BY_A_RUN = ("__evalId", "__evalStepId", "__repeatIndex")
_parser = jinja2.Environment(keep_trailing_newline=True)


def _length(value: Any) -> int:
    return len(code_units(value) if isinstance(value, str) else value or ())


def _join(items: list[Any], separator: str = "", key: str = "") -> str:
    return separator.join(text(item.get(key) if key else item) for item in items or ())


def _default(value: Any, instead: Any, if_false: bool = False) -> Any:
    return instead if value is UNDEFINED or (if_false and not is_true(value)) else value


_FILTERS: dict[str, Callable[..., Any]] = {
    "capitalize": lambda value: text(value).capitalize(),
    "d": _default,
    "default": _default,
    "dump": stringify,
    "first": lambda items: items[0] if items else UNDEFINED,
    "join": _join,
    "last": lambda items: items[-1] if items else UNDEFINED,
    "length": _length,
    "load": lambda value: data(parse_json(value)),
    "lower": lambda value: text(value).lower(),
    "replace": lambda value, old, new, most=-1: text(value).replace(text(old), text(new), most),
    "safe": text,
    "string": text,
    "title": lambda value: " ".join(word.capitalize() for word in text(value).split(" ")),
    "trim": lambda value: text(value).strip(SPACES),
    "urlencode": lambda value: quote(text(value), safe="!*'()"),
    "upper": lambda value: text(value).upper(),
}
_ARITHMETIC = {"-": operator.sub, "*": operator.mul, "/": operator.truediv, "%": math.fmod}
_COMPARISONS = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "lteq": operator.le,
    "gt": operator.gt,
    "gteq": operator.ge,
}


def has_tags(template: str) -> bool:
    return bool(_TAG.search(template))


def is_left_open(template: str) -> bool:
    """promptfoo sends a prompt as it is if one of its lines opens a tag and does not close it."""
    return not _RAW.search(template) and any(
        opening in line and closing not in line.rpartition(opening)[2]
        for line in template.split("\n")
        for opening, closing in (("{{", "}"), ("{%", "%"), ("{#", "#"))
    )


def verbatim(value: Any) -> Any:
    """With each text made a template that gives just that text."""
    return map_texts(lambda each: re.sub(r"\{(?=[{%#])", '{{ "{" }}', each), value)


def words_in_tags(template: str) -> set[str]:
    tags = re.findall(r"(?s)\{[{%](.*?)(?:[}%]\}|\Z)", template)
    return set(re.findall(r"\w+", " ".join(tags)))


def render(template: str, scope: Scope, place: Place, gaps: set[str] | None = None) -> str:
    """A name that is not in scope is an error. With `gaps`, it prints nothing and is put there."""
    if not has_tags(template):
        return template
    try:
        if _COMPUTES.search(template):
            words = set(re.findall(r"\w+", template))
            used = {name: value if name in words else UNDEFINED for name, value in scope.items()}
            rendered, missing = within(LIMITS, _render, template, used)
        else:
            rendered, missing = _render(template, scope)
        if gaps is not None:
            gaps.update(missing)
        elif missing:
            raise missing_variable(missing[0], scope)
        return rendered
    except (ValueError, PastLimit) as error:
        problem = str(error) + ("" if str(error).endswith((".", "?")) else ".")
        raise place.error(f"Assay cannot render this Nunjucks template: {problem}") from None


class _Gap(str):
    """The name of a variable that was to be printed, and is not in scope."""


def _render(template: str, scope: Scope) -> tuple[str, list[str]]:
    try:
        pieces, missing, size = [], [], 0
        for piece in _run(_parse(template), dict(scope)):
            size += len(piece) + _WEIGHT_OF_A_STEP
            if size > MAX_RENDERED_CHARACTERS:
                raise ValueError("it passes the limit of 64 MB or a million steps")
            if isinstance(piece, _Gap):
                missing.append(str(piece))
            else:
                pieces.append(piece)
        return "".join(pieces), missing
    except (jinja2.TemplateError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        raise ValueError(str(error)) from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def render_all(value: Any, scope: Scope, place: Place, gaps: set[str] | None = None) -> Any:
    """Render every text in a structure."""
    return map_texts(lambda each: render(each, scope, place, gaps), value)


@lru_cache(maxsize=1024)
def _parse(template: str) -> list[nodes.Node]:
    tree = _parser.parse(_IN_A_TAG.sub(lambda tag: re.sub("([=!]=)=", r"\1", tag[0]), template))
    for name in (node.name for node in tree.find_all(nodes.Name)):
        if name in _SET_BY_A_RUN:
            raise ValueError(f"`{name}` is not supported")
    return tree.body


def _run(body: Iterable[nodes.Node], scope: Scope) -> Iterator[str]:
    for node in body:
        match node:
            case nodes.Output():
                yield from (_printed(part, scope) for part in node.nodes)
            case nodes.If():
                taken = (b.body for b in (node, *node.elif_) if is_true(_value(b.test, scope)))
                yield from _run(next(taken, node.else_), scope)
            case nodes.For(test=None):
                yield from _loop(node, scope)
            case nodes.Assign(target=nodes.Name(name=name)):
                scope[name] = _value(node.node, scope)
            case _:
                raise _unsupported(node)


def _printed(node: nodes.Expr, scope: Scope) -> str:
    root: nodes.Expr | None = node
    while isinstance(root, nodes.Getattr | nodes.Getitem) or (
        isinstance(root, nodes.Filter) and _FILTERS.get(root.name) is not _default
    ):
        root = root.node
    if isinstance(root, nodes.Name) and root.name not in scope:
        if isinstance(node, nodes.Filter):  # Several of Nunjucks's own crash on it.
            raise missing_variable(root.name, scope)
        return _Gap(root.name)
    return text(_value(node, scope))


def _loop(node: nodes.For, scope: Scope) -> Iterator[str]:
    items = _value(node.iter, scope) or []
    targets = node.target.items if isinstance(node.target, nodes.Tuple) else [node.target]
    names = [target.name for target in targets if isinstance(target, nodes.Name)]
    if isinstance(items, dict):
        items = list(items.items()) if len(names) == 2 else []
    # As in Nunjucks, `set` on a name from outside the loop outlasts it.
    hidden = {name: scope[name] for name in (*names, "loop") if name in scope}
    for index, item in enumerate(items):
        scope.update(zip(names, item if len(names) > 1 else [item], strict=False))
        left = len(items) - index
        scope["loop"] = {"index": index + 1, "index0": index, "first": not index, "last": left == 1}
        scope["loop"] |= {"length": len(items), "revindex": left, "revindex0": left - 1}
        yield ""  # So that a loop that prints nothing still meets the limit.
        yield from _run(node.body, scope)
    scope.update(dict.fromkeys((*names, "loop"), UNDEFINED) | hidden)
    if not items:
        yield from _run(node.else_, scope)


def _value(node: nodes.Node, scope: Scope) -> Any:
    match node:
        case nodes.TemplateData():
            return node.data
        case nodes.Const():
            return data(node.value)
        case nodes.Name():
            return scope.get(node.name, UNDEFINED)
        case nodes.Getattr():
            return _member(_value(node.node, scope), node.attr)
        case nodes.Getitem():
            return _member(_value(node.node, scope), _value(node.arg, scope))
        case nodes.List():
            return [_value(item, scope) for item in node.items]
        case nodes.Filter(node=nodes.Node() as subject, kwargs=[]) if node.name in _FILTERS:
            return _FILTERS[node.name](*(_value(part, scope) for part in (subject, *node.args)))
    return _operation(node, scope)


def _operation(node: nodes.Node, scope: Scope) -> Any:
    match node:
        case nodes.Not():
            return not is_true(_value(node.node, scope))
        case nodes.And() | nodes.Or():
            left = _value(node.left, scope)
            is_settled = is_true(left) == isinstance(node, nodes.Or)
            return left if is_settled else _value(node.right, scope)
        case nodes.CondExpr():
            chosen = node.expr1 if is_true(_value(node.test, scope)) else node.expr2
            return _value(chosen, scope) if chosen else ""
        case nodes.Compare(ops=[other]):
            return _compare(_value(node.expr, scope), other.op, _value(other.expr, scope))
        case nodes.Add() | nodes.Concat():
            parts = [_value(part, scope) for part in node.iter_child_nodes()]
            is_sum = isinstance(node, nodes.Add) and all(isinstance(p, int | float) for p in parts)
            return data(sum(parts)) if is_sum else "".join(map(text, parts))
        case nodes.BinExpr(operator=sign) if sign in _ARITHMETIC:
            return data(
                _ARITHMETIC[sign](*(_number(_value(n, scope)) for n in (node.left, node.right)))
            )
        case nodes.Neg():
            return data(-_number(_value(node.node, scope)))
        case nodes.Test(name="defined"):
            return _value(node.node, scope) is not UNDEFINED
    raise _unsupported(node)


def _member(owner: Any, key: Any) -> Any:
    if isinstance(owner, list | str) and key == "length":
        return _length(owner)
    if isinstance(owner, list | str) and isinstance(key, int):
        return owner[key] if 0 <= key < len(owner) else UNDEFINED
    return owner.get(text(key)) if isinstance(owner, dict | Environment) else UNDEFINED


def _compare(left: Any, sign: str, right: Any) -> bool:
    if sign in ("in", "notin"):
        return ((left if isinstance(right, list) else text(left)) in right) == (sign == "in")
    if UNDEFINED in (left, right):
        return sign in ("eq", "ne") and bool(_COMPARISONS[sign](left, right))
    if not (isinstance(left, str) and isinstance(right, str)):
        left, right = _number(left), _number(right)
    return bool(_COMPARISONS[sign](left, right))


def _number(value: Any) -> float:
    try:
        return float(value or 0)
    except ValueError:
        return float("nan")


def _unsupported(node: nodes.Node) -> ValueError:
    if isinstance(node, nodes.Filter):
        return ValueError(f"the filter `{node.name}` is not supported. Use {', '.join(_FILTERS)}")
    name = node.operator if isinstance(node, nodes.BinExpr) else type(node).__name__.lower()
    return ValueError(f"`{name}` is not supported. Put the result in a variable")
