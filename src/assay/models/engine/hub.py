"""Lists and downloads a Hugging Face repository, with consent and with progress."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, RepoFile, constants, errors, try_to_load_from_cache
from huggingface_hub.utils.tqdm import tqdm

from assay.core.errors import ADD_YES, CallError, Cause, InputError
from assay.core.observer import Advance, Observer
from assay.core.views.text import readable_size

_TIMEOUT_SECONDS = 30

# The variable of the same name is read only once, and the library may be imported already.
constants.HF_HUB_DISABLE_TELEMETRY = True


class Repository:
    """A model repository, pinned to the commit that was its latest when it was opened."""

    def __init__(self, name: str, observer: Observer) -> None:
        self._name = name
        self._observer = observer
        self._api = HfApi()
        with _named_errors(name):
            self._commit = self._api.model_info(name, timeout=_TIMEOUT_SECONDS).sha
            tree = self._api.list_repo_tree(name, revision=self._commit, recursive=True)
            self.sizes = {item.path: item.size for item in tree if isinstance(item, RepoFile)}

    def ask(self, files: Sequence[str], *, yes: bool) -> None:
        """State the size of whichever `files` are not here yet, and go on only with consent."""
        missing = self._missing(files)
        if not missing:
            return
        size = readable_size(sum(self.sizes[file] for file in missing))
        if yes:
            self._observer.notice(f"Downloading {self._name} ({size}).")
        elif not self._observer.confirm(f"Download {self._name} ({size})?"):
            raise InputError(f"{self._name} needs a download of {size}. {ADD_YES}")

    def download(self, files: Sequence[str]) -> Path:
        """Bring `files` into the hub's cache, and return the folder that they are relative to."""
        if missing := self._missing(files):
            total = sum(self.sizes[file] for file in missing)
            with self._observer.progress(f"Downloading {self._name}", total, "bytes") as advance:
                for file in missing:
                    self._fetch(file, advance)
        return Path(self._fetch(files[0], lambda amount: None)).parents[files[0].count("/")]

    def _fetch(self, file: str, advance: Advance) -> str:
        with _named_errors(self._name):
            return self._api.hf_hub_download(
                self._name, file, revision=self._commit, tqdm_class=_silent_bar(advance)
            )

    def _missing(self, files: Sequence[str]) -> list[str]:
        return [
            file
            for file in files
            if not isinstance(try_to_load_from_cache(self._name, file, revision=self._commit), str)
        ]


def _silent_bar(advance: Advance) -> Any:
    """A progress bar class for the hub that draws nothing and reports to `advance`."""

    class Bar(tqdm):
        monitor_interval = 0

        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), disable=True)  # type: ignore[no-untyped-call]

        def update(self, n: int = 1) -> None:
            advance(int(n))

        # Without these two, a Xet download opens a second bar and each byte counts twice.
        def update_transfer(self, n: int = 1) -> None:
            pass

        def set_transfer_postfix_str(self, *text: object, **options: object) -> None:
            pass

    return Bar


@contextmanager
def _named_errors(name: str) -> Iterator[None]:
    """Translate the hub's errors. Their text is dropped, since it can quote the token."""
    try:
        yield
    except Exception as error:  # The hub's HTTP library and Xet share no base class.
        if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
            raise  # The disk's fault, not the hub's.
        raise CallError(*_explain(name, error)) from None


def _explain(name: str, error: BaseException) -> tuple[Cause, str]:
    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
    sign_in = "set HF_TOKEN to a token that may read it"
    if isinstance(error, errors.GatedRepoError):
        return Cause.AUTH, (
            f"{name} is gated. Accept its terms at https://huggingface.co/{name} and {sign_in}."
        )
    if status == 404 or isinstance(
        error, errors.RepositoryNotFoundError | errors.HFValidationError
    ):
        return Cause.MODEL_MISSING, (
            f"{name} is neither a path here nor a model on the hub. Check the spelling; "
            f"if it is private, {sign_in}."
        )
    if status in (401, 403):
        return Cause.AUTH, (
            f"The hub refused access to {name} (HTTP {status}). Check the name, and {sign_in}."
        )
    if isinstance(error, errors.OfflineModeIsEnabled):
        return Cause.UNREACHABLE, (
            f"{name} has not been prepared yet and HF_HUB_OFFLINE is set. Unset it for one run, "
            "or give the path of a local copy."
        )
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return Cause.AUTH, (
            f"Could not fetch {name}: the hub's TLS certificate is not trusted. If you trust its "
            "issuer, set SSL_CERT_FILE to a file that holds the issuer's certificate."
        )
    reason = f"HTTP {status}" if status else type(error).__name__
    return Cause.UNREACHABLE, (
        f"Could not fetch {name} from the hub ({reason}). Check the connection and try again, "
        "or give the path of a local copy."
    )
