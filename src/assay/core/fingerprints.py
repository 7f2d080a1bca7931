"""What a stored result rests on, so that it is used again only while that holds.

A fingerprint names a question put to some weights. Files enter by their content, as pins.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from assay.core.encoding import digest, to_json
from assay.core.errors import InputError

Pins = dict[str, str]  # The SHA-256 of each file, by a name that survives a move of its folder.

_MOST_NAMED = 5


def fingerprint(identity: str, asked: str) -> str:
    """The one name for "this question, put to these weights". `asked` is the question's digest."""
    return digest((identity, asked))


class Origin:
    """Where a project began. Digests name that folder, so they hold wherever it is moved."""

    def __init__(self, here: Path, first: Path) -> None:
        self._here, self._first = (to_json(str(folder))[:-1] for folder in (here, first))

    def json(self, value: object) -> bytes:
        """As it would be had the project never moved."""
        encoded = to_json(value)
        if self._here != self._first:
            for end in (b'"', b"/", b"\\\\"):
                encoded = encoded.replace(self._here + end, self._first + end)
        return encoded

    def digest(self, value: object) -> str:
        return digest(msgspec.Raw(self.json(value)))


def sha256_of(path: Path) -> str:
    """Of the raw bytes: text mode turns CRLF into LF, and a published digest would not match."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def differences(then: Mapping[str, str], now: Mapping[str, str]) -> str:
    """How pins differ, in words. Nothing if they do not."""
    changes = [
        f"{name} {'is new' if name not in then else 'has changed' if name in now else 'is gone'}"
        for name in sorted(then.keys() | now.keys())
        if then.get(name) != now.get(name)
    ]
    more = f", and {len(changes) - _MOST_NAMED:,} more" if len(changes) > _MOST_NAMED else ""
    return ", ".join(changes[:_MOST_NAMED]) + more
