"""`target: {http: URL}`."""

import os
import re
from typing import Any, Literal, Self
from urllib.parse import parse_qsl, quote, urlsplit

from msgspec import UNSET, field

from assay.core.encoding import shorten, to_json_text
from assay.core.errors import OUTAGE_STATUSES, CallError, Cause, InputError
from assay.core.files.place import Place
from assay.core.files.scalars import as_data, as_text
from assay.core.git import head_commit
from assay.core.templates.rendering import Variables, fill, is_template, render
from assay.evals.folder import Folder
from assay.evals.targets.base import OutsideTarget
from assay.evals.targets.shape import AnswerShape, WrittenShape, read_shape
from assay.ledger.records import Usage
from assay.models.backends.http import Connection, Dropped
from assay.models.backends.refusals import refusal
from assay.models.pacing import Pacer
from assay.models.redaction import SECRET_NAME
from assay.models.references import checked_url, public_url
from assay.runtime.session import Session

_ENVIRONMENT_SLOT = re.compile(r"\$\{(\w+)\}")


class _Written(WrittenShape):
    http: str
    method: Literal["GET", "POST", "PUT", "PATCH"] = "POST"
    headers: dict[str, Any] = field(default_factory=dict)
    body: Any = UNSET
    version_url: str | None = None


# Text, then the name of an environment variable, then text, and so on. The value is looked up
# only as the request leaves, so it is in no fingerprint, and case data can never name one.
Spliced = tuple[str, ...]


def _splice(written: str, inputs: Variables) -> Spliced:
    parts = _ENVIRONMENT_SLOT.split(written)
    parts[::2] = [render(part, inputs) for part in parts[::2]]
    return tuple(parts)


def _expand(parts: Spliced) -> str:
    """A variable can be unset only in a replay, where nothing is sent."""
    return "".join(os.getenv(part, "").strip() if i % 2 else part for i, part in enumerate(parts))


def _read_url(written: str, inputs: Variables, place: Place) -> Spliced:
    if is_template("/".join(written.split("?")[0].split("/")[:3])):
        raise place.error("The host cannot come from a variable. Use ${NAME} for the environment.")
    escaped = {name: quote(as_text(value), safe="") for name, value in inputs.items()}
    return _splice(written, escaped)


class HttpTarget(OutsideTarget, frozen=True, tag="http"):
    method: str
    url: Spliced
    headers: dict[str, Spliced]
    body: str | None
    path: str | None
    version_url: Spliced
    folder: str

    @classmethod
    def read(cls, written: dict[str, Any], inputs: Variables, place: Place, folder: Folder) -> Self:
        target = place.read(written, _Written)
        headers = {name: _splice(as_text(value), inputs) for name, value in target.headers.items()}
        body = None
        if isinstance(target.body, str):
            if is_template(target.body) and re.match(r'\s*(\{\s*"|\[)', target.body):
                raise (place / "body").error("Write JSON as a mapping, so that it is escaped.")
            body = render(target.body, inputs)
        elif target.body is not UNSET:
            body = to_json_text(fill(as_data(target.body), inputs))
        elif target.method != "GET":
            body = to_json_text(inputs)
        if body is not None and "content-type" not in map(str.lower, headers):
            is_text = isinstance(target.body, str) and not target.body.lstrip().startswith('{"')
            headers["Content-Type"] = ("text/plain" if is_text else "application/json",)
        url = _read_url(target.http, inputs, place / "http")
        version_url = (
            tuple(_ENVIRONMENT_SLOT.split(target.version_url)) if target.version_url else ()
        )
        # A path alone is a field of its own, as it is in the fingerprints of stored runs.
        shape = read_shape(target, inputs, place) if target.parts else None
        path, home = None if shape else target.path, str(folder.path.absolute())
        return cls(target.method, url, headers, body, path, version_url, home, shape=shape)

    def require_ready(self, place: Place) -> None:
        for parts in (self.url, self.version_url, *self.headers.values()):
            if unset := [name for name in parts[1::2] if not os.environ.get(name)]:
                raise place.error(f"The environment variable {unset[0]} is not set.")
        for name, parts in self.headers.items():
            if not (name + _expand(parts)).isprintable():
                raise (place / "headers" / name).error("A header cannot hold a line break.")
        with (place / "http").blamed_for(InputError):
            for url in filter(None, (self.url, self.version_url)):
                checked_url(_expand(url))

    def shown(self) -> str:
        url = "".join(f"${{{part}}}" if i % 2 else part for i, part in enumerate(self.url))
        url = re.sub(r"(?<=://)[^/@]*@", "", url)
        url = re.sub(r"([?&][^=&]*)=([^&]*)", _hide_secret_parameter, url)
        shown = {"method": self.method, "url": url, "headers": list(self.headers)}
        return to_json_text(shown | {"body": self.body})

    @property
    def _origin(self) -> str:
        return urlsplit(public_url(_expand(self.url))).netloc

    def was_never_reached(self, session: Session) -> bool:
        return self._origin not in session.services.reached

    @property
    def version_source(self) -> str | None:
        return "".join(self.version_url) or None

    async def compare_version(self, session: Session) -> str | None:
        url = _expand(self.version_url)
        # The target's credentials are for its own host alone.
        is_same_host = urlsplit(public_url(url)).netloc == self._origin
        headers = {name: _expand(parts) for name, parts in self.headers.items() if is_same_host}
        connection, pacer = self._service(session)
        try:
            response = await pacer.attempt(lambda: connection.request("GET", url, headers), 10)
            if response.status != 200:
                raise refusal(*response)
        except CallError as error:
            return f"The running version could not be read from {public_url(url)}: {error.cause}."
        said = response.body.decode(errors="replace")
        session.services.versions[self.version_source or ""] = shorten(said, 80)
        if (commit := await head_commit(self.folder)) is None:
            return f"There is no git checkout to compare the version at {public_url(url)} with."
        if commit[:7] in said:
            return None
        return (
            f"{self._origin} may be running a stale build: it reports {shorten(said, 80)}, but "
            f"the checkout is at {commit[:12]}."
        )

    def credentials(self) -> list[str]:
        texts = [
            part
            for name, parts in self.headers.items()
            if SECRET_NAME.search(name)
            for part in parts[::2]
        ]
        query = parse_qsl(urlsplit("".join(self.url[::2])).query)
        return texts + [value for name, value in query if SECRET_NAME.search(name)]

    def secrets(self) -> list[str]:
        named = [name for parts in self.headers.values() for name in parts[1::2]]
        named += filter(SECRET_NAME.search, self.url[1::2])
        secrets = [os.getenv(name, "").strip() for name in named]
        for name, parts in self.headers.items():
            if SECRET_NAME.search(name):
                secrets += _expand(parts).split()[-1:]
        return secrets

    def _service(self, session: Session) -> tuple[Connection, Pacer]:
        limit = session.setup.concurrency or self.concurrency
        return session.services.connect(self._origin, self.secrets(), limit)

    async def produce(self, seconds: float, session: Session, usage: Usage) -> str:
        connection, pacer = self._service(session)
        headers = {name: _expand(parts) for name, parts in self.headers.items()}
        body = None if self.body is None else self.body.encode()

        async def send() -> bytes:
            response = await connection.request(self.method, _expand(self.url), headers, body)
            session.services.reached.add(self._origin)
            if response.status in OUTAGE_STATUSES:
                raise refusal(*response)
            if response.status >= 300:
                raise CallError(Cause.TARGET_ERROR, refusal(*response).detail)
            return response.body

        while True:
            try:
                return self._answer_in(await pacer.attempt(send, seconds))
            except CallError as error:
                if not await pacer.wait_to_retry(error, usage.attempts):
                    # A service that is up but drops this request each time has crashed on it.
                    cause = Cause.TARGET_ERROR if isinstance(error, Dropped) else error.cause
                    raise CallError(cause, error.detail) from None
                usage.attempts += 1

    def _answer_in(self, content: bytes) -> str:
        text = content.decode(errors="replace")
        return text if self.path is None else AnswerShape(self.path).split(text)[0]


def _hide_secret_parameter(parameter: re.Match[str]) -> str:
    return f"{parameter[1]}=[redacted]" if SECRET_NAME.search(parameter[1]) else parameter[0]
