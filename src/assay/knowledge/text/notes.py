"""What a Markdown note is called. In an Obsidian vault, that is its file's name and its aliases."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from assay.core.errors import InputError
from assay.core.files.front_matter import keys_in, split_front_matter
from assay.core.files.place import MARKDOWN_SUFFIXES
from assay.core.files.scalars import as_text


def aliases_in(front_matter: dict[str, Any]) -> list[str]:
    written = front_matter.get("aliases") or front_matter.get("alias") or []
    listed = written if isinstance(written, list) else as_text(written).split(",")
    return [name for alias in listed if alias and (name := as_text(alias).strip())]


def note_title(text: str, name: str, first_heading: str) -> str:
    """`first_heading` is the title, unless the note starts without one."""
    path, keys, body = Path(name), {}, text
    if path.suffix.lower() not in MARKDOWN_SUFFIXES:
        return first_heading
    with suppress(InputError):  # Front matter that is a template, say, names nothing.
        body = (parts := split_front_matter(text, path)).body
        keys = keys_in(parts, path)
    title = first_heading
    if body.lstrip().startswith("##") or not first_heading:
        is_generic = path.stem.lower() in ("readme", "index")
        title = as_text(keys.get("title") or (first_heading if is_generic else path.stem))
    return f"{title} ({', '.join(aliases)})" if (aliases := aliases_in(keys)) else title
