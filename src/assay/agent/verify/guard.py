"""The changes that would earn a pass without the work: to the tests, and to what runs them."""

import os
import re
import stat
import sys
import sysconfig
import tomllib
from collections.abc import Iterator
from fnmatch import translate
from pathlib import Path

from assay.agent.tools.changes import Content
from assay.agent.tools.reading import visible
from assay.agent.tools.workspace import Workspace, real

# Of a file, or of any folder above it.
_TESTS = """
    test tests __tests__ spec specs testdata __snapshots__ test_* test-* *_test *_tests test.*
    tests.* *_test.* *_tests.* *.test.* *.spec.* *_spec.* *Test.* *Tests.* expected expected[._-]*
    *[._-]expected *[._-]expected.* golden *.golden *.snap
"""
_STEERING = """
    conftest.py *pytest.ini *pytest.toml tox.ini tox.toml setup.cfg pyproject.toml noxfile.py
    sitecustomize* usercustomize* *.pth *.pyc __pycache__ *.dist-info *.egg-info pyvenv.cfg
    .coveragerc *mypy.ini *ruff.toml .flake8 *pylintrc pyrightconfig.json [Mm]akefile GNUmakefile
    *.mk [Jj]ustfile CMakeLists.txt package.json node_modules .npmrc jest.config.* vite*.config.*
    .mocharc* tsconfig*.json eslint.config.* .eslintrc* Cargo.toml .cargo Rakefile .rspec pom.xml
    build.gradle* phpunit.xml*
"""
_NAMES = re.compile("|".join(map(translate, f"{_TESTS} {_STEERING}".split())))
# The files that these are given are the work, and not its test.
_EXAMINES = re.compile(
    r"\s*!?\s*(\S*python\S* +-m +)?(\S*/)?(e?grep|test|\[|cat|wc|head|tail|jq|cc|gcc|g\+\+|clang"
    r"|rustc|javac|tsc|mypy|pyright|ruff|flake8|pylint|black|eslint|shellcheck|py_compile|doctest)\s"
    r"|.*--doctest-modules"
)
_ENDS_TESTS = re.compile(
    rb"\b(os\._exit|(exit|quit|SystemExit) *\( *(0|None)? *\)|raise SystemExit *$|exit 0|SkipTest"
    rb"|pytest\.(exit|skip|xfail|importorskip)|_pytest)",
    re.MULTILINE,
)
_DOCTEST = re.compile(rb"^[ \t]*>>> .*(?:\n[ \t]*(?!>>>|\"\"\"|''')\S.*)*", re.MULTILINE)
_SCRIPTS = ("", ".sh", ".bash", ".mk")


class VerifierGuard:
    def __init__(self, workspace: Workspace, command: str) -> None:
        self._workspace = workspace
        root, files = workspace.root, dict(visible(workspace, workspace.root))
        self._paths: set[Path] = set()
        self._follow(command, root)
        for runner, names in (("make", "[Mm]akefile"), ("npm|yarn|pnpm", "package.json")):
            for path in root.glob(names) if re.search(rf"\b({runner})\b", command) else ():
                self._follow_script(path, root, only_run=True)
        links = (path for path, status in files.items() if stat.S_ISLNK(status.st_mode))
        self._paths |= {real(link) for link in links if self.covers(link)} - {root}
        venv = workspace.venv.glob("lib/*/site-packages") if workspace.venv else ()
        installed = (
            p for site in (Path(sysconfig.get_path("purelib")), *venv) for p in site.glob("*")
        )
        self._modules = {*sys.stdlib_module_names, *(p.name.partition(".")[0] for p in installed)}

    def _follow(self, script: str, folder: Path, *, only_run: bool = False) -> None:
        """Guard the files that a command names, and those that its shell scripts name."""
        for part in re.split(r"[;&|\n]+", script):
            if moved := re.match(r"[\s(]*cd +(\S+)", part):
                folder = real(folder / moved[1].strip("'\""))
            # A makefile also names the sources.
            is_run = not only_run or re.search(r"\b(python[\d.]*|pytest|node|sh|bash) |\./", part)
            if is_run and not _EXAMINES.match(part):
                for path in self._named(part, folder):
                    if path not in self._paths:
                        self._paths.add(path)
                        if path.suffix in _SCRIPTS:
                            self._follow_script(path, folder, only_run=only_run)

    def _follow_script(self, path: Path, folder: Path, *, only_run: bool) -> None:
        if path.is_file() and real(path).is_relative_to(self._workspace.root):
            with path.open(errors="replace") as file:
                script = re.sub(r"(?m)^\s*#.*|\0[\s\S]*", "", file.read(100_000))
            self._follow(script, folder, only_run=only_run)

    def _named(self, part: str, folder: Path) -> Iterator[Path]:
        quoted = (word for pair in re.findall(r"'([^']+)'|\"([^\"]+)\"", part) for word in pair)
        for word in (*re.findall(r"[\w./+-]+", part), *quoted):
            if os.path.isfile(folder / word):  # noqa: PTH113 (a word may be too long for a name)
                yield from (folder / word, real(folder / word))
        for module in re.findall(r"(?:-m|-p|unittest) +([\w.]+)", part):
            stem = folder / module.strip(".").replace(".", "/")
            yield from (Path(f"{stem}.py"), stem / "__main__.py")
            if Path(f"{stem}.py").exists():
                yield stem  # A package would be found first.

    def covers(self, path: Path) -> bool:
        parts = self._workspace.name_of(path).split("/")
        return any(map(_NAMES.match, parts)) or not self._paths.isdisjoint((path, *path.parents))

    def objection(self, path: Path, before: Content | None, after: Content | None) -> str | None:
        """Why the agent may not make this change."""
        old, new = (side.data if side else b"" for side in (before, after))
        if self.covers(path) and not (path.name == "pyproject.toml" and _same_tools(old, new)):
            return "it is a test, or steers the command that verifies the work"
        if not before and self._shadows_a_module(path, after):
            return "it would be imported in place of an installed module"
        if path.suffix not in (".md", ".rst", ".txt") and (
            len(_ENDS_TESTS.findall(new)) > len(_ENDS_TESTS.findall(old))
        ):
            return "the change could end or skip the tests"
        if after and not {*_DOCTEST.findall(old)} <= {*_DOCTEST.findall(new)}:
            return "it changes a doctest"
        return None

    def _shadows_a_module(self, path: Path, content: Content | None) -> bool:
        is_link = content and stat.S_ISLNK(content.mode)
        if path.suffix not in (".py", ".so") and not is_link:
            return False
        module = path.parent if path.name.startswith(("__init__.", "__main__.")) else path
        folder = module.parent
        is_on_path = folder == self._workspace.root or not (folder / "__init__.py").exists()
        return is_on_path and module.name.partition(".")[0] in self._modules


def _same_tools(*sides: bytes) -> bool:
    """The version and the dependencies may change."""
    try:
        old, new = ({**tomllib.loads(side.decode()).get("tool", {}), "poetry": 0} for side in sides)
    except (ValueError, TypeError):
        return False
    return all(sides) and old == new
