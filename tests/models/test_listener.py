import asyncio

from hypothesis import given
from hypothesis import strategies as st

from assay.models.listener import Listener


@given(st.lists(st.text("ab<> ", max_size=4)), st.text("ab<>", min_size=1, max_size=4))
def test_a_mark_is_never_passed_on_and_nothing_is_lost(pieces, mark):
    passed = []

    async def hear():
        for piece in pieces:
            await listener.hear(piece, "")

    async def pass_on(text, reasoning):
        passed.append(text)

    listener = Listener(pass_on)
    listener.stop_at(mark)
    asyncio.run(hear())
    early, whole = "".join(passed), "".join(pieces).replace(mark, "#")
    assert mark not in early and len(early) > len(whole.partition("#")[0]) - len(mark)
    assert (early + listener.rest_of(whole, "")[0]).lstrip() == whole.lstrip()
