"""Merged requests, as a repository's own history records them, and which are passed over."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from assay.core.errors import InputError
from assay.core.git import git
from assay.knowledge.text.words import stems
from assay.qualify.repository.files import name_of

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

MAX_COMMITS = 20_000
_MAX_MERGED_COMMITS = 250
_SQUASHED = re.compile(r"\s*\(#(\d+)\)$")
# As GitHub, Bitbucket and GitLab word a merge.
_MERGED = re.compile(
    r"\AMerge pull request #(\d+)|\AMerged in .*\(pull request #(\d+)\)"
    r"|^See merge request \S*!(\d+)",
    re.MULTILINE,
)
_GITS_OWN_SUBJECT = re.compile(r"Merged? (?:branch|remote-tracking|pull request|tag|commit|in) ")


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


class ChangedFiles(Struct, frozen=True):
    existing: list[str]  # Changed, renamed or deleted, under the names that they had before.
    added: list[str]


class Skipped(Struct, frozen=True):
    id: str
    title: str
    reason: str


def touched_by(request: MergedRequest, repository: Path) -> ChangedFiles:
    by_status = ("-r", "-z", "-M", "--name-status")
    listing = git(repository, "diff-tree", *by_status, request.base, request.merged)
    fields, touched = iter(listing.decode(errors="replace").split("\0")[:-1]), ChangedFiles([], [])
    for status in fields:
        (touched.added if status == "A" else touched.existing).append(next(fields))
        if status.startswith("R"):
            next(fields)  # The new name.
    return touched


def announces_a_bump(title: str, author: str, labels: Sequence[str]) -> bool:
    is_labelled = "dependencies" in map(str.casefold, labels)
    return bool(is_labelled or _BUMP_AUTHOR.match(author) or _BUMP_TITLE.search(title))


def why_skipped(request: MergedRequest, touched: ChangedFiles) -> str | None:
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


class Commit(Struct, frozen=True):
    id: str
    parents: list[str]
    author: str
    authored: int
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def number(self) -> int | None:
        found = _MERGED.search(self.message) or _SQUASHED.search(self.subject)
        return int(next(filter(None, found.groups()))) if found else None


def commits(repository: Path, limit: int, *revisions: str) -> list[Commit]:
    """The latest first."""
    shape = ("-z", "--format=%H%n%P%n%an%n%at%n%B", "--no-show-signature", "--encoding=UTF-8")
    printed = git(repository, "log", *shape, f"-{limit}", *revisions, "--")
    records = (each.split("\n", 4) for each in printed.decode(errors="replace").split("\0")[:-1])
    return [
        Commit(name, parents.split(), author, int(authored or 0), message.strip())
        for name, parents, author, authored, message in records
    ]


class LocalHistory:
    """The first parents of HEAD: those with a request's number or, if none has one, all."""

    def __init__(self, path: Path) -> None:
        self.repository = path.resolve()
        self.origin: Path | None = self.repository
        try:
            # From a subfolder too, the requests and their files are the whole repository's.
            up = git(path, "rev-parse", "--show-cdup").decode().strip()
            self.repository = self.origin = (path / up).resolve()
            line = commits(self.repository, MAX_COMMITS, "--first-parent", "HEAD")
        except InputError as error:
            raise InputError(f"{path} has no git history to replay. {error}") from None
        self.name = name_of(self.repository.name)
        # Nothing predates the first commit, or the oldest one of a shallow clone.
        self._line = [commit for commit in line if commit.parents]

    def latest(self) -> Iterator[MergedRequest]:
        numbered = [commit for commit in self._line if commit.number is not None]
        return map(self._request, numbered or self._line)

    def numbered(self, numbers: Sequence[int]) -> Iterator[MergedRequest]:
        known = {commit.number: commit for commit in reversed(self._line)}
        if missing := [f"#{number}" for number in numbers if number not in known]:
            raise InputError(
                f"No merge of {', '.join(missing)} is among the last {MAX_COMMITS:,} commits of "
                f"{self.repository}. Check out the branch that has it, or use --auto N."
            )
        return (self._request(known[number]) for number in numbers)

    def _request(self, commit: Commit) -> MergedRequest:
        base, message, author, comments = commit.parents[0], commit.message, commit.author, []
        if len(commit.parents) > 1:
            span = f"{base}..{commit.id}"
            merged = commits(self.repository, _MAX_MERGED_COMMITS, "--no-merges", span)[::-1]
            comments = [each.message for each in merged]
            author = merged[0].author if merged else author
            if _GITS_OWN_SUBJECT.match(message):
                # The title follows that line. Where it does not, the first commit's stands in.
                rest = _MERGED.sub("", message.partition("\n")[2]).strip()
                is_untitled = not rest or rest.startswith(("# Conflicts", "Conflicts:"))
                message = comments.pop(0) if is_untitled and comments else rest
        title, _, description = message.partition("\n")
        return MergedRequest(
            id=commit.id[:8] if commit.number is None else f"#{commit.number}",
            title=_SQUASHED.sub("", title),
            description=description.strip(),
            comments=tuple(comments),
            author=author,
            base=base,
            merged=commit.id,
        )
