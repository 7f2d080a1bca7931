"""The baseline: the whole job in one prompt, and the reply kept as it comes."""

from typing import Any

from assay.core.errors import CallError
from assay.core.files.writing import replacing
from assay.runtime.loop import Refused
from assay.solve.checkpoint import RESULT_FILE, Checkpoint, Tally
from assay.solve.proposer import Proposer, reply_of
from assay.solve.task import HasMonolith, as_evidence

_STEP = "monolith"


async def ask_whole(task: HasMonolith, checkpoint: Checkpoint, proposer: Proposer) -> Any:
    """Raises CallError if no whole reply came. A part of one is still written, to be scored."""
    record = checkpoint.record_of(_STEP)
    refused = None
    if checkpoint.job.models[-1].from_round > checkpoint.job.tally.rounds:
        record.proposal = None  # It is another model's, and no verifier vouches for it.
        (checkpoint.folder / RESULT_FILE).unlink(missing_ok=True)
    if record.proposal is None:
        request = proposer.final_request(as_evidence(task.monolith()), None, record, draft="")
        decision = await proposer.ask(_STEP, request, lambda _: None)
        text = reply_of(decision).text
        record.tries += 1
        if isinstance(decision, Refused):
            refused = decision
        else:
            record.proposal = text
        checkpoint.commit(record, spent=Tally(rounds=1))
    else:
        text = record.proposal
    if text:
        with replacing(checkpoint.folder / RESULT_FILE) as file:
            file.write(text)
    if refused and refused.cause:
        raise CallError(refused.cause, refused.reason)
    return text
