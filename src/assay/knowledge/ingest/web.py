"""Fetching the one page that a user names. Nothing of the base, or of the user, is sent."""

import asyncio
import re
from email.message import Message
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from assay.core.errors import CallError, InputError
from assay.core.files.reader import has_parser
from assay.core.pages.record import slug
from assay.core.sources.reading import source_in
from assay.core.sources.text import SourceText
from assay.core.threads import block_on
from assay.core.version import VERSION
from assay.models.backends.http import Connection, Response
from assay.models.references import public_url

_SECONDS = 60
_MAX_REDIRECTS = 5
_SECRET = re.compile(
    r"(?i)token|secret|passw|signature|credential|session|api.?key|^x-amz|^(?:key|sig|auth|jwt|pwd)$"
)
_SUFFIXES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "application/pdf": ".pdf",
    "application/json": ".json",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
}


class PageGone(InputError):
    """The server says that there is no such page."""


def name_of_url(url: str) -> str:
    """It is written into pages that are committed, so it holds no credential."""
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0:
            raise ValueError("it names no server")
    except ValueError as error:
        raise InputError(f"That is not a web address: {error}.") from None
    kept = [pair for pair in parts.query.split("&") if not _SECRET.search(pair.partition("=")[0])]
    return f"{public_url(url)}?{'&'.join(kept)}".removesuffix("?")


def read_url(url: str) -> SourceText:
    name = name_of_url(url)
    try:
        response = block_on(_fetch(urldefrag(url).url, name))
    except CallError as error:
        raise InputError(f"Cannot fetch {name}. {error.detail}") from None
    except TimeoutError:
        raise InputError(f"{name} took longer than the limit of {_SECONDS} s.") from None
    if response.status != 200:
        failure = PageGone if response.status in (404, 410) else InputError
        raise failure(f"{name} answered HTTP {response.status}. Save the page, and name that file.")
    header = Message()
    header["Content-Type"] = response.headers.get("Content-Type", "text/plain")
    named = Path(unquote(urlsplit(url).path))
    own = named.suffix if re.fullmatch(r"\.\w{1,10}", named.suffix) else ".txt"
    suffix = own if own == ".ipynb" else _SUFFIXES.get(header.get_content_type(), own)
    with TemporaryDirectory() as folder:
        file = Path(folder, slug(named.stem) + suffix)
        body, charset = response.body, header.get_content_charset()
        try:
            if charset and (suffix == ".html" or not has_parser(file)):
                body = body.decode(charset).encode("utf-8-sig")  # The mark outranks a `<meta>`.
            file.write_bytes(body)
            return source_in(file)
        except (LookupError, UnicodeError):
            raise InputError(f"{name} is not {charset} text, as its server says.") from None
        except InputError as error:
            raise InputError(str(error).replace(str(file), name)) from None


async def _fetch(url: str, name: str) -> Response:
    connection = Connection()
    try:
        async with asyncio.timeout(_SECONDS):
            for _ in range(_MAX_REDIRECTS + 1):
                response = await connection.request("GET", url, {"User-Agent": f"assay/{VERSION}"})
                if response.status // 100 != 3 or "Location" not in response.headers:
                    return response
                target = urljoin(url, response.headers["Location"])
                if not _is_same_site(url, target):
                    raise InputError(
                        f"{name} redirects to another site, {public_url(target)}. If that is "
                        "the page that you want, name it."
                    )
                url = target
    except ValueError:
        raise InputError(f"{name} redirects to something that is not a web address.") from None
    finally:
        await connection.close()
    raise InputError(f"{name} redirects more than the limit of {_MAX_REDIRECTS} times.")


def _is_same_site(url: str, target: str) -> bool:
    """Else a page could send Assay to a server inside the user's network, and have it stored."""
    old, new = urlsplit(url), urlsplit(target)
    hosts = {(each.hostname or "").removeprefix("www.") for each in (old, new)}
    return len(hosts) == 1 and old.port == new.port and new.scheme in (old.scheme, "https")
