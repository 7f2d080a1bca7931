"""The program behind the skill `text-statistics`."""

import re
from collections import Counter


def describe(variables: dict[str, str]) -> str:
    words = re.findall(r"\w+", variables["input"].casefold())
    commonest = Counter(words).most_common(1)[0][0] if words else "none"
    return f"Words: {len(words)}\nCommonest: {commonest}"
