"""How a task names a symbol or a file, as against merely using the word."""

import re

_NAME = re.compile(r"[\w$@]+(?:(?:::|[./\\#-])+[\w$@]+)*")
_HUMPED = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")


def _tails(name: str, separator: str) -> list[str]:
    parts = name.split(separator)
    return [separator.join(parts[at:]) for at in range(max(0, len(parts) - 12), len(parts))]


def keys_of_symbol(symbol: str) -> list[str]:
    """A file goes by any tail of its path, and `Class.method` by its method too."""
    name = symbol.replace("::", ".")
    return _tails(name.lower(), "/") if "/" in name else _tails(name, ".")


def names_in(task: str) -> dict[str, str]:
    """The keys to look up, each with the name as the task wrote it."""
    found: dict[str, str] = {}
    for match in _NAME.finditer(task):
        written = match[0]
        name = re.sub("::|#", ".", written).replace("\\", "/")
        if "/" in name or "." in name:
            keys = [tail for tail in _tails(name.lower(), "/") if "." in tail]
            keys += _tails(name, ".")[:-1]
            keys += [part for part in re.split("[./]", name) if _is_compound(part)]
        else:
            before, after = (
                task[max(0, match.start() - 2) : match.start()],
                task[match.end() : match.end() + 1],
            )
            is_marked = before.endswith("`") or after == "("
            is_proper = name.istitle() and before[:1].isalpha() and before.endswith(" ")
            keys = [name] if is_marked or is_proper or _is_compound(name) else []
        for key in keys:
            found.setdefault(key, written)
    return found


def _is_compound(name: str) -> bool:
    return "_" in name or bool(_HUMPED.search(name))
