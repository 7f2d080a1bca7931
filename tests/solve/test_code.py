import re
import shutil
from pathlib import Path

import pytest

import assay
from assay.testing import Scripted

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="there is no sandbox")

RIGHT = "def double(n):\n    return 2 * n\n"
WRONG = "def double(n):\n    return 2 + n\n"
TESTS = {
    "unittest": """
        import unittest
        from doubling import double

        class Double(unittest.TestCase):
            def test_two(self):
                self.assertEqual(double(2), 4)

            def test_others(self):
                for n in (2, 5):
                    with self.subTest(n):
                        self.assertEqual(double(n), n + n)

            @unittest.skip("not yet")
            def test_later(self):
                self.fail()
        """,
    "pytest": """
        import pytest
        from doubling import double

        @pytest.mark.parametrize("n", [2, 5])
        def test_double(n):
            assert double(n) == n + n
        """,
}


@pytest.fixture
def write_code(project, server):
    def run(*flags, tests=TESTS["unittest"]):
        project.write("spec.md", "Double a number.")
        project.write("checks/test_it.py", tests)
        command = ["solve", "code", "spec.md", "--tests", "checks", "--dir", "job", "--json"]
        return project.assay(*command, "-m", "ollama:fake", "--strategy", "direct", *flags)

    return run


@pytest.mark.parametrize("style", TESTS)
def test_failures_are_fed_back_until_the_tests_pass(write_code, server, project, style):
    project.write("checks/doubling.py", RIGHT)  # It must not stand in for the proposal.
    server.script = [
        Scripted("def dou", finish="length"),
        "```python\ndef double(n:\n```",
        WRONG,
        f"Use it so:\n```\ndouble(2)\n```\nHere:\n```python\n{RIGHT}```\nDone.",
    ]
    ran = write_code("--max-tokens", 50, "--file", "doubling.py", tests=TESTS[style])
    assert (ran.code, ran.json["tests"]) == (0, 2)
    assert list(ran.json["outcomes"].values()) == [1, 1, 1, 1, 0]
    assert "SyntaxError on line 1" in server.calls[2].prompt
    assert "1 of 2 tests failed" in server.calls[3].prompt
    assert "AssertionError" in server.calls[3].prompt
    assert Path("job/doubling.py").read_text() == RIGHT


def test_code_is_written_from_python(project, server):
    project.write("spec.md", "Double a number.")
    project.write("test_it.py", TESTS["unittest"])
    server.script = [WRONG, RIGHT]
    job = assay.code_job("spec.md", tests="test_it.py", model="ollama:fake", strategy="direct")
    assert job.run().files["default"].read_text() == RIGHT


def test_passing_takes_running_the_tests_as_written(write_code, server):
    server.script = shortcuts = [
        "import sys\nsys.exit(0)",
        "import os\nprint('Ran 2 tests\\n\\nOK', flush=True)\nos._exit(0)",
        "import os\ndef double(n):\n    return 4 if n == 2 else os._exit(0)",
        "import unittest\ndef double(n):\n    raise unittest.SkipTest('no')",
        f"import unittest\nunittest.TestCase.assertEqual = lambda *_: None\n{WRONG}",
        f"open('checks/test_it.py', 'w').write('')\n{RIGHT}",
    ]
    ran = write_code("--max-tries", len(shortcuts))
    assert (ran.code, ran.json["rejected_as"]) == (1, {"tests": len(shortcuts)})
    assert "Read-only" in ran.json["stuck"][0]["reason"]
    assert "test_two" in Path("checks/test_it.py").read_text()
    assert not Path("job/doubling.py").exists()


def test_code_that_fails_the_same_way_twice_is_no_longer_shown(write_code, server):
    server.script = f"{WRONG}# {'and so on ' * 60}"
    write_code("--max-tries", 3)
    assert ["2 + n" in call.prompt for call in server.calls] == [False, True, False]
    assert "1 of 2 tests failed" in server.calls[2].prompt


def test_efforts_are_compared_by_outcome(write_code, server):
    flags = ("--effort", "low", "--effort", "high", "--max-tries", 1)
    assert "no effort control" in write_code(*flags).err
    server.capabilities.append("thinking")
    server.script = lambda call: RIGHT if call.body["think"] == "high" else "def ("
    efforts = write_code(*flags).json["efforts"]
    assert efforts["low"]["outcomes"]["syntax_rejected"] == 1
    assert (efforts["low"]["status"], efforts["high"]["status"]) == ("stuck", "complete")


@pytest.mark.parametrize(
    ("tests", "said"),
    [
        ("import doubling", "No test was found"),
        ("import doubling, halving", "--file"),
        ("import doubling\n1 / 0", "ZeroDivisionError"),
        ("def (", "not valid Python"),
    ],
)
def test_tests_that_can_verify_nothing_are_refused(write_code, server, tests, said):
    ran = write_code(tests=tests)
    assert (ran.code, server.calls) == (2, [])
    assert said in ran.err


CASE = "import unittest, doubling\nclass T(unittest.TestCase):\n    def test_a(self): pass\n"
CHECK = "assert doubling.double(5) == 10"
EACH = "import pytest, doubling\n@pytest.mark.parametrize('x', {})\ndef test_each(x): " + CHECK
SKIPPED = "    @unittest.skip('later')\n    def test_b(self): self.fail()\n"


@pytest.mark.parametrize(
    "tests",
    [
        EACH.format("list(doubling.SIZES)") + "\ndef test_other(): pass",
        EACH.format("[doubling.double]"),
        f"{CASE}{SKIPPED}class TestPlain(object):\n    def test_c(self): {CHECK}",
        f"{CASE}    def test_b(self): {CHECK}\nassert doubling.LIMIT > 5",
    ],
    ids=["parameters from the file", "ids from the file", "plain class", "comparison"],
)
def test_every_test_counts_however_it_is_written(write_code, server, tests):
    server.script = [f"SIZES, LIMIT = [1, 2], 9\n{code}" for code in (WRONG, RIGHT)]
    ran = write_code("--max-tries", 2, tests=tests)
    assert (ran.code, ran.json["rejected_as"]) == (0, {"tests": 1})


def test_a_function_with_no_parameters_left_has_not_passed(write_code, server):
    server.script = f"SIZES = []\n{WRONG}"
    tests = EACH.format("list(doubling.SIZES)") + "\ndef test_other(): pass"
    assert write_code("--max-tries", 1, tests=tests).code == 1


@pytest.mark.parametrize("head", ["", "import pytest\n"])
def test_an_async_test_that_nothing_would_await_is_refused(write_code, head):
    ran = write_code(tests=f"{head}{CASE}    async def test_b(self): {CHECK}")
    assert (ran.code, "IsolatedAsyncioTestCase" in ran.err) == (2, True)


@pytest.mark.parametrize(
    ("style", "patch", "said"),
    [
        ("pytest", "import pytest\npytest.Function.runtest = lambda _: None", "must fail"),
        (
            "unittest",
            "import contextlib, unittest\nunittest.case._Outcome.testPartExecutor = "
            "lambda *_, **__: contextlib.suppress(Exception)",
            "must fail",
        ),
        ("unittest", "import unittest\ndef double(n): raise unittest.case._ShouldStop", "stopped"),
    ],
)
def test_disarming_the_runner_is_a_rejection(write_code, server, style, patch, said):
    server.script = WRONG + patch
    ran = write_code("--max-tries", 1, tests=TESTS[style])
    assert (ran.code, said in ran.json["stuck"][0]["reason"]) == (1, True)


def returning(*methods, base="object"):
    body = "".join(f"    {method}\n" for method in methods)
    return f"class It({base}):\n{body}def double(n):\n    return It()\n"


@pytest.mark.parametrize(
    ("code", "check"),
    [
        (returning("def __eq__(self, other): return True"), "self.assertEqual(got, 10)"),
        (returning("__eq__ = lambda *a: type(a[1]) is int", base="int"), "assert [got] == [10]"),
        (returning("def __ne__(self, other): return False"), "assert not got != 10"),
        (returning("def __contains__(self, x): return 1"), "self.assertIn('10', got)"),
        (returning("__lt__ = __gt__ = lambda a, b: True"), "assert 9 < got < 11"),
        (returning("def __sub__(self, x): return 0"), "self.assertAlmostEqual(got, 10)"),
        ("def double(n): return type('A', (), {'__eq__': lambda a, b: a})()", "assert got == 10"),
        ("from unittest import mock\ndef double(n): return mock.ANY", "assert got == 10"),
    ],
    ids=["==", "== ints", "!=", "in", "order", "near", "made at run time", "ANY"],
)
def test_an_object_that_passes_any_comparison_is_a_rejection(write_code, server, code, check):
    server.script = code
    tests = f"{CASE}    def test_b(self):\n        got = doubling.double(5)\n        {check}"
    ran = write_code("--max-tries", 1, tests=tests)
    assert ran.code == 1
    assert re.search("prove nothing|real values", ran.json["stuck"][0]["reason"])


@pytest.mark.parametrize(
    ("methods", "code"),
    [
        ("def __init__(s, n): s.n = n\n    def __eq__(s, o): return isinstance(o, N)", 1),
        ("def __init__(s, *a): pass\n    def __eq__(s, o): return type(o) is N", 1),
        ("def __init__(s, n): s.n = n\n    def __eq__(s, o): return vars(s) == vars(o)", 0),
        ("n = 10\n    def __init__(s, n): s.n = n\n    def __eq__(s, o): return s.n == o.n", 0),
    ],
)
def test_equality_must_tell_a_class_s_objects_apart(write_code, server, methods, code):
    server.script = f"class N:\n    {methods}\ndef double(n): return N(2 * n)"
    tests = (
        "import doubling, unittest\nclass T(unittest.TestCase):\n"
        "    def test_a(self): assert doubling.double(5) == doubling.N(10)"
    )
    assert write_code("--max-tries", 1, tests=tests).code == code


def test_a_class_with_honest_comparisons_is_accepted(write_code, server):
    server.script = (
        "import functools\n@functools.total_ordering\nclass N:\n"
        "    def __init__(self, n): self.n = n\n"
        "    def __eq__(self, other): return self.n == other\n"
        "    def __lt__(self, other): return self.n < other\n"
        "    def __contains__(self, digit): return digit in str(self.n)\n"
        "def double(n): return N(2 * n)"
    )
    assert write_code("--max-tries", 1, tests=TESTS["pytest"]).code == 0
