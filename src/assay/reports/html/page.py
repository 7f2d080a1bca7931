"""Putting a page together. Results enter it only as JSON, which no browser runs or renders."""

import base64
import hashlib
import posixpath
import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from string import Template

from assay.core.encoding import to_json_text
from assay.evals.results.run import StoredRun
from assay.reports.html.data import page_data
from assay.reports.html.documents import extraction_data
from assay.reports.outputs import open_output
from assay.solve.extract.stored import StoredExtraction

_IMPORT = re.compile(r'^@?import (?:\{[^}]*\} from )?"(.+)";\n', re.MULTILINE)


def save_page(path: Path, result: StoredRun | StoredExtraction) -> None:
    if isinstance(result, StoredRun):
        kind, data = "run", page_data(result)
    else:
        kind, data = "extraction", extraction_data(result)
    script = re.sub(r"(?m)^export ", "", "\n".join(_with_imports(f"{kind}/main.js", set())))
    style = "\n".join(_with_imports(f"{kind}/main.css", set()))
    page = Template(_asset("page.html")).substitute(
        body=_asset(f"{kind}/main.html"),
        script=script,
        script_hash=_hash(script),
        style=style,
        style_hash=_hash(style),
        # Without a `<`, no text can close the element that holds it.
        data=to_json_text(data).replace("<", "\\u003c"),
    )
    with open_output(path) as file:
        file.write(page)


def _with_imports(name: str, seen: set[str]) -> Iterator[str]:
    """A file after those that it imports. Joined, they share one scope, so names must differ."""
    if name not in seen:
        seen.add(name)
        source, folder = _asset(name), posixpath.dirname(name)
        for imported in _IMPORT.findall(source):
            yield from _with_imports(posixpath.normpath(f"{folder}/{imported}"), seen)
        yield _IMPORT.sub("", source)


def _asset(name: str) -> str:
    return (files("assay.reports.html") / "assets" / name).read_text("utf-8")


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
