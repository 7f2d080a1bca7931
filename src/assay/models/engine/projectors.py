"""Which vision projector, if any, belongs to a GGUF model."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

from assay.models.engine.gguf_files import label_of, models_among, read_header, stem_of

_PRECISIONS = ("F16", "FP16", "BF16", "F32", "Q8_0")
_SAYS_NOTHING = re.compile(r"MMPROJ|MODEL|GGML|[\W_]")


def projector_in_repository(model: str, files: Collection[str]) -> str | None:
    return _choose(model, files, belongs=lambda projector: True)


def projector_beside(model: Path) -> Path | None:
    """A folder may hold many models, so being in it is not enough."""
    files = [path.name for path in model.parent.glob("*.gguf") if path.is_file()]

    def belongs(projector: str) -> bool:
        alone = {_family(other) for other in models_among(files)} == {_family(model.name)}
        if alone and not _family(projector):
            return True
        origin = _origin(model.with_name(projector))
        return origin is not None and origin == _origin(model)

    name = _choose(model.name, files, belongs)
    return model.with_name(name) if name else None


def _choose(model: str, files: Collection[str], belongs: Callable[[str], bool]) -> str | None:
    projectors = sorted(f for f in files if "mmproj" in f.lower() and f.lower().endswith(".gguf"))
    family = _family(model)
    named = [projector for projector in projectors if family and _family(projector) == family]
    return min(named or filter(belongs, projectors), key=_rank, default=None)


def _family(file: str) -> str:
    """What its name says of the model, whatever the precision."""
    name, label = stem_of(file).upper(), label_of(file)
    return _SAYS_NOTHING.sub("", name if name == label else name.replace(label, ""))


def _origin(file: Path) -> object:
    """llama.cpp's converter gives a model and its projector the same name."""
    return read_header(file).metadata.get("general.name")


def _rank(projector: str) -> int:
    label = label_of(projector)
    return _PRECISIONS.index(label) if label in _PRECISIONS else len(_PRECISIONS)
