"""Writing a page without undoing a person's edits."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import msgspec
import yaml
from msgspec import structs

from assay.core.errors import InputError
from assay.core.files.front_matter import split_front_matter
from assay.core.files.names import fold_name
from assay.core.files.scalars import Unquoted, read_scalar
from assay.core.files.text import read_text
from assay.core.files.writing import replacing
from assay.core.pages.reading import (
    ENTRY,
    FORMAT,
    FORMAT_KEY,
    KEYS,
    MAX_PAGE_BYTES,
    parse_page,
)
from assay.core.pages.record import Page


class _Dumper(yaml.SafeDumper):
    pass


class _QuickDumper(yaml.CSafeDumper):
    """Writes the same, but that it escapes emoji and cannot take half a surrogate pair."""


def _represent_text(dumper: Any, text: str) -> Any:
    # In a block, YAML takes these for line breaks, and a last newline can end the document.
    escaped = text.endswith("\n") or re.search("[\x85\u2028\u2029]", text)
    style = '"' if escaped else "|" if "\n" in text else None
    # YAML 1.1 would leave `1e3` bare, and our reader would then take it for a number.
    style = style or ("'" if type(read_scalar(text)) is not str else None)
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _represent_as_typed(dumper: Any, text: Unquoted) -> Any:
    tag = dumper.resolve(yaml.ScalarNode, str(text), (True, False))
    return dumper.represent_scalar(tag, str(text))


for _each in (_Dumper, _QuickDumper):
    _each.add_representer(str, _represent_text)
    _each.add_representer(Unquoted, _represent_as_typed)


def _entry(key: str, value: Any) -> str:
    if key == "review_by":
        return f"{key}: {value}\n"
    is_scalar = type(value) in (str, int, bool)
    return _scalar_entry(key, value) if is_scalar else _dumped(key, value)


@lru_cache(maxsize=256, typed=True)  # The claims of one source share most of their entries.
def _scalar_entry(key: str, value: str | int) -> str:
    return _dumped(key, value)


def _dumped(key: str, value: Any) -> str:
    is_short_list = isinstance(value, list | tuple) and 0 < len(value) <= 8
    dump: Callable[..., Any] = partial(
        yaml.dump,
        {key: value},
        allow_unicode=True,
        width=2**30,
        sort_keys=False,
        default_flow_style=None if is_short_list else False,
    )
    with suppress(UnicodeEncodeError):
        if "\\U" not in (text := dump(Dumper=_QuickDumper)):
            return str(text)
    return str(dump(Dumper=_Dumper))


def _entries(page: Page) -> dict[str, Any]:
    """The front matter of a page, in the order in which it is written."""
    ours = msgspec.to_builtins(structs.replace(page, extra={})) | {"status": page.status}
    return {key: ours[key] for key in KEYS if key in ours} | page.extra


def render_page(page: Page) -> str:
    entries = _entries(page) | {FORMAT_KEY: FORMAT}
    return f"---\n{''.join(_entry(*entry) for entry in entries.items())}---\n{page.body.strip()}\n"


def _edited(text: str, old: Page, page: Page, path: Path) -> str:
    """`text` with only the changed keys rewritten, so that comments and order survive."""
    before, after = _entries(old), _entries(page)
    changed = {key for key in before | after if before.get(key) != after.get(key)}

    def rewrite(entry: re.Match[str]) -> str:
        key = fold_name(entry[1]) if fold_name(entry[1]) in KEYS else entry[1]
        if key not in changed:
            return entry[0]
        changed.remove(key)
        return _entry(key, after[key]) if key in after else ""

    header = ENTRY.sub(rewrite, split_front_matter(text, path).header or "")
    header += "".join(_entry(key, value) for key, value in after.items() if key in changed)
    return f"---\n{header}---\n{page.body.strip()}\n"


def write_page(page: Page, path: Path) -> Page:
    """Check the page, write it whole or not at all, and return it as it now reads.

    An unchanged file is left alone.
    """
    text = render_page(page)
    if len(text.encode(errors="replace")) > MAX_PAGE_BYTES:
        raise InputError(f"The page {page.id!r} is larger than the limit of 1 MB. Split it.")
    text = re.sub(r"\r\n?", "\n", text)
    wanted = parse_page(text, path)
    line_end = "\n"
    if path.exists():
        present = read_text(path, MAX_PAGE_BYTES)
        if _same(old := parse_page(present, path), wanted):
            return old
        line_end = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
        edited = _edited(present, old, wanted, path)
        with suppress(InputError):  # Front matter in an unusual style is written afresh.
            if edited != text and _same(kept := parse_page(edited, path), wanted):
                text, wanted = edited, kept
    with replacing(path.resolve() if path.is_symlink() else path) as file:
        file.write(text.replace("\n", line_end))
    return wanted


def _same(one: Page, other: Page) -> bool:
    return _entries(one) == _entries(other) and one.body.strip() == other.body.strip()
