"""Merged pull requests from GitHub, through the user's own `gh`."""

import datetime
import re
import shutil
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from assay.core.errors import InputError
from assay.core.git import git, run_unattended
from assay.core.observer import Observer
from assay.qualify.pr.history import MergedRequest, Skipped, announces_a_bump, commits
from assay.qualify.repository.files import name_of

T = TypeVar("T")

MAX_LISTED = 1_000

_NAME = re.compile(r"(?:https://)?(?:(\w[\w.-]*)/)?(\w[\w-]*/[\w.-]+?)(?:\.git)?/?", re.ASCII)
_NOT_LOGGED_IN = 4  # gh's exit code.
_INSTEAD = "or replay a clone with --from-git PATH."


class _Author(Struct):
    login: str = ""


class _Label(Struct):
    name: str


class _Remark(Struct):
    body: str | None = None


class _Oid(Struct):
    oid: str


class _Commit(Struct, rename="camel"):
    authored_date: datetime.datetime
    message_headline: str


class _Listed(Struct, rename="camel"):
    """The fields are those that `gh --json` is asked for."""

    number: int
    title: str
    author: _Author | None  # None for a deleted account.
    labels: list[_Label]

    @property
    def login(self) -> str:
        return self.author.login if self.author else ""


class _Viewed(_Listed):
    body: str
    state: str
    merge_commit: _Oid | None
    commits: list[_Commit]
    comments: list[_Remark]
    reviews: list[_Remark]


class GitHub:
    origin: Path | None = None

    def __init__(self, written: str, scratch: Path, observer: Observer) -> None:
        if not (found := _NAME.fullmatch(written)):
            raise InputError(f"{written!r} is no repository's name. Write OWNER/NAME, {_INSTEAD}")
        if not shutil.which("gh"):
            raise InputError(
                "Pull requests are fetched with GitHub's `gh`, which is not installed. Get it "
                f"from https://cli.github.com and run `gh auth login`, {_INSTEAD}"
            )
        self._host, self._path = found.groups()
        self._full_name = "/".join(filter(None, found.groups()))
        self._scratch, self._observer = scratch, observer
        self.name = name_of(self._path)

    @cached_property
    def repository(self) -> Path:
        self._observer.notice(f"Cloning {self._full_name}.")
        clone = self._scratch / "clone"
        plainly = ("--quiet", "--no-checkout", "--template=")
        _gh("repo", "clone", self._full_name, str(clone), "--", *plainly)
        return clone

    def latest(self) -> Iterator[MergedRequest | Skipped]:
        """In the order in which they were opened, the last first."""
        merged = ("--state", "merged", "--limit", str(MAX_LISTED))
        printed = _gh("pr", "list", "--repo", self._full_name, *merged, *_fields_of(_Listed))
        for each in _decode(printed, list[_Listed]):
            if announces_a_bump(each.title, each.login, [label.name for label in each.labels]):
                yield Skipped(f"#{each.number}", each.title, "a dependency bump")
            else:
                yield self._request(self._view(each.number))

    def numbered(self, numbers: Sequence[int]) -> Iterator[MergedRequest | Skipped]:
        # All are looked up first, so that a wrong number is told before a long clone.
        return map(self._request, [self._view(number) for number in numbers])

    def _view(self, number: int) -> _Viewed:
        printed = _gh("pr", "view", str(number), "--repo", self._full_name, *_fields_of(_Viewed))
        viewed = _decode(printed, _Viewed)
        if viewed.state != "MERGED":
            raise InputError(f"#{number} is {viewed.state.lower()}, not merged. Leave it out.")
        return viewed

    def _request(self, viewed: _Viewed) -> MergedRequest | Skipped:
        name, merged = f"#{viewed.number}", viewed.merge_commit.oid if viewed.merge_commit else ""
        if not (base := self._base_of(merged, viewed.commits)):
            return Skipped(name, viewed.title, "its merge is not in the repository's history")
        host = ("--hostname", self._host) if self._host else ()
        on_lines = _gh(
            "api", *host, f"repos/{self._path}/pulls/{viewed.number}/comments?per_page=100"
        )
        remarks = (*viewed.comments, *viewed.reviews, *_decode(on_lines, list[_Remark]))
        return MergedRequest(
            id=name,
            title=viewed.title,
            description=viewed.body,
            comments=tuple(remark.body for remark in remarks if remark.body),
            author=viewed.login,
            labels=tuple(label.name for label in viewed.labels),
            base=base,
            merged=merged,
        )

    def _base_of(self, merged: str, own: Sequence[_Commit]) -> str | None:
        """After a merge by rebase, the parent is the request's own work, which must not leak in."""
        kind = git(self.repository, "cat-file", "--batch-check", stdin=f"{merged}\n".encode())
        if not merged.isalnum() or b" commit " not in kind:
            return None
        for commit in commits(self.repository, len(own) + 2, "--first-parent", merged)[1:]:
            # A rebase keeps the author's date. GitHub cuts a long headline.
            if not any(
                each.authored_date.timestamp() == commit.authored
                and commit.subject.startswith(each.message_headline.removesuffix("…"))
                for each in own
            ):
                return commit.id
        return None


def _fields_of(shape: type[Struct]) -> tuple[str, str]:
    return "--json", ",".join(field.encode_name for field in msgspec.structs.fields(shape))


def _gh(*arguments: str) -> bytes:
    finished = run_unattended(["gh", *arguments])
    if finished.exit_code == _NOT_LOGGED_IN:
        raise InputError(f"`gh` is not logged in. Run `gh auth login` or set GH_TOKEN, {_INSTEAD}")
    if finished.exit_code:
        raise InputError(f"`gh {' '.join(arguments[:3])}` failed: {finished.complaint}")
    return finished.stdout


def _decode(printed: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(printed, type=shape)
    except msgspec.DecodeError as error:
        raise InputError(f"Cannot read what `gh` printed: {error}. Upgrade gh.") from None
