"""Images that are attached to a message."""

import base64
import hashlib
from pathlib import Path

from assay.core.errors import InputError

MAX_IMAGE_BYTES = 20 * 2**20
_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


class Image:
    """In JSON it is its digest, so fingerprints, tapes and the ledger hold no picture."""

    __slots__ = ("data", "digest", "media_type")

    def __init__(self, source: Path | bytes) -> None:
        """`source` is a file, or its content."""
        path, content = (source, _read(source)) if isinstance(source, Path) else ("This", source)
        if len(content) > MAX_IMAGE_BYTES:
            raise InputError(f"{path} is larger than the limit of 20 MB for an image.")
        kinds = [kind for start, kind in _SIGNATURES.items() if content.startswith(start)]
        if not kinds:
            raise InputError(f"{path} is not a PNG, JPEG, GIF or WebP image.")
        self.media_type = f"image/{kinds[0]}"
        self.digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
        self.data = base64.b64encode(content).decode()

    def __str__(self) -> str:
        return self.digest

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Image) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_IMAGE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
