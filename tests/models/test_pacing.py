import asyncio
from functools import partial

from assay.core.errors import CallError
from assay.core.observer import Observer
from assay.models.pacing import Pacer


def test_each_call_has_its_own_deadline_on_any_loop():
    pacer = Pacer("model", 4, Observer())

    async def calls(*deadlines):
        ended = []

        async def call(seconds):
            try:
                await pacer.attempt(partial(asyncio.sleep, 0.2), seconds)
            except CallError as error:
                ended.append((seconds, error.cause))

        await asyncio.gather(*map(call, deadlines))
        return ended

    assert asyncio.run(calls(60, 0.06, 0.02)) == [(0.02, "timeout"), (0.06, "timeout")]
    assert asyncio.run(calls(0.1)) == [(0.1, "timeout")]
