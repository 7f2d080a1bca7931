"""A skill: a Markdown file whose body is a prompt. It runs as a suite of its test inputs."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from assay.core.encoding import digest
from assay.core.errors import Cause
from assay.core.files.front_matter import read_markdown
from assay.core.files.place import MARKDOWN_SUFFIXES, Place
from assay.core.files.scalars import Name, as_text
from assay.core.files.text import read_text
from assay.evals.cases.case import Case, inherit, read_checks
from assay.evals.cases.keys import Inheritable
from assay.evals.cases.prompts import MessageTemplate
from assay.evals.checks.text import Markers
from assay.evals.folder import Folder, is_file_reference
from assay.evals.suite import LoadedSuite
from assay.ledger.records import SuiteRules

_SIGN_OF_A_SKILL = re.compile(r"^(test_inputs?|format_markers) *:|\{\{ *input\b", re.MULTILINE)


class _WrittenSkill(Inheritable, kw_only=True):
    name: Name | None = None
    test_input: Any = None
    test_inputs: list[Any] | None = None
    format_markers: list[Any] | Name | None = None
    test_checks: list[Any] | None = None


class _WrittenTest(Struct, forbid_unknown_fields=True):
    input: Any
    id: Name | None = None
    checks: list[Any] = []


class Skill(Struct):
    name: str
    general: Case  # Lacks only `input`. Its checks hold for any input.
    tests: list[Case]  # A skill with no test input has one, which skips.
    folder: Folder

    def given(self, text: str) -> Case:
        return structs.replace(self.general, variables=self.general.variables | {"input": text})

    def require_input_slot(self) -> None:
        if not self.general.target and "input" not in self.general.variables_used():
            problem = "The prompt has no {{ input }}, so the input would never be sent."
            raise self.general.place.error(problem)

    def as_suite(self, case: Case | None = None) -> LoadedSuite:
        rules = SuiteRules(name=self.name, path=str(self.general.place.path), skill=True)
        return LoadedSuite(rules, self.general, [case] if case else self.tests, self.folder.files)


def is_skill(path: Path) -> bool:
    """For a file that is found in a folder, where a README or a note may lie beside the skills."""
    if path.suffix.lower() not in MARKDOWN_SUFFIXES:
        return False
    text = read_text(path)
    has_front_matter = text.lstrip().startswith("---")
    is_named = bool(re.search(r"^name *:", text, re.MULTILINE))
    in_skills_folder = is_named and "skills" in path.absolute().parts[-3:-1]
    return has_front_matter and (in_skills_folder or bool(_SIGN_OF_A_SKILL.search(text)))


def load_skill(path: Path, project: Path) -> Skill:
    keys, parts = read_markdown(path)
    place, folder = Place(path), Folder(path.parent, project)
    if keys is None:
        raise place.error("A skill starts with front matter: `name` and `test_input` between ---.")
    written = place.read(keys, _WrittenSkill)
    name = as_text(written.name) if written.name not in (None, "") else path.stem
    general = inherit(Case(place=place, id=name), written, place, folder)
    if general.prompts:
        raise place.error("A skill's prompt is the text below its front matter.")
    if not general.target:
        prompt = MessageTemplate("user", parts.body.strip(), Place(path, (), parts.body_line))
        general = structs.replace(general, prompts={None: (prompt,)})
    if written.format_markers not in (None, "", []):
        listed = written.format_markers
        markers = listed if isinstance(listed, list) else [listed]
        check = Markers.read(markers, place / "format_markers", folder)
        general = structs.replace(general, checks=(check, *general.checks))
    skill = Skill(name, general, [], folder)
    for_every_test = read_checks(written.test_checks or [], place / "test_checks", folder)
    for test, here in _written_tests(written, place):
        if not (text := as_text(folder.text(test.input, here))) or test.input is None:
            raise here.error("This test input is empty.")
        skill.require_input_slot()
        checks = general.checks + for_every_test + read_checks(test.checks, here / "checks", folder)
        # The first has the skill's name, so that its history goes on when more are added.
        unnamed = f"{name}-{digest(text)[:6]}" if skill.tests else name
        case_id = unnamed if test.id is None else as_text(test.id)
        if any(case.id == case_id for case in skill.tests):
            raise here.error("This test input, or its `id`, is listed twice.")
        skill.tests.append(structs.replace(skill.given(text), id=case_id, checks=checks))
    if not skill.tests:
        skill.tests.append(Case(place=place, id=name, skip=Cause.NO_TEST_INPUT, tier=general.tier))
    return skill


def _written_tests(written: _WrittenSkill, place: Place) -> Iterator[tuple[_WrittenTest, Place]]:
    if written.test_input not in (None, ""):
        yield _WrittenTest(written.test_input), place / "test_input"
    for index, item in enumerate(written.test_inputs or []):
        here = place / "test_inputs" / index
        is_record = isinstance(item, dict) and not is_file_reference(item)
        yield here.read(item, _WrittenTest) if is_record else _WrittenTest(item), here
