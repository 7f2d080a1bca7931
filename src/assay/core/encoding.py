"""JSON text and digests of our own records."""

import hashlib

import msgspec

# `str` covers paths, fractions and text subclasses, which have no JSON form of their own.
_encoder = msgspec.json.Encoder(enc_hook=str)

to_json = _encoder.encode


def to_json_text(value: object) -> str:
    return to_json(value).decode()


def digest(value: object) -> str:
    """128 bits of SHA-256. Key order counts, because a model sees the order of a schema's keys."""
    return hashlib.sha256(to_json(value)).hexdigest()[:32]


def shorten(text: str, limit: int = 200) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text[: limit * 4].split())
    return line if len(line) <= limit and len(text) <= limit * 4 else line[: limit - 1] + "…"


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
