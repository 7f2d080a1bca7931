"""YAML from the parser's events, so that scalars stay as typed and long lists can stream."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent

from assay.core.errors import InputError
from assay.core.files.nesting import MAX_DEPTH, TOO_DEEP
from assay.core.files.scalars import read_scalar
from assay.core.files.text import MAX_DATA_BYTES, open_text, require_size

MAX_VALUES = 5_000_000
MAX_ALIAS_WEIGHT = 64 * 2**20
_NODE_WEIGHT = 64  # A value weighs its characters and this much more: a million values at most.
_ALIASED_FOR_EACH_WRITTEN = 1000

Keys = Sequence[str | int]


class _Anchored(NamedTuple):
    value: Any
    weight: int
    values: int
    height: int


class _Builder:
    def __init__(self, path: Path, next_event: Callable[[], Any], first_line: int) -> None:
        self._path = path
        self._first_line = first_line
        self.next_event = next_event
        self._anchors: dict[str, _Anchored] = {}
        self._weight = 0
        self._alias_weight = 0
        self._written = 0  # Values in the file so far.
        self._aliased = 0  # Values that aliases have brought.
        self._held = 0  # Values in memory, which a list that streams gives back.
        self._deepest = 0

    def root(self) -> Any:
        """The first event of the document, or None for an empty file."""
        self.next_event()
        if isinstance(self.next_event(), yaml.StreamEndEvent):
            return None
        return self.next_event()

    def finish(self) -> None:
        self.next_event()
        if not isinstance(event := self.next_event(), yaml.StreamEndEvent):
            raise self._error(event, "A second YAML document starts here. Give it its own file.")

    def value(self, event: Any, depth: int = 0) -> Any:
        if type(event) is AliasEvent:
            return self._alias(event, depth)
        if not event.anchor:
            return self._build(event, depth)
        weight, values, deepest = self._weight, self._written + self._aliased, self._deepest
        self._deepest = depth
        built = self._build(event, depth)
        values = self._written + self._aliased - values
        height = self._deepest - depth
        self._anchors[event.anchor] = _Anchored(built, self._weight - weight, values, height)
        self._deepest = max(deepest, self._deepest)
        return built

    def _build(self, event: Any, depth: int) -> Any:
        self._weight += _NODE_WEIGHT
        self._written += 1
        self._held += 1
        if self._held > MAX_VALUES:
            raise self._error(event, f"This is past the limit of {MAX_VALUES:,} values.")
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            raise self._error(event, f"The tag {event.tag} is not supported. Put it in quotes.")
        if type(event) is ScalarEvent:
            self._weight += len(event.value)
            return read_scalar(event.value) if event.implicit[0] else event.value
        self._reach(depth + 1, event)
        if type(event) is MappingStartEvent:
            return self.mapping(depth + 1)
        built = []
        while type(item := self.next_event()) is not SequenceEndEvent:
            built.append(self.value(item, depth + 1))
        return built

    def _reach(self, depth: int, event: Any) -> None:
        if depth > MAX_DEPTH:
            raise self._error(event, f"This is {TOO_DEEP}.")
        if depth > self._deepest:
            self._deepest = depth

    def items(self) -> Iterator[Any]:
        """The items of the list that has just begun. The limits on size hold for each alone."""
        while type(event := self.next_event()) is not SequenceEndEvent:
            self._alias_weight = self._held = 0
            yield self.value(event, 1)

    def mapping(self, depth: int, streams: "Streams | None" = None) -> dict[str, Any]:
        built: dict[str, Any] = {}
        while type(event := self.next_event()) is not MappingEndEvent:
            if type(event) is not ScalarEvent:
                raise self._error(event, "A value that starts with {{ must be put in quotes.")
            key = event.value
            if key in built:
                raise self._error(event, f"The key {key!r} is repeated. Keep one, or merge them.")
            self._weight += len(key)
            start = self.next_event()
            if streams and key in streams and type(start) is yaml.SequenceStartEvent:
                built[key] = streams[key](self.items())
            else:
                built[key] = self.value(start, depth)
        if "<<" in built:
            return self._merge(built, event)
        return built

    def _merge(self, built: dict[str, Any], event: Any) -> dict[str, Any]:
        named = built.pop("<<")
        merged: dict[str, Any] = {}
        for defaults in reversed(named) if isinstance(named, list) else [named]:
            if not isinstance(defaults, dict):
                raise self._error(event, "`<<` can merge only mappings.")
            merged |= defaults
        return merged | built

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            problem = f"*{event.anchor} names no anchor above it. If it is text, put it in quotes."
            raise self._error(event, problem)
        anchored = self._anchors[event.anchor]
        self._reach(depth + anchored.height, event)
        self._weight += anchored.weight
        self._alias_weight += anchored.weight
        self._aliased += anchored.values
        if self._alias_weight > MAX_ALIAS_WEIGHT:
            raise self._error(event, "Aliases expand past the limit of 64 MB or a million values.")
        if self._aliased > MAX_VALUES + _ALIASED_FOR_EACH_WRITTEN * self._written:
            raise self._error(event, "Aliases expand past the limit of 1,000 times the file.")
        return anchored.value

    def find(self, event: Any, keys: Keys) -> Any:
        """The event nearest to the value at `keys`, below the one that `event` starts."""
        if not keys or not isinstance(event, yaml.CollectionStartEvent):
            return event
        index = 0
        while not isinstance(child := self.next_event(), yaml.CollectionEndEvent):
            is_key = isinstance(event, MappingStartEvent)
            start = self.next_event() if is_key else child
            if keys[0] == (getattr(child, "value", None) if is_key else index):
                return self.find(start, keys[1:]) if keys[1:] else child
            self._pass_over(start)
            index += 1
        return event

    def _pass_over(self, event: Any) -> None:
        unclosed = int(isinstance(event, yaml.CollectionStartEvent))
        while unclosed:
            event = self.next_event()
            unclosed += isinstance(event, yaml.CollectionStartEvent)
            unclosed -= isinstance(event, yaml.CollectionEndEvent)

    def line(self, event: Any) -> int:
        return int(event.start_mark.line) + self._first_line

    def _error(self, event: Any, problem: str) -> InputError:
        return InputError(f"{self._path}:{self.line(event)}: {problem}")


# For a top-level key whose value is a list: a function that consumes the items as they are read.
Streams = dict[str, Callable[[Iterator[Any]], Any]]


@contextmanager
def _building(path: Path, text: str | None = None, first_line: int = 1) -> Iterator[_Builder]:
    try:
        with open_text(path) if text is None else nullcontext(text) as source:
            if text is None:
                require_size(path, MAX_DATA_BYTES)
            loader = yaml.CBaseLoader(source)
            yield _Builder(path, loader.get_event, first_line)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + first_line if error.problem_mark else first_line
        if "nesting depth" in str(error.problem):  # The parser looks ahead, and may see it first.
            raise InputError(f"{path}:{line}: This is {TOO_DEEP}.") from None
        raise InputError(
            f"{path}:{line}: This is not valid YAML: {error.problem}. Indent with plain spaces, "
            "not tabs or no-break spaces; leave out any code fence; and put quotes around text "
            "that holds ': ' or starts with a symbol."
        ) from None
    except yaml.reader.ReaderError as error:
        found = f", and it holds U+{error.character:04X}" if error.character >= 0 else ""
        raise InputError(f"{path}: This is not valid YAML: {error.reason}{found}.") from None


def read_yaml(
    path: Path, *, streams: Streams | None = None, text: str | None = None, first_line: int = 1
) -> Any:
    """The one document in `path`, or in `text`, a part of it that starts at `first_line`."""
    with _building(path, text, first_line) as builder:
        if (root := builder.root()) is None:
            return None
        is_mapping = isinstance(root, MappingStartEvent)
        document = builder.mapping(1, streams) if is_mapping else builder.value(root)
        builder.finish()
        return document


def read_yaml_items(path: Path) -> Iterator[tuple[int | None, Any]]:
    """The items of a file that is one list, by index. A mapping comes whole, with no index."""
    with _building(path) as builder:
        if (root := builder.root()) is None:
            return
        if isinstance(root, yaml.SequenceStartEvent):
            yield from enumerate(builder.items())
        elif isinstance(root, MappingStartEvent):
            yield None, builder.mapping(1)
        else:
            raise InputError(f"{path}:{builder.line(root)}: Expected a list, with one `- ` a row.")
        builder.finish()


def line_of(path: Path, keys: Keys, text: str | None = None, first_line: int = 1) -> int:
    """Where a value stands. It reads the file again, so that loading need not track lines."""
    with _building(path, text, first_line) as builder:
        root = builder.root()
        return 1 if root is None else builder.line(builder.find(root, keys))
