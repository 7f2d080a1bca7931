"""A config's providers, and the server and key of each that is a model."""

from typing import Any

from msgspec import Struct

from assay.core.config import Alias
from assay.core.errors import InputError
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo.code.scripts import Script, read_transform
from assay.evals.formats.promptfoo.config import format as written
from assay.evals.formats.promptfoo.config.environment import SLOT, Environment
from assay.evals.formats.promptfoo.config.format import unsupported
from assay.evals.formats.promptfoo.config.nunjucks import render
from assay.evals.formats.promptfoo.config.remarks import going_on
from assay.evals.formats.promptfoo.config.sources import (
    DATA_SUFFIXES,
    files_named,
    is_file,
    listed,
    read_data,
)
from assay.evals.formats.promptfoo.providers.vendors import COMPATIBLE, Meaning, meaning_of
from assay.models.backends.endpoint import hold_key
from assay.models.references import checked_url


class Provider(Struct, frozen=True):
    id: str  # As promptfoo writes it.
    label: str
    meaning: Meaning
    config: dict[str, Any]
    env: dict[str, str]
    transform: Script | None
    prompts: list[str] | None
    delay: float
    place: Place
    folder: Folder

    @property
    def shown(self) -> str:
        """Its id, without what could be a credential."""
        return self.id.rpartition("@" if "//" in self.id else "\0")[2].partition("?")[0]

    @property
    def model(self) -> str:
        passed = self.config.get("passthrough")
        named = passed.get("model") if isinstance(passed, dict) else None
        return self.rendered(named) if named else self.meaning.model

    def rendered(self, value: Any) -> str:
        return render(as_text(value), {"env": Environment(self.env)}, self.place / "config")


def read_providers(value: Any, env: dict[str, str], place: Place, folder: Folder) -> list[Provider]:
    providers = []
    for item, here in listed(value, place):
        with going_on():
            if not (is_file(item) and item.endswith(DATA_SUFFIXES)):
                providers.append(read_provider(item, env, here, folder))
                continue
            for path in files_named(item, here, folder):
                items = listed(read_data(path, folder), Place(path))
                providers += [read_provider(inner, env, there, folder) for inner, there in items]
    return providers


def read_provider(item: Any, env: dict[str, str], place: Place, folder: Folder) -> Provider:
    if is_file(item) and item.endswith(DATA_SUFFIXES) and not folder.confined:
        path = files_named(item, place, folder)[0]
        item, place = read_data(path, folder), Place(path)
    if isinstance(item, str):
        item = {"id": item}
    elif isinstance(item, dict) and len(item) == 1 and (key := next(iter(item))) != "id":
        options = (place / key).read(item[key] or {}, dict[str, Any])
        item, place = {"label": options.get("id", "")} | options | {"id": key}, place / key
    provider = written.read(item, written.WrittenProvider, place)
    env = env | {name: as_text(value) for name, value in provider.env.items()}
    scope, name = {"env": Environment(env)}, provider.id
    if not name.startswith(("http:", "https:")):  # An address is filled in for each test.
        name = render(name, scope, place)
    meaning = meaning_of(name)
    if folder.confined and meaning.kind == "program":
        raise place.error("A file of tests is data, and may not name a program as its provider.")
    code = provider.transform
    transform = read_transform(code, place / "transform", folder) if code else None
    label = render(as_text(provider.label), scope, place)
    own = (provider.config, env, transform, provider.prompts, provider.delay)
    return Provider(name, label, meaning, *own, place, folder)


def alias_of(provider: Provider, flag: str) -> Alias:
    """`flag` is the one that replaces it."""
    if provider.meaning.kind not in ("ollama", "openai"):
        advice = f"Pass {flag} to put another model in its place."
        raise unsupported(provider.shown, provider.place, advice)
    with (provider.place / "config").blamed_for(ValueError, InputError):
        url = _url(provider)
        url = checked_url(url) if url else None
    return Alias(f"{provider.meaning.kind}:{provider.model}", url, _key_variable(provider))


def _key_variable(provider: Provider) -> str:
    """The variable that holds the key. An alias names only that, so nothing can store a key."""
    vendor, env = provider.meaning.vendor, provider.env
    usual = COMPATIBLE[vendor][1] if vendor in COMPATIBLE else f"{vendor.upper()}_API_KEY"
    variable = as_text(provider.config.get("apiKeyEnvar") or usual)
    key = as_text(provider.config.get("apiKey") or env.get(variable, ""))
    for _ in range(2):  # `apiKey` may point into `env`, and that to the environment.
        if named := SLOT.fullmatch(key):
            variable, key = named[1], "" if env.get(named[1]) == key else env.get(named[1], "")
    if not key:
        return variable
    if "{{" in key or not (key.isascii() and key.isprintable()):
        place = provider.place / "config" / "apiKey"
        raise place.error("Write the key itself, or {{ env.NAME }} alone.")
    return hold_key(key)


def _url(provider: Provider) -> str | None:
    """None leaves it to OLLAMA_HOST or OPENAI_BASE_URL. There is no default for the latter."""
    env, vendor, config = Environment(provider.env), provider.meaning.vendor, provider.config
    if vendor == "ollama":
        return env.get("OLLAMA_BASE_URL")
    host, url = (provider.rendered(config.get(key) or "") for key in ("apiHost", "apiBaseUrl"))
    if "apiBaseUrl" in config and not url:
        raise ValueError("`apiBaseUrl` is empty. Is its variable set?")
    prefix = vendor.upper()
    host = host or ("" if url else env.get(f"{prefix}_API_HOST") or "")
    url = url or env.get(f"{prefix}_API_BASE_URL") or env.get(f"{prefix}_BASE_URL") or ""
    if vendor == "azure":
        if not (host or url):
            raise ValueError("An `azure:` provider needs `apiHost`, or AZURE_API_HOST.")
        return f"{url or 'https://' + host.removeprefix('https://')}".rstrip("/") + "/openai/v1"
    return f"https://{host}/v1" if host else url or COMPATIBLE.get(vendor, [None])[0]
