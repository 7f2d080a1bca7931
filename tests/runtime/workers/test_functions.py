"""A function called in this process is treated as a worker would treat it."""

import asyncio

import pytest

from assay.runtime.workers.functions import Returned
from assay.runtime.workers.local import LocalFunction


def called(function):
    return asyncio.run(
        LocalFunction.of(function).call(["text", {"Order ID": 7}], 9, in_thread=False)
    )


async def later(output, vars):
    return vars["order_id"]


@pytest.mark.parametrize(
    ("function", "value"),
    [
        (lambda: 1, 1),
        (lambda output, limit=3: limit, 3),
        (lambda output, vars=None: vars.get("order-id"), 7),
        (lambda *all: len(all), 2),
        (lambda output: (True, output), [True, "text"]),
        (later, 7),
        (bool, True),
    ],
)
def test_it_gets_the_arguments_that_it_takes(function, value):
    assert called(function) == Returned(value)


def test_an_assertion_is_not_a_crash():
    def refuses(output):
        raise AssertionError("too short")

    assert called(refuses).assertion.startswith("AssertionError: too short (line ")
    assert called(lambda output: 1 / 0).crash.startswith("ZeroDivisionError")
    assert "not JSON data" in called(lambda output: object()).crash
