"""Digests of what a case is, apart from the row that it stands in."""

from assay.core.encoding import digest, to_json_text

_LENGTH = 16  # As in the ledger's third migration.


def content_digest(value: object) -> str:
    return digest(value)[:_LENGTH]


def shortened(full_digest: str) -> str:
    return full_digest[:_LENGTH]


def digest_without_id(json_text: str, case_id: str) -> str:
    """A target is given the case's id among its variables, in JSON or in JSON within JSON."""
    entry = to_json_text({"id": case_id})[1:-1]
    return content_digest(json_text.replace(entry, "").replace(to_json_text(entry)[1:-1], ""))
