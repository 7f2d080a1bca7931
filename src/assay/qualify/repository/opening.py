"""A real repository to evaluate on, from a folder, an archive or a git URL."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from assay.core.errors import InputError
from assay.core.files.place import expand_home
from assay.core.git import git
from assay.core.observer import Observer
from assay.core.pages.record import slug
from assay.qualify.repository.files import export, unpack

_URL = re.compile(r"(?:https?|ssh|git|file)://.|\w[\w.-]*@\w[\w.-]*:.")
_CREDENTIALS = re.compile(r"https?://[^/]*@|\w+://[^/@]*:[^/]*@")
_VERSION_OR_SUFFIX = re.compile(r"[-_]v?\d+\.\d.*|\.(?:git|zip|whl|tgz|tar(?:\.\w+)?)$")


@dataclass(frozen=True)
class RepositoryTree:
    name: str  # Also that of its project in the throwaway base.
    tree: Path  # Its files, which are only read.
    origin: Path | None  # Where it came from, if that is on this machine.


def open_repository(written: str, scratch: Path, observer: Observer) -> RepositoryTree:
    if _URL.match(written):
        return _clone(written, scratch, observer)
    path = expand_home(written)
    if not (written and (path.is_dir() or path.is_file())):
        raise InputError(
            f"There is no {written!r}. --repo takes a folder, a tar or zip archive, or a git URL "
            "such as https://github.com/OWNER/NAME."
        )
    tree = path.resolve() if path.is_dir() else unpack(path, scratch / "tree")
    return RepositoryTree(name_of(path.resolve().name), tree, path.resolve())


def name_of(place: str) -> str:
    """`flask`, of `flask-3.1.3.tar.gz` or of a URL that ends in `/flask.git`."""
    last = re.split("[/:]", place.removesuffix("/.git").rstrip("/"))[-1]
    return slug(_VERSION_OR_SUFFIX.sub("", last))


def _clone(url: str, scratch: Path, observer: Observer) -> RepositoryTree:
    if _CREDENTIALS.match(url):
        raise InputError(
            "The URL holds a login, which --record would write into the log. Leave it out, and "
            "let git's credential helper or ssh supply it."
        )
    observer.notice(f"Cloning {url}.")
    git(scratch, "clone", "--quiet", "--bare", "--depth=1", "--template=", "--", url, "clone")
    export(scratch / "clone", "HEAD", scratch / "tree")
    origin = Path(unquote(urlsplit(url).path)) if url.startswith("file:") else None
    return RepositoryTree(name_of(url), scratch / "tree", origin)
