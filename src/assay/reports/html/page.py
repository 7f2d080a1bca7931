"""Putting the page together. Results enter it only as JSON, which no browser runs or renders."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path
from string import Template

from assay.core.encoding import to_json_text
from assay.evals.results.run import StoredRun
from assay.reports.html.data import page_data
from assay.reports.outputs import open_output

# They become one script, so each can use the names of those before it.
_SCRIPTS = ("common", "overview", "charts", "answers", "filters", "grid", "main")


def save_page(path: Path, result: StoredRun) -> None:
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    style = _asset("page.css")
    page = Template(_asset("page.html")).substitute(
        script=script,
        script_hash=_hash(script),
        style=style,
        style_hash=_hash(style),
        # Without a `<`, no text can close the element that holds it.
        data=to_json_text(page_data(result)).replace("<", "\\u003c"),
    )
    with open_output(path) as file:
        file.write(page)


def _asset(name: str) -> str:
    return (files("assay.reports.html") / "assets" / name).read_text("utf-8")


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
