"""How a column's header answers to the name that a template uses."""

import re
import unicodedata
from collections.abc import Collection, Iterable

_IN_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_LONGEST_NAME = 200


def fold_name(name: str) -> str:
    """The form in which column names are compared: `Order ID ` is `order_id`."""
    return "_".join(name.casefold().replace("-", " ").split())


def _plain_forms(name: str) -> tuple[str, ...]:
    """`Weight (kg)` is `weightkg`, or else `weight`."""
    # `ID#` must not rename the cases, and `__expected` is not `expected`.
    if len(name) > _LONGEST_NAME or name.startswith("_") or name == "id":
        return ()
    text = unicodedata.normalize("NFKC", name).casefold()
    return _NOT_A_LETTER.sub("", text), _NOT_A_LETTER.sub("", _IN_BRACKETS.sub("", text))


def headers_for(wanted: Collection[str], headers: Iterable[str]) -> dict[str, list[str]]:
    """For each wanted name that is there, the headers that are nearest to it in spelling."""
    headers = list(headers)
    found = {name: [name] for name in wanted if name in headers}
    folded = [(fold_name(header), header) for header in headers if header not in found]
    for name in wanted:
        key = fold_name(name)
        if name not in found and (same := [header for form, header in folded if form == key]):
            found[name] = same
    if len(found) == len(wanted):
        return found
    taken = {header for same in found.values() for header in same}
    plain = [(_plain_forms(header), header) for header in headers if header not in taken]
    for name in wanted:
        key = "" if name in found else "".join(_plain_forms(name)[:1])
        if key and (same := [header for forms, header in plain if key in forms]):
            found[name] = same
    return found


def renamed(headers: Iterable[str], wanted: Collection[str]) -> dict[str, str]:
    """The wanted name of each header that has one. Raises ValueError if two could be meant."""
    names = {}
    for name, (header, *others) in headers_for(wanted, headers).items():
        if others:
            raise ValueError(
                f"{name!r} is ambiguous: it could be the column {header.strip()!r} or "
                f"{others[0].strip()!r}. Rename one."
            )
        names[header] = name
    return names
