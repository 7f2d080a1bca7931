"""A user's rules, such as `subtotal + tax == total`."""

import ast
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from assay.core.errors import InputError, likely_meant
from assay.solve.extract.fields import Field


def _round(number: Fraction, places: int = 0) -> Fraction:
    """Halves go up, as on paper."""
    scale = Fraction(10) ** int(places)
    return int(number * scale + Fraction(1 if number > 0 else -1, 2)) / scale


_OF_LISTS = {"sum": sum, "len": len, "min": min, "max": max}
_FUNCTIONS = _OF_LISTS | {"abs": abs, "round": _round}
_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.USub, ast.cmpop, ast.boolop, ast.Load)
_ALLOWED = (ast.Expression, ast.Compare, ast.BoolOp, ast.BinOp, ast.UnaryOp, *_OPERATORS)


class Rule(ast.NodeTransformer):
    """Arithmetic is exact. A list's column, outside a function such as `sum`, means each item's."""

    def __init__(self, text: str, fields: Sequence[Field]) -> None:
        self.text = text
        self.fields: list[str] = []
        self._known: dict[str, tuple[Field, Field | None]] = {f.name: (f, None) for f in fields}
        self._known |= {f"{f.name}.{c.name}": (f, c) for f in fields for c in f.columns}
        self._names: dict[str, Any] = {"__builtins__": {}, **_FUNCTIONS}
        self._operands: list[tuple[Field, Field | None, bool]] = []
        self._is_whole_list = False
        try:
            tree = ast.parse(text.strip(), mode="eval")
            if not isinstance(tree.body, ast.Compare | ast.BoolOp):
                raise ValueError("it compares nothing")
            is_equation = isinstance(tree.body, ast.Compare) and tree.body.ops[0]
            self._code = compile(ast.fix_missing_locations(self.visit(tree)), "rule", "eval")
            if not self.fields:
                raise ValueError("it names no field")
            self.holds({field.name: _example(field) for field in fields})
        except (SyntaxError, ValueError, TypeError, RecursionError) as error:
            why = error.msg if isinstance(error, SyntaxError) else str(error).rstrip(".")
            raise InputError(
                f"The rule {text!r} cannot be used: {why}. One looks like: net + tax == total"
            ) from None
        # Many wrong values are above zero, but few make a sum come out.
        self.is_evidence = isinstance(is_equation, ast.Eq) and len(self._operands) > 1

    def holds(self, values: Mapping[str, Any]) -> bool | None:
        """None if a value that it needs is missing."""
        if any(values.get(name) is None for name in self.fields):
            return None
        names, by_item = dict(self._names), dict[str, Any]()
        for index, (field, column, is_whole) in enumerate(self._operands):
            value = values[field.name]
            if field.columns:
                value = [_exact(item.get(column.name) if column else item) for item in value]
                if None in value:
                    return None
            (by_item if field.columns and not is_whole else names)[f"v{index}"] = _exact(value)
        rows = zip(*by_item.values(), strict=False) if by_item else [()]
        try:
            return all(eval(self._code, names | dict(zip(by_item, r, strict=True))) for r in rows)
        except ZeroDivisionError:
            return False

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, _ALLOWED):
            raise ValueError(f"a rule has + - * /, comparisons, and {', '.join(_FUNCTIONS)}")
        return super().generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        self._names[name := f"c{len(self._names)}"] = _exact(node.value)
        return ast.Name(name, ast.Load())

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if (function := ast.unparse(node.func)) not in _FUNCTIONS or node.keywords:
            return self.generic_visit(node)
        self._is_whole_list = function in _OF_LISTS and len(node.args) == 1
        node.args = [self.visit(argument) for argument in node.args]
        self._is_whole_list = False
        return node

    def visit_Name(self, node: ast.Name | ast.Attribute) -> ast.AST:
        if (name := ast.unparse(node)) not in self._known:
            raise ValueError(f"there is no field {name!r}. {likely_meant(name, self._known)}")
        field, column = self._known[name]
        self.fields += [field.name] * (field.name not in self.fields)
        self._operands.append((field, column, self._is_whole_list))
        return ast.Name(f"v{len(self._operands) - 1}", ast.Load())

    visit_Attribute = visit_Name


def _exact(value: Any) -> Any:
    return Fraction(str(value)) if type(value) in (int, float) else value


def _example(field: Field) -> Any:
    """A value of the field's type, so that a rule that adds up dates is refused at the start."""
    if not field.columns:
        return 1 if field.kind in ("number", "integer") else "1"
    item = {column.name: _example(column) for column in field.columns}
    return [item.get("", item)]
