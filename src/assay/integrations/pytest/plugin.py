"""The pytest plugin's hooks. Every pytest run loads this, so the rest is imported when used."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from assay.integrations.pytest import SHARED_FOLDER

if TYPE_CHECKING:
    from assay.integrations.pytest.fixture import Assay, Runtime


_SUFFIXES = (".yaml", ".yml", ".md", ".json")
_OURS = ("*.assay.yaml", "*.assay.yml", "*.assay.md")
_PERHAPS_OURS = ("test_*.yaml", "test_*.yml")
_TIERS = ("smoke", "stable", "live-flaky", "quarantined")
_SWITCHES = {
    "record": "Record the calls to tapes.",
    "replay": "Answer from tapes, and call nothing.",
    "include-quarantined": "Run quarantined cases too.",
    "require-server": "Fail, and do not skip, when a server is unreachable.",
    "yes": "Agree to download a model.",
}
_shared_folder = pytest.StashKey[Path]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("assay", "testing language models with Assay").addoption
    add("--assay-model", action="append", metavar="MODEL", help="Use this model. Repeatable.")
    add("--assay-judge-model", metavar="MODEL", help="The model for `judge` checks.")
    add("--assay-repeats", type=int, metavar="N", help="Samples of each case.")
    add("--assay-tier", action="append", choices=_TIERS, help="Only cases of this tier.")
    add("--assay-profile", metavar="NAME", help="Only this group of suites.")
    add("--assay-concurrency", type=int, metavar="N", help="Calls at once.")
    for name, text in _SWITCHES.items():
        add(f"--assay-{name}", action="store_true", help=text)
    parser.addini("assay_files", "More patterns of suites and skills to collect.", type="args")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "assay(model, **settings): calls a model; arguments are the fixture's defaults"
    )
    if config.getoption("assay_record") and config.getoption("assay_replay"):
        raise pytest.UsageError("Use --assay-record or --assay-replay, not both.")


def pytest_report_header(config: pytest.Config) -> list[str]:
    if config.getoption("assay_replay"):
        return ["assay: replaying tapes; no model is called"]
    return ["assay: recording tapes"] if config.getoption("assay_record") else []


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() not in _SUFFIXES or not _is_suite(file_path, parent.session):
        return None
    from assay.integrations.pytest.suites import SuiteFile

    return SuiteFile.from_parent(parent, path=file_path)


def _is_suite(path: Path, session: pytest.Session) -> bool:
    if any(map(path.match, _OURS)):
        return True
    if session.isinitpath(path) or any(map(path.match, session.config.getini("assay_files"))):
        return _has_keys(path, "cases|checks|prompts?|target|providers|name|test_inputs?") and (
            path.suffix.lower() == ".json" or _is_suite_by_content(path)
        )
    # Other plugins have files with these names, and so does plain test data.
    return any(map(path.match, _PERHAPS_OURS)) and (
        _has_keys(path, "cases", "prompts?|messages|turns|target", "models?|checks")
        or _has_keys(path, "providers", "prompts")
    )


def _has_keys(path: Path, *choices: str) -> bool:
    text = path.read_bytes().replace(b"\0", b"").decode("ascii", "ignore")  # UTF-16 too.
    return all(re.search(rf"""\b({keys})["']? *:""", text) for keys in choices)


def _is_suite_by_content(path: Path) -> bool:
    from assay.core.errors import InputError
    from assay.evals.formats.discovery import is_suite_file

    try:
        return is_suite_file(path)
    except InputError:
        return True  # Collecting it will say what is wrong.


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    models = list(dict.fromkeys(metafunc.config.getoption("assay_model") or ()))
    if len(models) > 1 and "assay" in metafunc.fixturenames:
        metafunc.parametrize("assay", models, indirect=True)


def pytest_itemcollected(item: pytest.Item) -> None:
    if "_assay_runtime" in getattr(item, "fixturenames", ()):
        item.add_marker("assay")


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Name a folder in which xdist's workers can share one run. Only a worker creates it."""
    folder = Path(tempfile.gettempdir(), f"assay-pytest-{os.urandom(16).hex()}")
    node.workerinput[SHARED_FOLDER] = str(node.config.stash.setdefault(_shared_folder, folder))


def pytest_sessionfinish(session: pytest.Session) -> None:
    """A run in which nothing was tested, for want of a server, is not green."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    stats = getattr(reporter, "stats", {})
    if session.exitstatus or stats.keys() & {"passed", "xfailed", "xpassed"}:
        return
    skips = stats.get("skipped", ())
    if any("assay" in skip.keywords and "unreachable" in str(skip.longrepr) for skip in skips):
        session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED


def pytest_unconfigure(config: pytest.Config) -> None:
    if folder := config.stash.get(_shared_folder, None):
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def _assay_runtime(pytestconfig: pytest.Config) -> Iterator[Runtime]:
    from assay.integrations.pytest.fixture import open_runtime

    with open_runtime(pytestconfig) as runtime:
        yield runtime


@pytest.fixture
def assay(request: pytest.FixtureRequest, _assay_runtime: Runtime) -> Iterator[Assay]:
    """A model: `assay.ask(prompt)` gives a reply that is proven whole."""
    from assay.integrations.pytest.fixture import Assay

    fixture = Assay(request, _assay_runtime)
    yield fixture
    fixture.save_tape()
