"""The `number` check."""

from fractions import Fraction
from typing import Any, Self

from msgspec import Struct

from assay.core.encoding import shorten
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.evals.checks.base import Answer, Check
from assay.evals.folder import Folder
from assay.ledger.records import CheckResult


class _Written(Struct, forbid_unknown_fields=True):
    value: Any
    tolerance: Any = 0


def _exact(value: object, place: Place) -> str:
    """In a form that `Fraction` reads: as it was typed, where that is one."""
    from assay.core.numerals import read_number

    text = as_text(value).strip()
    try:
        number = read_number(text)
    except ValueError as error:
        raise place.error(f"{error}. Write it like 1234.5 or 1/3.") from None
    return text if text.removeprefix("-").replace(".", "", 1).isdecimal() else str(number)


class Number(Check, frozen=True, tag="number"):
    value: str
    tolerance: str

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        written = place.read(value, _Written) if isinstance(value, dict) else _Written(value)
        if "%" in as_text(written.tolerance):
            raise (place / "tolerance").error("Give the tolerance as an amount, like 0.01.")
        tolerance = _exact(written.tolerance, place / "tolerance").removeprefix("-")
        return cls(_exact(written.value, place / "value"), tolerance)

    def expected(self) -> str:
        within = f" ± {self.tolerance}" if self.tolerance != "0" else ""
        return f"the number {self.value}{within}"

    async def grade(self, answer: Answer) -> CheckResult:
        from assay.evals.checks.final_number import final_numerals, has_decimal_commas

        asked = answer.job.request.messages
        numerals = final_numerals(answer.text, asked[-1].content if asked else "")
        if not numerals:
            return self.verdict(False, "it gives no number")
        written = shorten(" and ".join(dict.fromkeys(n.written for n in numerals)), 60)
        found = numerals[0]
        if found.value is None or any(other.value != found.value for other in numerals):
            return self.verdict(False, f"it gives {written}, which is not one number")
        if found.with_comma not in (None, found.value) and has_decimal_commas(answer.text):
            return self.verdict(False, f"it gives {written}, which can be read in two ways")
        close = abs(found.value - Fraction(self.value)) <= Fraction(self.tolerance)
        return self.verdict(close, f"it gives {written}")
