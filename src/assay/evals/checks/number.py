"""The `number` check."""

import re
from decimal import Context, Decimal, InvalidOperation, localcontext
from typing import Any, Self

from msgspec import Struct

from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.evals.cases.folder import Folder
from assay.evals.checks.base import Answer, Check
from assay.ledger.records import CheckResult

# A dash between two words or numbers, as in "3-4", is no minus; the 2 of "CO2" is no number.
_NUMBER = re.compile(
    r"(?<![A-Za-z0-9])(?<![0-9]\.)(?:(?P<minus>[-\u2212\u2013])[$€£]?)?"
    r"(?P<digits>(?:(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?|(?<!\.)\.[0-9]+)"
    r"(?:[eE][-+]?[0-9]{1,3}(?![0-9]))?)"
)
_PRECISION = 200


class _Written(Struct, forbid_unknown_fields=True):
    value: Any
    tolerance: Any = 0


def _decimal(value: object, place: Place) -> Decimal:
    text = as_text(value).strip()
    try:
        if (number := Decimal(text)).is_finite() and abs(number.adjusted()) < 1000:
            return number
    except InvalidOperation:
        pass
    raise place.error(f"{text!r} is not a number. Write it like 1234.5, with no separators.")


class Number(Check, frozen=True, tag="number"):
    """Holds the last number in the answer, where working ends, against the expected one."""

    value: Decimal
    tolerance: Decimal

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        written = place.read(value, _Written) if isinstance(value, dict) else _Written(value)
        tolerance = _decimal(written.tolerance, place / "tolerance")
        return cls(_decimal(written.value, place / "value"), abs(tolerance))

    def expected(self) -> str:
        within = f" ± {self.tolerance}" if self.tolerance else ""
        return f"its last number to be {self.value}{within}"

    async def grade(self, answer: Answer) -> CheckResult:
        numbers = _NUMBER.findall(answer.text)
        if not numbers:
            return self.verdict(False, "it holds no number")
        minus, digits = numbers[-1]
        found = Decimal(("-" if minus else "") + digits.replace(",", ""))
        with localcontext(Context(prec=_PRECISION, traps=[])):
            close = abs(found - self.value) <= self.tolerance
        return self.verdict(close, f"its last number is {str(found)[:60]}")
