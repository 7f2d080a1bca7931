import shutil
from pathlib import Path

import pytest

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
