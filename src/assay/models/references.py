"""From `ollama:llama3.1:8b` or an alias to a server, a name and a key."""

import ipaddress
import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec import Struct, structs

from assay.core.config import Alias, Config
from assay.core.errors import InputError, likely_meant
from assay.models.profiles.loading import Profile, profile_for
from assay.models.settings import UNSET, Settings, read_settings

PROVIDERS = ("local", "mlx", "nli", "ollama", "openai")
_OLLAMA_PORT = 11434
_OLLAMA_CLOUD = "https://ollama.com"


class ModelSpec(Struct, frozen=True, kw_only=True):
    reference: str  # As the user wrote it.
    provider: str
    name: str
    url: str = ""
    url_from_environment: bool = False
    key_env: str | None = None  # The key itself is read only when a connection is made.
    profile: Profile = Profile()
    settings: Settings = UNSET
    vouched_local: bool = False
    base: Path = Path()  # What a relative `local:` path starts from.

    @property
    def machine(self) -> str:
        """The host whose processors this model uses."""
        return "localhost" if not self.url or is_loopback(self.url) else _host(self.url)


def resolve(reference: str, config: Config, base: Path | None = None) -> ModelSpec:
    alias = config.aliases.get(reference) or Alias(model=reference)
    if reference in config.aliases or reference in structs.astuple(config.roles):
        base = config.root
    check_reference(reference, config)
    provider, _, name = alias.model.partition(":")
    url, key_env = alias.url or "", alias.key_env
    # The usual key belongs to the usual address, and is not sent to an alias's own server.
    if provider == "ollama":
        url = ollama_url(url)
        if not alias.url or url == _OLLAMA_CLOUD:
            key_env = key_env or "OLLAMA_API_KEY"
    elif provider == "openai":
        key_env = key_env or (None if url else "OPENAI_API_KEY")
        url = _openai_url(url)
    profile = profile_for(name, config, alias.profile)
    settings = read_settings(alias.settings, config.place / "models" / reference / "settings")
    return ModelSpec(
        reference=reference,
        provider=provider,
        name=name.strip(),
        url=url,
        url_from_environment=not alias.url,
        key_env=key_env,
        profile=profile,
        settings=profile.settings if settings is UNSET else settings.over(profile.settings),
        # OPENAI_BASE_URL can change under an alias, which then vouches for no other host.
        vouched_local=alias.local and (bool(alias.url) or is_loopback(url)),
        base=base or Path.cwd(),
    )


def is_openai_reasoning_model(name: str) -> bool:
    """These refuse `max_tokens`, and most sampling settings."""
    return bool(re.search(r"(^|/|ft:)(o[134]|gpt-[5-9]|codex-mini)", name))


def on_this_host(spec: ModelSpec) -> ModelSpec:
    """`spec`, resolved on another host, with the server that this host's own variables name."""
    if not spec.url_from_environment:
        return spec
    if spec.provider == "ollama":
        return structs.replace(spec, url=ollama_url())
    if spec.provider == "openai" and os.environ.get("OPENAI_BASE_URL"):
        return structs.replace(spec, url=_openai_url(""))
    return spec


def check_reference(reference: str, config: Config) -> None:
    written = config.aliases[reference].model if reference in config.aliases else reference
    provider, _, name = written.partition(":")
    if provider in PROVIDERS and name.strip():
        return
    advice = ""
    if config.aliases and ":" not in written:
        advice = " " + likely_meant(written, config.aliases)
    raise InputError(
        f"{written!r} is not a model reference. Write ollama:NAME, openai:NAME, "
        f"local:OWNER/REPO, local:PATH, mlx:OWNER/REPO, or an alias from assay.toml.{advice}"
    )


def _openai_url(url: str) -> str:
    variable = "" if url else "OPENAI_BASE_URL"
    url = (url or os.environ.get(variable, "")).strip()
    return url and checked_url(url, variable).rstrip("/")


def require_url(spec: ModelSpec) -> str:
    """Asked only when a server is wanted, since a replay needs none."""
    if not spec.url:
        raise InputError(
            f"{spec.reference} needs a server, and there is no default. Set OPENAI_BASE_URL, "
            "for example to http://localhost:8080/v1."
        )
    return spec.url


def ollama_url(host: str = "") -> str:
    """Read OLLAMA_HOST as Ollama does: a host, a host and port, or a URL."""
    variable = "" if host else "OLLAMA_HOST"
    host = (host or os.environ.get(variable, "")).strip().strip("\"'")
    has_scheme = "://" in host
    if not has_scheme:
        if host.count(":") > 1 and "[" not in host:
            host = f"[{host}]"
        host = f"http://{'127.0.0.1' if host[:1] in ('', ':') else ''}{host}"
    parts = urlsplit(checked_url(host, variable))
    location = parts.netloc.removesuffix(":")
    if parts.hostname in ("0.0.0.0", "::"):
        location = location.replace("0.0.0.0", "127.0.0.1").replace("[::]", "[::1]")
    if not has_scheme and parts.port is None:
        location += f":{_OLLAMA_PORT}"
    return f"{parts.scheme}://{location}{parts.path.rstrip('/')}"


def checked_url(url: str, variable: str = "") -> str:
    """`variable` names where `url` came from, if that is the environment."""
    try:
        parts = urlsplit(url)
        is_whole = url.isprintable() and " " not in parts.netloc.rpartition("@")[2]
        if is_whole and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            parts.hostname.encode("idna")  # Raises for a name like `a..b`.
            unquote(parts.netloc.rpartition("@")[0]).encode("latin-1")  # As Basic auth needs.
            return url
    except ValueError:
        pass
    shown = url.rpartition("@")[2].partition("?")[0]
    source = f", in {variable}," if variable else ""
    raise InputError(f"{shown!r}{source} is not a URL. Write it like http://localhost:8080/v1.")


def public_url(url: str) -> str:
    """A URL without the parts that can hold a credential."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _host(url: str) -> str:
    return urlsplit(url).hostname or ""


def is_loopback(url: str) -> bool:
    try:
        return ipaddress.ip_address(_host(url)).is_loopback
    except ValueError:
        return _host(url) == "localhost"
