"""A merged request, wherever it was fetched from, and whether it only bumps dependencies."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from assay.core.git import git
from assay.knowledge.text.words import stems

_BUMP_TITLE = re.compile(
    r"""(?ix)
      ^\w+\(deps(?:-dev)?\)!?: | ^deps: | \u2b06 | pre-commit\ autoupdate
    | ^\W*(?:\w+(?:\(.*?\))?:\ *)?(?:
        bump\ (?:the\ \S+\ group|\S+\ from\ v?\d+\.\d)
      | (?:bump|upgrade|update)\ (?:all\ |dev\ |the\ )?(?:dependencies|deps|lock\ ?file)\W*$ )
    """
)
# "Update timeout from 30 to 60" has this form too, so the files must bear it out.
_VERSION_TITLE = re.compile(
    r"""(?ix) ^\W*(?:\w+(?:\(.*?\))?:\ *)?(?:bump|upgrade|update|pin)\ (?:dependency\ )?\S+
    \ (?:requirement\ )?(?:from\ \W*v?\d\S*\ to|to\ \W*v?\d+\.\d)"""
)
_LISTS_DEPENDENCIES = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|package\.json|Cargo\.toml|Gemfile|pom\.xml"
    r"|Dockerfile|[^/]*\.gradle|\.pre-commit-config\.yaml|\.github/.*)$"
)
_BUMP_AUTHOR = re.compile(r"(?i)(?:app/)?(?:dependabot|renovate|pre-commit-ci|pyup|snyk-bot)\b")
_LOCK_FILE = re.compile(
    r"(?:^|/)(?:[^/]*\.lock|[^/]*-lock\.(?:json|yaml)|go\.(?:sum|mod)|requirements[^/]*\.txt)$"
)
# A template's hints, addresses, and trailers such as Signed-off-by say nothing of the change.
_BOILERPLATE = re.compile(r"<!--(?s:.*?)(?:-->|\Z)|https?://\S+|^[\w-]+-[Bb]y: .*", re.MULTILINE)


class MergedRequest(Struct, frozen=True, kw_only=True):
    id: str  # `#12`, or a short commit.
    title: str
    description: str
    comments: tuple[str, ...] = ()
    author: str
    labels: tuple[str, ...] = ()
    base: str  # The last commit that holds nothing of it.
    merged: str

    @property
    def vocabulary(self) -> set[str]:
        return set(stems(_BOILERPLATE.sub("", f"{self.title}\n{self.description}")))

    @property
    def discussion(self) -> str:
        # Not a heading: a request that has only a title must still give a passage.
        parts = (_BOILERPLATE.sub("", part).strip() for part in (self.description, *self.comments))
        text = "\n\n".join(filter(None, (self.title, *parts)))
        return re.sub(r"\r\n?", "\n", text).replace("\0", "") + "\n"


class Touched(Struct, frozen=True):
    existing: list[str]  # Changed, renamed or deleted, under the names that they had before.
    added: list[str]


class Skipped(Struct, frozen=True):
    id: str
    title: str
    reason: str


def touched_by(request: MergedRequest, repository: Path) -> Touched:
    by_status = ("-r", "-z", "-M", "--name-status")
    listing = git(repository, "diff-tree", *by_status, request.base, request.merged)
    fields, touched = iter(listing.decode(errors="replace").split("\0")[:-1]), Touched([], [])
    for status in fields:
        (touched.added if status == "A" else touched.existing).append(next(fields))
        if status.startswith("R"):
            next(fields)  # The new name.
    return touched


def announces_a_bump(title: str, author: str, labels: Sequence[str]) -> bool:
    is_labelled = "dependencies" in map(str.casefold, labels)
    return bool(is_labelled or _BUMP_AUTHOR.match(author) or _BUMP_TITLE.search(title))


def why_skipped(request: MergedRequest, touched: Touched) -> str | None:
    if not (files := [*touched.existing, *touched.added]):
        return "it changes no file"
    only_locks = all(map(_LOCK_FILE.search, files))
    listed = any(_LOCK_FILE.search(file) or _LISTS_DEPENDENCIES.search(file) for file in files)
    has_new_version = listed and _VERSION_TITLE.search(request.title)
    if (
        only_locks
        or has_new_version
        or announces_a_bump(request.title, request.author, request.labels)
    ):
        return "a dependency bump"
    return None if request.title.strip() else "it has no title"
