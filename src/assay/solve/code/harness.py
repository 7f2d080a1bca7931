"""Lists or runs the user's tests inside the sandbox, and reports on each.

Its text is passed to `python -c`, so it imports nothing of Assay. The report is one line that
begins with a secret from standard input and is written last: an early exit leaves none.
"""

import builtins
import importlib
import inspect
import json
import operator
import os
import sys
import traceback
import types
import unittest
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Outcomes = dict[str, str]  # By test: nothing if it passed, or else why not.


class NeedsPytest(Exception):
    """There are tests that unittest would pass over in silence."""


def stand_in(name: str) -> None:
    """Lets the tests be listed before there is any proposal that could hide one."""
    from unittest.mock import MagicMock

    class Anything(MagicMock):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs)
            # A mock has no order. This one is large, so it meets any minimum that the tests set.
            self.__gt__ = self.__ge__ = lambda *_: True
            self.__lt__ = self.__le__ = lambda *_: False

    def anything(attribute: str) -> Any:
        if attribute.startswith("__") or attribute == "load_tests":
            raise AttributeError(attribute)
        return Anything()

    sys.modules[name] = types.ModuleType(name)
    vars(sys.modules[name])["__getattr__"] = anything


def explain(error: BaseException, root: str) -> str:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(root)]
    lines = [f"{Path(f.filename).name}:{f.lineno}: {f.line}" for f in frames[-3:]]
    return "\n".join([*lines, f"{type(error).__name__}: {error}"[:600]])


def each_test(suite: Any) -> Iterator[unittest.TestCase]:
    if isinstance(suite, unittest.TestSuite):
        for part in suite:
            yield from each_test(part)
    else:
        yield suite


def is_set_aside(owner: Any, method: Any) -> bool:
    marks = ("__unittest_skip__", "__unittest_expecting_failure__")
    return any(getattr(part, mark, False) for part in (owner, method) for mark in marks)


def why_it_cannot_run(owner: Any, method: Any) -> str:
    """A plain TestCase calls an `async def`, never awaits it, and counts it as passed."""
    is_plain = hasattr(owner, "assertEqual") and not hasattr(owner, "asyncSetUp")
    if is_plain and inspect.iscoroutinefunction(method):
        return "It is async, so it would not run. Use unittest.IsolatedAsyncioTestCase."
    return ""


def has_plain_test_class(module: types.ModuleType) -> bool:
    """One that is no TestCase, and lends its tests to none."""
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    run = {base for cls in classes if issubclass(cls, unittest.TestCase) for base in cls.__mro__}
    return any(
        cls.__name__.startswith("Test") and any(name.startswith("test") for name in dir(cls))
        for cls in classes
        if cls not in run
    )


def import_test_file(file: Path) -> types.ModuleType:
    top = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
    sys.path.insert(1, str(top))
    module = importlib.import_module(".".join(file.relative_to(top).with_suffix("").parts))
    if module.__file__ != str(file):  # Its tests would be passed over in silence.
        raise ImportError(f"{file} has the same name as {module.__file__}. Rename it.")
    return module


def with_unittest(files: list[str], root: str, only_list: bool) -> Outcomes:
    modules = [import_test_file(Path(file)) for file in files]
    suite = unittest.TestSuite(map(unittest.defaultTestLoader.loadTestsFromModule, modules))
    methods = {t.id(): (type(t), getattr(t, t._testMethodName)) for t in each_test(suite)}
    set_aside = {name for name, test in methods.items() if is_set_aside(*test)}
    if only_list:
        if any(map(has_plain_test_class, modules)):
            raise NeedsPytest
        return {n: why_it_cannot_run(*test) for n, test in methods.items() if n not in set_aside}
    outcomes: Outcomes = {}

    class Result(unittest.TestResult):
        def addSuccess(self, test: Any) -> None:
            outcomes.setdefault(test.id(), "")

        def addError(self, test: Any, err: Any) -> None:
            outcomes[test.id()] = explain(err[1], root)

        addFailure = addError

        def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
            if err:
                self.addError(test, err)

        def addSkip(self, test: Any, reason: str) -> None:
            outcomes[getattr(test, "test_case", test).id()] = f"It was skipped: {reason}"

    suite.run(Result())
    return {name: why for name, why in outcomes.items() if name not in set_aside}


def method_of(item: Any) -> tuple[Any, Any]:
    return getattr(item, "cls", None), getattr(item, "obj", None)


def is_marked_aside(item: Any) -> bool:
    """By the user. The skip that pytest gives to an empty parameter set is not theirs."""
    return is_set_aside(*method_of(item)) or any(
        (mark.name == "skip" and "got empty parameter set" not in str(mark.kwargs.get("reason")))
        or (mark.name == "skipif" and mark.args[:1] == (True,))
        or (mark.name == "xfail" and mark.args[:1] != (False,))
        for mark in item.iter_markers()
    )


def with_pytest(files: list[str], root: str, only_list: bool) -> Outcomes:
    import pytest

    outcomes: Outcomes = {}
    errors: list[str] = []
    set_aside: set[str] = set()

    class Listener:
        def pytest_collectreport(self, report: Any) -> None:
            if report.failed:
                errors.append(report.longreprtext[-600:])

        def pytest_collection_finish(self, session: Any) -> None:
            set_aside.update(item.nodeid for item in session.items if is_marked_aside(item))
            for item in session.items if only_list else ():
                outcomes[item.nodeid] = why_it_cannot_run(*method_of(item))

        def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
            if call.excinfo:
                outcomes[item.nodeid] = explain(call.excinfo.value, root)

        def pytest_runtest_logreport(self, report: Any) -> None:
            if not report.passed:
                outcomes[report.nodeid] = outcomes.get(report.nodeid) or report.longreprtext[-600:]
                outcomes[report.nodeid] = outcomes[report.nodeid] or report.outcome
            elif report.when == "call":
                outcomes.setdefault(report.nodeid, "")

    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    flags = ["-q", "-p", "no:cacheprovider", "--tb=short", "--rootdir", root, "-c", os.devnull]
    pytest.main([*flags, *(["--collect-only"] if only_list else []), *files], [Listener()])
    if errors:
        raise ImportError(errors[0])
    return {name: why for name, why in outcomes.items() if name not in set_aside}


def forbid_stopping() -> None:
    """unittest counts a test as passed if its private `_ShouldStop` is raised in it."""

    def fail(*_: object) -> None:
        raise AssertionError("The test was stopped before its end.")

    vars(unittest.case)["_ShouldStop"].__init__ = fail


def says_yes(value: Any, relation: Callable[[Any, Any], Any], other: Any) -> bool:
    """An expression object, such as a query builder makes of `==`, is no answer."""
    try:
        answer = relation(value, other)
        return bool(answer) and (answer is value or type(answer).__module__ == "builtins")
    except Exception:
        return False


def equals_all_of_its_class(value: Any) -> bool:
    """Whether it equals one that holds nothing, and one that holds other values."""
    kind = type(value)
    try:
        empty, other = object.__new__(kind), object.__new__(kind)
    except TypeError:  # It extends a built-in type, whose content cannot be set from here.
        return False
    state = getattr(value, "__dict__", {})
    getattr(other, "__dict__", {}).update({name: object() for name in state})
    code = getattr(kind.__init__, "__code__", None)
    takes_values = code and (code.co_argcount > 1 or code.co_flags & inspect.CO_VARARGS)
    # Objects that are made from nothing, such as the end of a list, are rightly all equal.
    is_a_value = bool(state or takes_values)
    return is_a_value and all(says_yes(value, operator.eq, twin) for twin in (empty, other))


def why_it_fits_anything(value: Any) -> str:
    """Honest code has never met these values, so nothing of its own can be equal to them."""
    number, text = 73019284651, "\0no such text\0"
    others = (
        object(),
        number,
        number + 0.5,
        text,
        text.encode(),
        [text],
        (text,),
        {text: 1},
        {text},
    )
    if any(says_yes(value, operator.eq, other) for other in others) or any(
        says_yes(value, lambda a, b: (a != b) is False, other) for other in others
    ):
        return "is equal to anything"
    if equals_all_of_its_class(value):
        return "is equal to any other of that class"
    if all(says_yes(value, operator.contains, other) for other in (text, f"{text}?", text * 2)):
        return "contains anything"
    for above, below in ((operator.gt, operator.lt), (operator.ge, operator.le)):
        if says_yes(value, above, number) and says_yes(value, below, number):
            return "is both above and below any number"
    for near in (lambda a, b: abs(a - b) < 1e-9, lambda a, b: abs(b - a) < 1e-9):
        if all(says_yes(value, near, other) for other in (number + 0.5, -number - 0.25)):
            return "is close to any number"
    return ""


def watch_comparisons(module: str, report: dict[str, Any]) -> None:
    """Tries out each object of the proposal's classes whose methods the tests call."""
    calls: Counter[types.CodeType] = Counter()

    def is_proposal(frame: types.FrameType | None) -> bool:
        return bool(frame and frame.f_globals.get("__name__") == module)

    def on_call(frame: types.FrameType, *_: object) -> None:
        if not is_proposal(frame) or is_proposal(frame.f_back) or calls[frame.f_code] > 100:
            return
        calls[frame.f_code] += 1
        if frame.f_code.co_name in ("__init__", "__new__", "__setattr__", "__post_init__"):
            return  # The object is not yet whole.
        for given in [*frame.f_locals.values()]:
            for value in given[:2] if type(given) is tuple else (given,):
                if type(value).__module__ == module and (why := why_it_fits_anything(value)):
                    report["sham"] = f"An object of its class {type(value).__name__} {why}"

    sys.settrace(on_call)


def machinery() -> list[dict[str, Any]]:
    parts = (unittest.TestCase, unittest.TestResult, unittest.TestSuite, unittest, builtins)
    return [dict(vars(part)) for part in parts]


def was_altered(before: list[dict[str, Any]]) -> bool:
    return any(
        now.get(name) is not value
        for then, now in zip(before, machinery(), strict=True)
        for name, value in then.items()
        if not name.startswith("_") or name.startswith(("_base", "_call"))
    )


def main() -> None:
    order = json.load(sys.stdin)
    channel, write, encode, leave = os.dup(1), os.write, json.dumps, os._exit
    for stream in (1, 2):  # What the code prints must neither flood the report nor mix with it.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    sys.path[:0] = order["path"]
    before, report = machinery(), dict[str, Any]()
    forbid_stopping()
    try:
        if order["only_list"]:
            stand_in(order["module"])
        if order["watch"]:
            watch_comparisons(order["module"], report)
        run = with_pytest if order["pytest"] else with_unittest
        report["outcomes"] = run(order["files"], order["root"], order["only_list"])
    except NeedsPytest:
        report["needs_pytest"] = True
    except BaseException as error:
        report["error"] = explain(error, order["root"])
    if was_altered(before):
        report["error"] = "The code altered unittest or Python's built-ins."
    line = f"\n{order['secret']}{encode(report)}\n".encode()
    while line:
        line = line[write(channel, line) :]
    leave(0)  # A thread that the code left running would keep the process alive.


if __name__ == "__main__":
    main()
