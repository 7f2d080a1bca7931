"""The built-in checks."""

from assay.evals.checks import combined, counts, number, python, similar, structured, text
from assay.evals.checks.base import Check

_KINDS: tuple[type[Check], ...] = (
    text.Contains,
    text.NotContains,
    text.ContainsInAnyCase,
    text.ContainsAny,
    text.Markers,
    text.Equals,
    text.StartsWith,
    text.EndsWith,
    text.Regex,
    text.NotRegex,
    counts.MinWords,
    counts.MaxWords,
    structured.Json,
    structured.JsonSchema,
    structured.JsonField,
    structured.ToolCalled,
    number.Number,
    python.Python,
    text.LetterCase,
    counts.Sentences,
    counts.Paragraphs,
    counts.Bullets,
    counts.Occurrences,
    counts.MaxSeconds,
    combined.AllOf,
    combined.AnyOf,
    combined.Not,
    similar.Similar,
)

CHECKS = {str(kind.__struct_config__.tag): kind for kind in _KINDS}
