"""Pull requests and issues, as `gh pr|issue list|view --json` and `gh api` print them."""

import re
from typing import Any

from assay.core.sources.text import SourceText

Item = dict[str, Any]

BOT = re.compile(
    r"(?i)^app/|\[bot\]$|^(?:dependabot|renovate|github-actions|codecov|pre-commit-ci)\b"
)
_UNTICKED = re.compile(r"(?m)^[ \t]*[-*+] \[ \] .*")
_QUOTED = re.compile(r"(?m)^(> ?\[!\w+\].*(?:\n>.*)*)|^>.*")  # A callout is no quotation.
_OF_A_REQUEST = {"mergedAt", "merged_at", "headRefName", "isDraft", "reviews", "pull_request"}
_OF_GITHUB = {"number", "comments", "reviews", "mergedAt", "diff_hunk", "issue_url"}


def is_github(item: Item) -> bool:
    said = item.keys() & {"title", "body", "reviews"} or _remarks(item, "comments")
    return bool(
        said and (item.keys() & _OF_GITHUB or re.search(r"/(?:pull|issues)/\d", _url(item)))
    )


def github_text(items: list[Item]) -> SourceText:
    source = SourceText()
    source.add_heading(1, "Pull requests and issues")
    for item in items:
        name, title = _name(item), item.get("title") or ""
        source.add_heading(2, title or name)
        if "not merged" in name:  # It tells of a change that was never made.
            source.left_out["unmerged change"] += 1
        else:
            _add(source, item | {"body": item.get("body") or title}, name)
        for key, noun in (("comments", "comment"), ("reviews", "review")):
            for remark in _remarks(item, key):
                _add(source, remark, f"{name}, {noun}")
    return source


def _remarks(item: Item, key: str) -> list[Item]:
    """`gh api` gives a count in place of the list."""
    found = item.get(key)
    return [r for r in found if isinstance(r, dict) and "body" in r] if type(found) is list else []


def _url(item: Item) -> str:
    return str(item.get("html_url") or item.get("url") or "")


def _name(item: Item) -> str:
    linked = re.search(r"/(pull|issues)/(\d+)", _url(item))
    number = item.get("number") or (linked and linked[2])
    state = str(item.get("state") or "").lower()
    is_request = (
        (linked and linked[1] == "pull") or item.keys() & _OF_A_REQUEST or state == "merged"
    )
    kind = "pull request" if is_request else "issue" if linked else ""
    name = f"{kind} {f'#{number}' if number else ''}".strip() or "description"
    if "diff_hunk" in item:
        return f"{name}, review of {item.get('path')}"
    # The REST API calls a merged request closed.
    merged = item.get("mergedAt") or (item.get("pull_request") or item).get("merged_at")
    if is_request and state == "closed" and not merged:
        return f"{name} (closed, not merged)"
    return f"{name} (open)" if state == "open" else name


def _add(source: SourceText, said: Item, where: str) -> None:
    author = said.get("author") or said.get("user") or {}
    author = author if isinstance(author, dict) else {"login": author}
    if author.get("is_bot") or BOT.search(login := author.get("login") or ""):
        source.left_out["automatic message"] += 1
    elif said.get("isMinimized") or said.get("state") == "DISMISSED":
        source.left_out["hidden or dismissed comment"] += 1
    else:
        body = _UNTICKED.sub("", said.get("body") or "")
        if "title" not in said:  # A reply quotes someone else's words, often to dispute them.
            body = _QUOTED.sub(lambda found: found[1] or "", body)
        source.add_message(body, f"{where} by {login}" if login else where)
