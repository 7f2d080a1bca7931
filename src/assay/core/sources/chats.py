"""Exported chats. The text holds what was said; who said it, and when, is its place."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from assay.core.files.reader import html_lines
from assay.core.sources.text import SourceText

Item = dict[str, Any]

_STAMP = r"""(?: \d{1,4}[./-]\w{1,3}[./-]\d{2,4}\.?\s*,?\s+(?:\w{2,3}\s)? | \w+day,?\s | )
    \d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\.?)?"""
# WhatsApp puts the message after a colon. Teams and Discord put it on the next line.
_HEADER = re.compile(
    rf"""(?x) \u200e?(?: \[(?P<time>{_STAMP})\]\s
    | (?=\d+[./-]\d+[./-])(?P<dated>{_STAMP})\s[-\u2013]\s )
    (?P<rest>.+)"""
)
_NO_TEXT = re.compile(
    r"\u200e.*|<[^<>]*(?:omitted|attached)[^<>]*>|.* (?:was deleted|deleted this message)\.?"
)
_LONGEST_PREFACE = 8  # Lines.
_SLACK_LINK = re.compile(r"<([@#!]|(?=\w+:))([^<>|]+)(?:\|([^<>]*))?>")
_SLACK_STRUCK = re.compile(r"(?<![\w~])~(?=[^\s~])([^~\n]*[^\s~])~(?![\w~])")
_SLACK_SAID = (None, "thread_broadcast", "file_share", "me_message")


class ChatMessage(NamedTuple):
    author: str | None  # None for what nobody said, such as a notice that someone has joined.
    time: object
    text: str
    line: int | None = None


class Chat(NamedTuple):
    title: str
    messages: Iterable[ChatMessage]


def chat_text(chats: list[Chat]) -> SourceText:
    source = SourceText()
    if len(chats) > 1:
        source.add_heading(1, "Chats")
    for chat in chats:
        source.add_heading(min(len(chats), 2), chat.title)
        for number, (author, time, text, line) in enumerate(chat.messages, 1):
            if author is None:
                source.left_out["automatic message"] += 1
                continue
            where = [chat.title if len(chats) > 1 else "", _time(time) or f"message {number}"]
            source.add_message(text, ", ".join(filter(None, (*where, author))), line)
    return source


def _time(time: object) -> str:
    if isinstance(time, int | float):
        return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC"
    return re.sub(r"T(\d\d:\d\d):[\d.]+", r" \1", str(time or ""))


def chats_in(items: list[Item], title: str, names: Callable[[], dict[str, str]]) -> list[Chat]:
    """Empty if these are no chat. `names` gives those of Slack's users, by id."""
    keys = {key for item in items[:20] for key in item}
    if "ts" in keys and keys & {"text", "subtype"} and keys & {"user", "user_profile", "bot_id"}:
        known = names()
        return [Chat(title, [_slack(item, known) for item in items])]
    if {"timestamp", "author", "content"} <= keys:
        return [Chat(title, map(_discord, items))]
    if {"createdDateTime", "from", "body"} <= keys:
        return [Chat(title, map(_teams, sorted(items, key=lambda item: item["createdDateTime"])))]
    if {"role", "content"} <= keys or {"sender", "text"} <= keys:
        return [Chat(title, map(_turn, items))]
    chats = []
    for number, item in enumerate(items, 1):
        channel = item.get("channel")
        name = (
            item.get("title") or item.get("name") or (type(channel) is dict and channel.get("name"))
        )
        name = str(name or (title if len(items) == 1 else f"{title} {number}"))
        inner = item.get("messages") or item.get("chat_messages") or item.get("value")
        if "mapping" in item and "current_node" in item:
            chats.append(Chat(name, reversed(list(_branch(item)))))
        elif isinstance(inner, list) and all(isinstance(each, dict) for each in inner):
            chats += chats_in(inner, name, names)
    return chats


def _slack(item: Item, names: dict[str, str]) -> ChatMessage:
    def shown(link: re.Match[str]) -> str:
        sign, target, label = link.groups()
        if sign:
            return sign.replace("!", "@") + (label or names.get(target, target)).lstrip("@")
        return f"[{label}]({target})" if label else target

    text = _SLACK_STRUCK.sub(r"~~\1~~", _SLACK_LINK.sub(shown, item.get("text") or ""))
    text = re.sub(r"\n?```\n?", "\n```\n", html.unescape(text)).replace("\u2022 ", "- ")
    user = item.get("user") or ""
    author = (item.get("user_profile") or {}).get("real_name") or names.get(user, user)
    is_said = item.get("subtype") in _SLACK_SAID and not item.get("bot_id")
    return ChatMessage(author if is_said else None, float(item["ts"]), text)


def _discord(item: Item) -> ChatMessage:
    """From DiscordChatExporter, or from Discord's own API."""
    author = item["author"] if isinstance(item["author"], dict) else {"name": item["author"]}
    name = author.get("nickname") or author.get("name") or author.get("username") or ""
    is_bot = author.get("isBot") or author.get("bot")
    is_said = item.get("type", 0) in ("Default", "Reply", 0, 19) and not is_bot
    return ChatMessage(name if is_said else None, item["timestamp"], item["content"] or "")


def _teams(item: Item) -> ChatMessage:
    """From Microsoft Graph."""
    text = item["body"].get("content") or ""
    if item["body"].get("contentType") == "html" and text.strip():
        text = "\n".join(line.text for line in html_lines(text.encode(), as_markdown=True))
    user = (item["from"] or {}).get("user")
    return ChatMessage(user and (user.get("displayName") or ""), item["createdDateTime"], text)


def _turn(item: Item) -> ChatMessage:
    """Of OpenAI's `messages`, or of Claude's export."""
    role, content = item.get("role") or item["sender"], item.get("content") or item.get("text")
    if isinstance(content, list):
        texts = (part if isinstance(part, str) else part.get("text") for part in content)
        content = "\n\n".join(filter(None, texts))
    is_said = role not in ("system", "developer", "tool", "function")
    return ChatMessage(role if is_said else None, item.get("created_at"), content or "")


def _branch(chat: Item) -> Iterator[ChatMessage]:
    """ChatGPT keeps edited and regenerated turns too. These are the ones shown, the last first."""
    nodes, key = dict(chat["mapping"]), chat["current_node"]
    while node := nodes.pop(key, None):
        if said := node.get("message"):
            role = said["author"]["role"] if said.get("recipient", "all") == "all" else "tool"
            parts = said["content"].get("parts")
            yield _turn({"role": role, "content": parts, "created_at": said.get("create_time")})
        key = node.get("parent")


def chat_in_lines(lines: list[str], title: str) -> Chat | None:
    """A text file of messages that each start with a time and a name."""
    headers = [(at, found) for at, line in enumerate(lines) if (found := _HEADER.fullmatch(line))]
    if not headers or headers[0][0] > _LONGEST_PREFACE:
        return None
    preface = lines[: headers[0][0]]
    is_banner = bool(preface) and preface[0].startswith("=====")  # Discord's.
    messages = [] if is_banner else [ChatMessage("", "top", "\n".join(preface), 1)]
    named = 0
    for (at, header), (end, _) in zip(headers, [*headers[1:], (len(lines), None)], strict=True):
        author, *text = re.split(r":\s", header["rest"], maxsplit=1)
        said, time = "\n".join(text + lines[at + 1 : end]), header["time"] or header["dated"]
        named += bool(said.strip())
        if not said.strip() and header["time"]:  # Those words were no name.
            messages.append(ChatMessage("", time, author, at + 1))
        elif not said.strip() or _NO_TEXT.fullmatch(said.strip()):
            messages.append(ChatMessage(None, time, ""))
        else:
            messages.append(ChatMessage(author, time, said, at + 2 - len(text)))
    # A log or an agenda starts its lines with times too, and names nobody.
    is_chat = 2 * named >= len(headers) and (len(headers) > 1 or not "".join(preface).strip())
    return Chat(title, messages) if is_chat else None
