"""Providers that are programs, as targets: `python:`, `file://`, `exec:`, `http`, `echo`."""

import re
from contextlib import suppress
from functools import partial
from typing import Any, Self
from urllib.parse import urlencode

from msgspec import field

from assay.core.encoding import digest, to_json_text
from assay.core.errors import CallError, Cause
from assay.core.files.nesting import map_texts
from assay.core.files.place import Place
from assay.core.templates.rendering import Variables
from assay.evals.cases.case import TargetTemplate
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo.assertions.outputs import text_of
from assay.evals.formats.promptfoo.code import commands
from assay.evals.formats.promptfoo.code.scripts import Script, read_transform, script_in_file
from assay.evals.formats.promptfoo.config import nunjucks
from assay.evals.formats.promptfoo.config.environment import SLOT, Environment
from assay.evals.formats.promptfoo.config.format import Keys, read, unsupported
from assay.evals.formats.promptfoo.config.javascript import stringify, text
from assay.evals.formats.promptfoo.providers.reading import Provider
from assay.evals.functions import absolute
from assay.evals.targets.base import OutsideTarget, Target
from assay.evals.targets.command import CommandTarget
from assay.evals.targets.http import HttpTarget, Spliced
from assay.evals.targets.python import PythonTarget
from assay.evals.targets.shape import AnswerShape
from assay.ledger.records import Usage
from assay.models.records import Fault, Reply, Request
from assay.models.redaction import SECRET_NAME
from assay.models.schemas import parse_json, parsed_if_json
from assay.runtime.session import Session
from assay.runtime.workers.functions import Returned

_SHAPE = AnswerShape("answer", {"response": "response"})
_OF_A_SERVER = (Cause.TOOL_CALL_LEAKED, Cause.SCHEMA_IGNORED)


class _Made(Target, frozen=True):
    """Hands over a target that is made already, since promptfoo's templates are not Assay's."""

    @classmethod
    def read(cls, written: dict[str, Any], inputs: Variables, place: Place, folder: Folder) -> Self:
        target: Self = written["made"]
        return target


def as_template(target: Target, place: Place, folder: Folder) -> TargetTemplate:
    return TargetTemplate(_Made, {"made": target}, place, folder)


def _answer(response: Any, usage: Usage) -> str:
    """promptfoo's response in the form of `_SHAPE`. Raises CallError."""
    if not isinstance(response, dict) or response.get("error") or response.get("output") is None:
        error = response.get("error") if isinstance(response, dict) else None
        raise CallError(Cause.TARGET_ERROR, text_of(error or "The provider returned no `output`."))
    match response.get("tokenUsage"):
        case {"prompt": int(read), "completion": int(written)}:
            usage.prompt_tokens, usage.output_tokens = read, written
    output = response["output"]
    rest = {
        key: item for key, item in response.items() if key != "output" or not isinstance(item, str)
    }
    return to_json_text({"answer": text_of(output), "response": rest})


def _value(script: Script, returned: Returned) -> Any:
    if problem := returned.crash or returned.assertion:
        raise CallError(Cause.TARGET_ERROR, f"{script} gave no answer: {problem}.")
    return returned.value


class _Given(OutsideTarget, frozen=True, tag="given"):
    output: Any

    def shown(self) -> str:
        return to_json_text({"output": self.output})

    async def produce(self, seconds: float, session: Session, usage: Usage) -> str:
        return _answer({"output": self.output, "cost": 0}, usage)

    async def _call(self, request: Request, session: Session) -> Reply | Fault:
        """No server was given the tools or the schema, so none can have mishandled them."""
        result = await super()._call(request, session)
        if isinstance(result, Fault) and result.cause in _OF_A_SERVER:
            return result.partial
        return result


def given(output: Any) -> Target:
    return _Given(output, shape=_SHAPE)


class _ScriptTarget(OutsideTarget, frozen=True, tag="script"):
    concurrency = PythonTarget.concurrency
    script: Script
    prompt: str
    config: dict[str, Any]  # Credentials stand in it as their slots, until the call.
    context: dict[str, Any]

    def shown(self) -> str:
        return to_json_text({"script": str(self.script), "prompt": self.prompt, **self.context})

    def code_digest(self, session: Session) -> str:
        return digest((self.script.function.code_digest, self.config))

    async def produce(self, seconds: float, session: Session, usage: Usage) -> str:
        config = Environment.with_credentials(self.config) | {
            "basePath": self.script.function.folder
        }
        runner, [order] = self.script.order(
            [self.prompt, {"config": config}, self.context], "provider"
        )
        try:
            said = await PythonTarget(runner, order).produce(seconds, session, usage)
        except CallError as error:
            raise CallError(
                error.cause, error.detail.replace(str(runner), str(self.script))
            ) from None
        return _answer(_value(self.script, self.script.outcome(Returned(parse_json(said)))), usage)


class _ExecTarget(CommandTarget, frozen=True, tag="exec"):
    async def produce(self, seconds: float, session: Session, usage: Usage) -> str:
        return commands.plain_text(await super().produce(seconds, session, usage))


class _HttpTarget(HttpTarget, frozen=True, tag="http-provider"):
    parser: Script | None

    def code_digest(self, session: Session) -> str:
        return digest((self.parser.code, self.parser.function.code_digest)) if self.parser else ""

    async def produce(self, seconds: float, session: Session, usage: Usage) -> str:
        body, data = await super().produce(seconds, session, usage), None
        with suppress(ValueError):
            data = parse_json(body)
        if not self.parser:
            return _answer({"output": body if data is None else data}, usage)
        found = _value(self.parser, await self.parser.call(session.check_workers, data, body, {}))
        is_whole = isinstance(found, dict) and found.keys() & {"output", "error"}
        return _answer(found if is_whole else {"output": found}, usage)


class _Http(Keys):
    refused = ("request", "multipart", "auth", "signatureAuth", "tls", "session", "validateStatus")
    idle = ("maxRetries", "tokenEstimation", "sessionParser", "stateful", "useHttps")
    url: str = ""
    method: str = "GET"
    headers: dict[str, Any] = field(default_factory=dict)
    query_params: dict[str, Any] = field(default_factory=dict)
    body: Any = None
    transform_request: str = ""
    transform_response: str = ""
    response_parser: str = ""


def target_of(
    provider: Provider, prompt: str, context: dict[str, Any], scope: nunjucks.Scope
) -> Target:
    name, place, folder = provider.id, provider.place, provider.folder
    if name == "echo":
        return given(prompt)
    if re.match(r"https?(:|$)", name):
        return _http(provider, prompt, context, scope | {"env": Environment(provider.env)})
    config = map_texts(partial(_with_settings, provider), provider.config)
    if not name.startswith(commands.PREFIX):
        script = script_in_file(name.removeprefix("python:"), "call_api", place, folder, "provider")
        return _ScriptTarget(script, prompt, config, context, shape=_SHAPE)
    argv = (
        *commands.words_of(name, place),
        prompt,
        stringify({"config": config}),
        stringify(context),
    )
    if SLOT.search(argv[-2]):
        raise place.error("A credential would show among the arguments. Let the program read it.")
    return _ExecTarget(argv, "", str(absolute(folder.path)))


def _with_settings(provider: Provider, value: str) -> str:
    """With the environment's variables filled in, but for credentials."""
    if "env" not in nunjucks.words_in_tags(value):
        return value
    parts = [*_spliced(value, {"env": Environment(provider.env)}, provider)]
    parts[1::2] = [f"{{{{ env.{name} }}}}" for name in parts[1::2]]
    return "".join(parts)


def _spliced(template: str, scope: nunjucks.Scope, provider: Provider) -> Spliced:
    """Rendered, but that a credential is left as its name, to be read as the request leaves."""
    template = SLOT.sub(lambda slot: provider.env.get(slot[1], slot[0]), template)
    parts, start = [], 0
    for slot in (slot for slot in SLOT.finditer(template) if SECRET_NAME.search(slot[1])):
        parts += [template[start : slot.start()], slot[1]]
        start = slot.end()
    parts.append(template[start:])
    parts[::2] = [nunjucks.render(part, scope, provider.place / "config") for part in parts[::2]]
    return tuple(parts)


def _http(
    provider: Provider, prompt: str, context: dict[str, Any], scope: nunjucks.Scope
) -> Target:
    place, folder = provider.place / "config", provider.folder
    config = read(provider.config, _Http, place)
    address, scope = config.url or provider.id, scope | {"prompt": prompt}
    host = "/".join(address.split("?")[0].split("/")[:3])
    if nunjucks.words_in_tags(host) & (scope.keys() - {"env"}):
        raise unsupported(
            "url", place / "url", "Its host can come from `env`, but not from a test."
        )
    *url, end = _spliced(address, scope, provider)
    if config.query_params:
        query = urlencode(nunjucks.render_all(config.query_params, scope, place / "queryParams"))
        end += ("&" if "?" in "".join([*url, end]) else "?") + query
    headers = {k.title(): _spliced(text(v), scope, provider) for k, v in config.headers.items()}
    method, body = nunjucks.render(config.method, scope, place).upper(), None
    if method != "GET" and config.body is not None:
        usual = "x-www-form-urlencoded" if isinstance(config.body, str) else "json"
        is_json = (
            "application/json" in headers.setdefault("Content-Type", (f"application/{usual}",))[0]
        )
        if code := config.transform_request:
            script = read_transform(
                code, place / "transformRequest", folder, "prompt, vars, context"
            )
            scope["prompt"] = script.value(place, prompt, context["vars"], context)
        body = _body(config.body, scope, place / "body", is_json=is_json)
    code = config.transform_response or config.response_parser
    parser = (
        read_transform(code, place / "transformResponse", folder, "json, text, context")
        if code
        else None
    )
    home = str(folder.path.absolute())
    return _HttpTarget(method, (*url, end), headers, body, None, (), home, parser, shape=_SHAPE)


def _body(written: Any, scope: nunjucks.Scope, place: Place, *, is_json: bool) -> str:
    written = parsed_if_json(written) if is_json else written
    if is_json and isinstance(scope["prompt"], dict) and isinstance(written, dict):
        return stringify(written | scope["prompt"])
    rendered = nunjucks.render_all(written, scope, place)
    return text_of(map_texts(_as_structure, rendered) if is_json else rendered)


def _as_structure(value: str) -> Any:
    """A text that spells a list or a mapping is sent as one."""
    return parsed_if_json(value) if value.lstrip().startswith(("{", "[")) else value
