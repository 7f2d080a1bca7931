"""`19.90` in a template: the text that was typed, and a number wherever one is meant."""

import operator
from collections.abc import Callable
from typing import Any, Self

from assay.core.files.scalars import Unquoted, as_data, read_scalar


def _compared(compare: Callable[[Any, Any], bool]) -> Callable[["_Figure", object], bool]:
    def method(self: "_Figure", other: object) -> bool:
        number = as_data(other)
        if isinstance(number, int | float):
            return compare(as_data(self), number)
        return compare(str(self), other)

    return method


class _Figure(Unquoted):
    __slots__ = ()
    __hash__ = Unquoted.__hash__
    __eq__, __ne__ = _compared(operator.eq), _compared(operator.ne)
    __lt__, __le__ = _compared(operator.lt), _compared(operator.le)
    __gt__, __ge__ = _compared(operator.gt), _compared(operator.ge)

    def __bool__(self) -> bool:
        return bool(as_data(self))

    def __float__(self) -> float:
        return float(str(self))

    def __round__(self, digits: int = 0) -> float:
        return round(float(self), digits)

    def __radd__(self, other: object) -> Any:
        return other + as_data(self) if isinstance(other, int | float) else NotImplemented

    def lower(self) -> Self:
        """`sort`, `min` and `max` compare what this returns."""
        return self


def _cell_compared(compare: Callable[[Any, Any], bool]) -> Callable[["Cell", object], bool]:
    def method(self: "Cell", other: object) -> bool:
        is_order = compare not in (operator.eq, operator.ne)
        if isinstance(as_data(other), int | float) or (is_order and isinstance(other, Cell)):
            return compare(meant(self), meant(other))
        return compare(str(self), str(other) if isinstance(other, Cell) else other)

    return method


class Cell(str):
    """Text that spells a number or a boolean, as a CSV has them. It is one beside another."""

    __slots__ = ()
    __hash__ = str.__hash__
    __eq__, __ne__ = _cell_compared(operator.eq), _cell_compared(operator.ne)
    __lt__, __le__ = _cell_compared(operator.lt), _cell_compared(operator.le)
    __gt__, __ge__ = _cell_compared(operator.gt), _cell_compared(operator.ge)

    def __bool__(self) -> bool:
        return bool(meant(self))

    def lower(self) -> str:
        """`sort`, `min` and `max` compare what this returns."""
        return Cell(str(self).lower())


def meant(value: Any) -> Any:
    return as_data(read_scalar(str(value)) if isinstance(value, Cell) else value)


def with_figures(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: with_figures(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_figures(item) for item in value]
    if type(value) is str and isinstance(as_data(read_scalar(value)), int | float):
        return Cell(value)
    is_figure = isinstance(value, Unquoted) and type(as_data(value)) in (int, float)
    return _Figure(value) if is_figure else value
