"""Making a shipped profile the user's own."""

import glob
import re
from pathlib import Path

from assay.core.config import Config
from assay.core.encoding import to_json_text
from assay.core.errors import InputError
from assay.core.files.place import YAML_SUFFIXES
from assay.core.files.writing import refuse_overwrite, replacing
from assay.models.profiles.loading import USER_FOLDER, Profile

_MATCH_ALL = 'match: ["*"]'


def copy_profile(profile: Profile, config: Config, only_for: str | None = None) -> Path:
    """Copy `profile` into the project. A catch-all is narrowed to the model `only_for`.

    The user's profiles come first, so a whole copy of it would displace every family's profile.
    """
    if not profile.is_shipped:
        raise InputError(f"The profile {profile.name} is yours already. Edit {profile.path}.")
    name, text = profile.name, profile.path.read_text("utf-8")
    if only_for and _MATCH_ALL in text:
        short = only_for.rpartition("/")[2]
        name = re.sub(r"[^\w.-]+", "-", short.lower()).strip(".-")[:100] or "model"
        text = text.replace(_MATCH_ALL, f"match: [{to_json_text(glob.escape(short or only_for))}]")
        text = f"# The model profile of {name}.\n{text.partition(chr(10))[2]}"
    folder = config.root / USER_FOLDER
    for suffix in YAML_SUFFIXES:
        refuse_overwrite(folder / f"{name}{suffix}", "Edit its `match`, or move it.")
    with replacing(path := folder / f"{name}.yaml") as file:
        file.write(text)
    return path
