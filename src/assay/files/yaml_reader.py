"""YAML from the parser's events, so that scalars stay as typed and long lists can stream."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import yaml
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent

from assay.errors import InputError
from assay.files.scalars import read_scalar
from assay.files.text import open_text

MAX_DEPTH = 64
MAX_ALIAS_WEIGHT = 64 * 2**20
_NODE_WEIGHT = 64  # A value weighs its characters and this much more: a million values at most.

Keys = Sequence[str | int]


class _Builder:
    def __init__(self, path: Path, next_event: Callable[[], Any], first_line: int) -> None:
        self._path = path
        self._first_line = first_line
        self.next_event = next_event
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._weight = 0
        self._alias_weight = 0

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
        kind = type(event)
        if kind is AliasEvent:
            return self._alias(event)
        weight_before = self._weight
        self._weight += _NODE_WEIGHT
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            raise self._error(event, f"The tag {event.tag} is not supported. Put it in quotes.")
        if kind is ScalarEvent:
            self._weight += len(event.value)
            built = read_scalar(event.value) if event.implicit[0] else event.value
        elif depth > MAX_DEPTH:
            raise self._error(event, f"This is nested more than {MAX_DEPTH} levels deep.")
        elif kind is MappingStartEvent:
            built = self.mapping(depth + 1)
        else:
            built = []
            while type(item := self.next_event()) is not SequenceEndEvent:
                built.append(self.value(item, depth + 1))
        if event.anchor:
            self._anchors[event.anchor] = (built, self._weight - weight_before)
        return built

    def items(self) -> Iterator[Any]:
        """The items of the list that has just begun. The alias limit holds for each alone."""
        while type(event := self.next_event()) is not SequenceEndEvent:
            self._alias_weight = 0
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
        merged = built.pop("<<")
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                raise self._error(event, "`<<` can merge only mappings.")
            built = defaults | built
        return built

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            problem = f"*{event.anchor} names no anchor above it. If it is text, put it in quotes."
            raise self._error(event, problem)
        built, weight = self._anchors[event.anchor]
        self._weight += weight
        self._alias_weight += weight
        if self._alias_weight > MAX_ALIAS_WEIGHT:
            raise self._error(event, "Aliases expand past the limit of 64 MB or a million values.")
        return built

    def find(self, event: Any, keys: Keys) -> Any:
        """The event nearest to the value at `keys`, below the one that `event` starts."""
        if not keys or not isinstance(event, yaml.CollectionStartEvent):
            return event
        index = 0
        while not isinstance(child := self.next_event(), yaml.CollectionEndEvent):
            is_key = isinstance(event, MappingStartEvent)
            start = self.next_event() if is_key else child
            if keys[0] == (child.value if is_key else index):
                return self.find(start, keys[1:]) if keys[1:] else child
            self.value(start)
            self._alias_weight = 0
            index += 1
        return event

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
            loader = yaml.CBaseLoader(source)
            yield _Builder(path, loader.get_event, first_line)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + first_line if error.problem_mark else first_line
        raise InputError(
            f"{path}:{line}: This is not valid YAML: {error.problem}. Indent with plain spaces, "
            "not tabs or no-break spaces; leave out any code fence; and put quotes around text "
            "that holds ': ' or starts with a symbol."
        ) from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{path}: This is not valid YAML: {error.reason}.") from None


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


def read_yaml_items(path: Path) -> Iterator[Any]:
    """The items of a file that is one list."""
    with _building(path) as builder:
        if (root := builder.root()) is None:
            return
        if not isinstance(root, yaml.SequenceStartEvent):
            raise InputError(f"{path}:{builder.line(root)}: Expected a list, with one `- ` a row.")
        yield from builder.items()
        builder.finish()


def line_of(path: Path, keys: Keys, text: str | None = None, first_line: int = 1) -> int:
    """Where a value stands. It reads the file again, so that loading need not track lines."""
    with _building(path, text, first_line) as builder:
        root = builder.root()
        return 1 if root is None else builder.line(builder.find(root, keys))
