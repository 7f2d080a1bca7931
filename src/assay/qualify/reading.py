"""Extraction as `kb ingest` does it, with nothing reused and no page written."""

from pathlib import Path
from tempfile import TemporaryDirectory

from assay.core.errors import CallError
from assay.knowledge.ingest.extraction.task import Extracted, Extraction
from assay.knowledge.ingest.routing import RoutedModel
from assay.solve import run_job


async def read_afresh(
    worker: RoutedModel, name: str, text: str, seed: int | None = None
) -> Extracted:
    """A passage that the model fails to read gives no claim. Raises CallError if the server fails.

    Without a `seed`, the calls are the very ones that an ingest would make.
    """
    task = Extraction(name, text, worker.confinement, seed)
    with TemporaryDirectory() as folder:
        report = await run_job(worker.session, task, worker.model, Path(folder), task.options)
    if report.status == "error" and report.cause:
        raise CallError(report.cause, report.detail)
    findings = task.findings(report.state)
    findings.unread = [stuck.cause for stuck in report.stuck if stuck.cause]
    return findings
