"""The contestants: how each is given a job, and how its results are counted."""

from benchmarks.tools.assay import Assay, AssayLibrary
from benchmarks.tools.bare import Bare
from benchmarks.tools.base import Tool
from benchmarks.tools.inspect_ai import Inspect
from benchmarks.tools.promptfoo import Promptfoo
from benchmarks.tools.pydantic_evals import PydanticEvals

__all__ = ["Assay", "AssayLibrary", "Bare", "Inspect", "Promptfoo", "PydanticEvals", "Tool"]
