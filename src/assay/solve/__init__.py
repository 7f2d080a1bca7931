"""Long jobs cut into steps, of which only the verified ones become state.

Write a `Task`, then run it with `assay solve file.py:TASK`, with `solve`, or with `run_job` inside
a session that is already open.
"""

from assay.core.files.text import read_text
from assay.models.settings import Settings
from assay.runtime.loop import Rejected
from assay.runtime.quotes.finding import find_quote
from assay.runtime.session import Setup
from assay.solve.options import Options, Strategy
from assay.solve.report import Report, Unsolved
from assay.solve.runtime import run_job, solve, solve_async
from assay.solve.task import Evidence, State, Task

__all__ = [
    "Evidence",
    "Options",
    "Rejected",
    "Report",
    "Settings",
    "Setup",
    "State",
    "Strategy",
    "Task",
    "Unsolved",
    "find_quote",
    "read_text",
    "run_job",
    "solve",
    "solve_async",
]
