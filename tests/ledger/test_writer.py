import asyncio

from assay.ledger.database import Ledger
from assay.ledger.records import CaseRecord
from assay.ledger.writer import Writer


def case(position):
    texts = dict.fromkeys(("suite", "id", "request_digest", "fingerprint", "grading_digest"), "x")
    rest = {"prompt": None, "model": None, "tier": "stable", "tags": (), "repeats": 1, "needed": 1}
    return CaseRecord(run=1, position=position, **texts, **rest)


def test_a_commit_is_stored_on_return_even_if_the_one_that_it_joined_is_cancelled(tmp_path):
    async def store(writer, position):
        writer.add(case(position))
        await writer.commit()
        with Ledger(tmp_path) as other:
            return [stored for (stored,) in other.rows("SELECT position FROM cases")]

    async def both(writer):
        first, second = (asyncio.create_task(store(writer, n)) for n in (1, 2))
        await asyncio.sleep(0)
        first.cancel()
        return await asyncio.wait_for(second, 5)

    with Ledger(tmp_path) as ledger:
        assert asyncio.run(both(Writer(ledger))) == [1, 2]
