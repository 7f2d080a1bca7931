"""Retrieved passages as programs return them, and the `retrieved` check of recall and rank."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from msgspec import Meta, Struct, field

from assay.core.encoding import count_of
from assay.core.equivalence import plain
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.evals.checks.base import Answer, Check, quoted, read_phrases
from assay.evals.folder import Folder
from assay.ledger.records import CheckResult

_TEXT_KEYS = ("text", "page_content", "content", "passage", "chunk", "document", "body")
_NAME_KEYS = ("id", "doc_id", "source", "name", "title", "url", "path", "file", "file_name")
_WORDS_IN_A_QUOTE = 3  # Fewer may be a name, which any passage could mention.


class RetrievedPassage(Struct, frozen=True):
    text: str
    names: tuple[str, ...] = ()

    def is_meant_by(self, expected: str) -> bool:
        wanted, text = _folded(expected), _folded(self.text)
        if wanted == text or wanted in map(_folded, self.names):
            return True
        is_quote = len(wanted.split()) >= _WORDS_IN_A_QUOTE or not wanted.isascii()
        return is_quote and wanted in text


def passages_in(value: Any) -> list[RetrievedPassage]:
    """From a list of texts or of records, or from one alone."""
    items = value if isinstance(value, list) else [value]
    return [passage for item in items if item is not None for passage in _passages(item)]


def _passages(item: Any) -> list[RetrievedPassage]:
    """Stores return a list for each query, and some pair each passage with its score."""
    if isinstance(item, list):
        return passages_in([part for part in item if not isinstance(part, float)])
    return [_passage(item)]


def _passage(item: Any) -> RetrievedPassage:
    if not isinstance(item, Mapping):
        return RetrievedPassage(as_text(item))
    about = item.get("metadata")
    records = (item, about) if isinstance(about, Mapping) else (item,)
    text = next((item[key] for key in _TEXT_KEYS if isinstance(item.get(key), str)), "")
    names = (record.get(key) for record in records for key in _NAME_KEYS)
    return RetrievedPassage(text, tuple(as_text(name) for name in names if name is not None))


def _folded(text: str) -> str:
    return " ".join(plain(text).casefold().split())


class _Written(Struct, forbid_unknown_fields=True):
    expected: Any
    part: str = field(default="passages", name="in")
    top: Annotated[int, Meta(ge=1)] | None = None
    min_recall: Annotated[float, Meta(gt=0, le=1)] = 1.0


class Retrieved(Check, frozen=True, tag="retrieved"):
    wanted: tuple[str, ...]
    part: str
    top: int | None
    min_recall: float

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        written = place.read(value, _Written) if isinstance(value, dict) else _Written(value)
        expected = written.expected
        is_list = isinstance(expected, list) or as_text(expected).lstrip().startswith('["')
        wanted = read_phrases(expected if is_list else [expected], place)
        return cls(tuple(dict.fromkeys(wanted)), written.part, written.top, written.min_recall)

    @property
    def part_needed(self) -> str:
        return self.part

    def expected(self) -> str:
        share = "" if self.min_recall == 1 else f"{self.min_recall:.0%} of "
        return f"{share}{', '.join(map(quoted, self.wanted))} among {self._among()}"

    def _among(self) -> str:
        return f"the first {self.top} of the {self.part}" if self.top else f"the {self.part}"

    async def grade(self, answer: Answer) -> CheckResult:
        passages = passages_in(answer.sample.parts.get(self.part))
        ranks = {
            wanted: next((n for n, p in enumerate(passages, 1) if p.is_meant_by(wanted)), None)
            for wanted in self.wanted
        }
        found = [rank for rank in ranks.values() if rank and rank <= (self.top or rank)]
        recall = len(found) / len(ranks)
        places = (
            f"{quoted(wanted)} is {f'at rank {rank}' if rank else 'missing'}"
            for wanted, rank in ranks.items()
        )
        reason = f"recall {len(found)} of {len(ranks)} in {count_of(len(passages), 'passage')}"
        result = self.verdict(recall >= self.min_recall, f"{reason}: {', '.join(places)}", recall)
        result.rank, result.among = min(found, default=0), self._among()
        return result
