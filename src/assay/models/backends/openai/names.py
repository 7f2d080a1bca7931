"""Whether the model that answered is the one that was asked for."""

import re
from collections.abc import Sequence

from assay.models.backends.openai.probe import Listed

_INSTANCE = re.compile(r":\d+$")  # LM Studio's second copy of a model is NAME:2.
_ROUTE = re.compile(r"[:-]latest$|:(free|nitro|floor|online)$")
_VARIANT = r"(@[\w.-]+)?"
_DATE = r"-(\d{4}-\d\d-\d\d|\d{8})"
_SNAPSHOT = rf"({_DATE}|-\d{{3,4}}|-\d\d-\d{{4}}|@[\w.-]+)?"
_ROUTERS = ("openrouter/", "@preset/")  # Names that leave the choice of a model to the server.


def is_another_model(asked: str, answered: str, models: Sequence[Listed], server: str) -> bool:
    """Only a name that the server lists can be: behind a gateway, any other is the real one."""
    by_name = {_INSTANCE.sub("", model.id): model for model in models}
    wanted, found = (by_name.get(_INSTANCE.sub("", name)) for name in (asked, answered))
    if found is None or asked in (found.aliases or ()):
        return False
    if _plain(asked) == "auto" or asked.startswith(_ROUTERS):
        return False
    # llama-server takes any name for its one model, and Azure lists snapshots but no deployments.
    takes_any_name = server == "llama-server" and len(models) == 1
    is_deployed = server == "openai" and re.search(f"{_DATE}$", answered)
    if wanted is None and (takes_any_name or is_deployed or is_file(answered)):
        return False
    if wanted and wanted.root and wanted.root == found.root:  # vLLM's names for the same weights.
        return False
    # In LM Studio, a date in a name belongs to another download.
    suffix = _VARIANT if server == "lm-studio" else _SNAPSHOT
    if "/" in asked and "/" in answered and asked.split("/")[0] != answered.split("/")[0]:
        return True
    return not re.fullmatch(re.escape(_plain(asked)) + suffix, _plain(answered))


def is_file(name: str) -> bool:
    return name.lower().endswith(".gguf") or name.startswith(("/", "./", "../")) or "\\" in name


def _plain(name: str) -> str:
    return _ROUTE.sub("", _INSTANCE.sub("", name.lower().rpartition("/")[2]))
