"""What of a request may be written down."""

import re

from assay.core.encoding import to_json_text
from assay.models.records import Request

SECRET_NAME = re.compile(r"auth|key|token(?!s)|secret|cookie|password", re.IGNORECASE)


def fit_to_keep(text: str, request: Request) -> str:
    """`text`, a form of `request` in JSON, with digests for images and no credential."""
    for message in request.messages:
        for image in message.images:
            text = text.replace(image.data, image.digest)
    for secret in _secrets_in(request.settings.extra):
        text = text.replace(to_json_text(secret), '"[redacted]"')
    return text


def _secrets_in(fields: object) -> list[str]:
    if not isinstance(fields, dict):
        return []
    named = [
        v for name, v in fields.items() if isinstance(v, str) and v and SECRET_NAME.search(name)
    ]
    return named + [secret for value in fields.values() for secret in _secrets_in(value)]
