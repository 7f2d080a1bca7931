"""A real repository as a folder of documents and code: from an archive, a commit or a URL.

Only regular files are written, so nothing in a repository can link or reach out of that folder.
"""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, urlsplit

from assay.core.errors import InputError
from assay.core.files.documents import is_document
from assay.core.files.place import expand_home
from assay.core.git import git
from assay.core.observer import Observer
from assay.core.pages.record import slug

_URL = re.compile(r"(?:https?|ssh|git|file)://.|\w[\w.-]*@\w[\w.-]*:.")
_CREDENTIALS = re.compile(r"https?://[^/]*@|\w+://[^/@]*:[^/]*@")
_VERSION_OR_SUFFIX = re.compile(r"[-_]v?\d+\.\d.*|\.(?:git|zip|whl|tgz|tar(?:\.\w+)?)$")

MAX_ENTRIES = 500_000
MAX_BYTES = 2**30
MAX_FILE_BYTES = 2**20  # A larger file is left out, as `kb symbols` leaves it out.
# `kb symbols` reads only some of these. A change to one of the others counts as uncovered.
_CODE = (
    ".py .pyi .js .jsx .mjs .cjs .ts .mts .cts .tsx .go .rs "
    ".c .h .cc .cpp .hpp .cs .java .kt .scala .swift .rb .php .lua .dart .ex .hs .zig"
)
_CODE_SUFFIXES = frozenset(_CODE.split())
_DAMAGE = (
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, RuntimeError),  # The last is for a password, or an unknown compression.
)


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
    tree = Export(scratch / "clone", scratch / "tree").at("HEAD")
    origin = Path(unquote(urlsplit(url).path)) if url.startswith("file:") else None
    return RepositoryTree(name_of(url), tree, origin)


def is_code(name: str) -> bool:
    return Path(name).suffix.lower() in _CODE_SUFFIXES


def unpack(archive: Path, folder: Path) -> Path:
    """Returns the top of the repository: a source distribution wraps it in one folder."""
    copy = _Copy(str(archive), folder)
    try:
        if tarfile.is_tarfile(archive):
            _untar(archive, copy)
        elif zipfile.is_zipfile(archive):
            _unzip(archive, copy)
        else:
            raise InputError(f"{archive} is not a tar or zip archive. Name one, or a folder.")
    except _DAMAGE as error:
        raise InputError(f"Cannot unpack {archive}: {error}. Fetch it again.") from None
    inside = list(folder.iterdir())
    is_wrapped = len(copy.tops) == len(inside) == 1 and inside[0].is_dir()
    return inside[0] if is_wrapped else folder


class Export:
    """A folder that holds the files of one commit after another.

    They are read from git's objects: a checkout runs filters, and `git archive` may omit the docs.
    """

    def __init__(self, repository: Path, folder: Path) -> None:
        self._repository, self._folder = repository, folder
        self._blobs: dict[str, str] = {}  # Of the files that are there, by their names.

    def at(self, commit: str) -> Path:
        """Only the files that differ from the last commit's are written."""
        copy = _Copy(f"The commit {commit}", self._folder)
        wanted = dict(self._listed(commit, copy))
        for name in self._blobs.keys() - wanted.keys():
            copy.remove(name)
        changed = [name for name, blob in wanted.items() if self._blobs.get(name) != blob]
        asked = "".join(f"{wanted[name]}\n" for name in changed).encode()
        printed = git(
            self._repository, "cat-file", "--batch", stdin=asked, max_output=2 * MAX_BYTES
        )
        for name, content in zip(changed, _blobs(printed), strict=True):
            copy.write(name, content)
        self._blobs = wanted
        return self._folder

    def _listed(self, commit: str, copy: "_Copy") -> Iterator[tuple[str, str]]:
        repository = self._repository
        listing = git(repository, "ls-tree", "-rlz", "--full-tree", commit, max_output=MAX_BYTES)
        for entry in listing.decode(errors="replace").split("\0")[:-1]:
            about, _, name = entry.partition("\t")
            mode, _, blob, size = about.split()
            if size == "BAD":
                raise InputError(f"{repository} lacks {name!r} of {commit}. Use a full clone.")
            if mode.startswith("100") and copy.admits(name, int(size)):
                yield name, blob


def _blobs(printed: bytes) -> Iterator[bytes]:
    stream = BytesIO(printed)
    while header := stream.readline():
        yield stream.read(int(header.split()[2]) + 1)[:-1]


class _Copy:
    def __init__(self, origin: str, folder: Path) -> None:
        self._origin, self._folder = origin, folder
        self._entries = self._bytes = 0
        self.tops: set[str] = set()
        folder.mkdir(parents=True, exist_ok=True)

    def admits(self, name: str, size: int) -> bool:
        path = PureWindowsPath(name)  # It knows both kinds of slash, and drives.
        if path.anchor or ".." in path.parts:
            raise InputError(f"{self._origin} has {name!r}, which lies outside it. It is refused.")
        self.tops.update(path.parts[:1])
        self._entries += 1
        self._bytes += size
        if self._entries > MAX_ENTRIES or self._bytes > MAX_BYTES:
            raise InputError(
                f"{self._origin} has over {MAX_ENTRIES:,} files or {MAX_BYTES // 2**20:,} MB. "
                "Use a part of it."
            )
        is_wanted = is_code(name) or is_document(Path(name))
        return is_wanted and size <= MAX_FILE_BYTES and name.isprintable()

    def write(self, name: str, content: bytes) -> None:
        path = self._folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def remove(self, name: str) -> None:
        """With the folders that this empties, since a file may take the name of one."""
        (self._folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            for folder in Path(name).parents[:-1]:
                (self._folder / folder).rmdir()


def _untar(archive: Path, copy: _Copy) -> None:
    with tarfile.open(archive) as tar:
        for member in tar:
            is_wanted = copy.admits(member.name, member.size) and member.isfile()
            if is_wanted and (file := tar.extractfile(member)):
                copy.write(member.name, file.read())


def _unzip(archive: Path, copy: _Copy) -> None:
    with zipfile.ZipFile(archive) as zipped:
        for member in zipped.infolist():
            if member.filename.startswith("__MACOSX/"):  # The Finder's own notes.
                continue
            if copy.admits(member.filename, member.file_size) and not member.is_dir():
                with zipped.open(member) as file:
                    copy.write(member.filename, file.read(MAX_FILE_BYTES))
