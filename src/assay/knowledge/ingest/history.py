"""A repository's commit messages. Each is a source, named by its commit."""

import re
from dataclasses import dataclass
from pathlib import Path

from assay.core.errors import InputError
from assay.core.git import git
from assay.core.pages.captures import name_of
from assay.core.sources.github import BOT

_MAX_OUTPUT = 256 * 2**20
_MERGE = re.compile(
    r"\AMerged? (?:branch|remote-tracking|pull request|tag|commit|in |[0-9a-f]{7,40} into).*"
)
_TRAILER = re.compile(
    r"(?im)^(?:[\w-]+-(?:by|id|on|to): .*|\(cherry picked from commit \w+\)|See merge request \S+"
    r"|This reverts commit \w+\.|# ?Conflicts:(?:\n#?\t.*)*)$"
)
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{7,64})")


@dataclass
class CommitHistory:
    prefix: str  # Of the names of this repository's commits.
    messages: dict[str, str]  # By name, the oldest first.
    standing: set[str] | None  # The commits of HEAD that are not reverted. None if it is shallow.
    left_out: dict[str, int]

    def has_dropped(self, name: str) -> bool:
        """Whether a commit of this repository was reverted, or is no longer in its history."""
        commit = name.removeprefix(self.prefix)
        is_its_own = name.startswith(self.prefix) and "@" not in commit
        return is_its_own and self.standing is not None and commit not in self.standing


def read_history(repository: Path, root: Path, most: int) -> CommitHistory:
    """The latest `most` commits of HEAD. Of a folder within a repository, those that touch it."""

    def ask(*arguments: str) -> str:
        return git(repository, *arguments, max_output=_MAX_OUTPUT).decode(errors="replace")

    def log(*options: str) -> list[list[str]]:
        plainly = ("--no-show-signature", "--no-notes", "--encoding=UTF-8", "-z")
        printed = ask("log", *plainly, "--format=%H%n%an%n%B", *options)
        return [entry.split("\n", 2) for entry in printed.split("\0") if entry]

    try:
        shallow, inner = ask("rev-parse", "--is-shallow-repository", "--show-prefix").split("\n")[
            :2
        ]
        standing = set(ask("rev-list", "HEAD", "--").split())
    except InputError as error:
        raise InputError(f"{repository} has no git history to read. {error}") from None
    top = repository.resolve().parents[inner.count("/") - 1] if inner else repository.resolve()
    prefix = "git:" if root.resolve().is_relative_to(top) else f"git:{name_of(top, root)}@"
    reverted: list[str] = []
    # The latest first, so that a revert which was itself reverted undoes nothing.
    for commit, _, message in log("--topo-order", "--grep=This reverts commit", "HEAD", "--"):
        if not commit.startswith(tuple(reverted)):
            reverted += _REVERTS.findall(message)
    undone = {commit for commit in standing if commit.startswith(tuple(reverted))}
    touching = ("--", ".") if inner else ("--",)
    latest = log(f"--max-count={most}", "HEAD", *touching)
    history = CommitHistory(prefix, {}, None if shallow == "true" else standing - undone, {})
    for commit, author, message in reversed(latest):
        # Lines are emptied and not removed, so that a locator counts them as `git show` does.
        text = _TRAILER.sub(_emptied, _MERGE.sub("", re.sub(r"\r\n?", "\n", message)))
        if commit in undone:
            reason = "reverted commit"
        elif BOT.search(author) or not text.strip():
            reason = "automatic commit"
        else:
            history.messages[prefix + commit] = text.rstrip().lstrip("\ufeff") + "\n"
            continue
        history.left_out[reason] = history.left_out.get(reason, 0) + 1
    history.left_out["older commit"] = int(ask("rev-list", "--count", "HEAD", *touching)) - len(
        latest
    )
    return history


def _emptied(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")
