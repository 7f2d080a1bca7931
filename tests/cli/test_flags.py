"""A flag means the same in every command."""

from collections import defaultdict

import click
import pytest

from assay.cli import assay


def _below(group, *above):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from _below(command, *above, name)
        else:
            flags = {
                each.opts[0]: each for each in command.params if isinstance(each, click.Option)
            }
            yield " ".join((*above, name)), flags


COMMANDS = dict(_below(assay))


def test_a_name_has_one_short_form_and_one_kind_of_value():
    forms, meanings = defaultdict(set), defaultdict(set)
    for command, flags in COMMANDS.items():
        for name, flag in flags.items():
            assert name.startswith("--"), command
            assert flag.help, f"{command} {name}"
            value = "" if name in ("--repo", "--by") else flag.metavar  # kb's --by is a person.
            kind = click.Path if isinstance(flag.type, click.Path) else type(flag.type)
            forms[name].add((*flag.opts, kind, value))
            for short in flag.opts[1:]:
                meanings[short].add(name)
    assert {name: found for name, found in (forms | meanings).items() if len(found) > 1} == {}


def test_every_command_that_reports_takes_json():
    without = {command for command, flags in COMMANDS.items() if "--json" not in flags}
    assert without == {"schema", "completion", "kb serve"}


def test_every_command_that_may_call_a_model_takes_model_and_yes():
    def having(name):
        return {command for command, flags in COMMANDS.items() if name in flags}

    assert having("--yes") - having("--model") == {
        "kb context",
        "kb lint",
    }  # It has one embedding model.
    only_look = {"show", "trend", "baseline accept", "models profile"}
    assert having("--model") - having("--yes") == only_look


@pytest.mark.parametrize(
    ("group", "slip", "meant"),
    [((), "regrad", "regrade"), (("kb",), "injest", "ingest"), (("eval",), "goldn", "golden")],
)
def test_help_goes_by_question_and_a_slip_is_named(project, group, slip, meant):
    sections = [part.splitlines() for part in project.assay(*group, "--help").out.split("\n\n")]
    listed = [line.split()[0] for first, *rest in sections if first.endswith("?") for line in rest]
    assert meant in listed
    ran = project.assay(*group, slip)
    assert ran.code == 2
    assert f"Did you mean {meant!r}?" in ran.err


def test_init_and_export_print_one_document(project, server):
    assert project.assay("init", "-m", "openai:fake", "--json").json["path"] == "suite.yaml"
    project.run()
    assert project.assay("export", "--json").json["samples"] == project.samples() != []
    assert project.assay("export", "--json", "--format", "csv").code == 2


def test_regrade_takes_one_model_of_a_run(project, server):
    project.run(model=None, models=["openai:fake", "openai:other"])
    assert project.assay("regrade", "-m", "openai:third").code == 2
    ran = project.assay("regrade", "-m", "openai:other", "--json")
    assert (ran.code, ran.case["model"], len(server.calls)) == (0, "openai:other", 2)


def test_regrade_takes_another_judge(project, server):
    project.run()
    project.suite(checks=[{"judge": "Is polite"}])
    assert "--judge-model" in project.assay("regrade").err
    ran = project.assay("regrade", "--judge-model", "openai:other", "--json")
    assert ran.case["cause"] == "judge_unqualified"


def test_work_that_breaks_off_still_prints_one_document(project, server):
    project.write("skills/say.md", "---\nname: say\nformat_markers: [never]\n---\n{{ input }}")
    ran = project.assay("ask", "say", "Hello", "-m", "openai:fake", "--json")
    assert (ran.code, ran.json["status"]) == (1, "error")
    assert "no verified answer" in ran.json["detail"]
    assert project.assay("ask", "typo", "Hello", "--json")[:2] == (2, "")


@pytest.mark.parametrize("number", ["0", "1025"])
def test_a_count_out_of_range_is_told_the_range(project, number):
    ran = project.assay("run", "-j", number)
    assert ran.code == 2
    assert "Give a whole number from 1 to 1,024." in ran.err


def test_a_dash_is_not_taken_for_the_name_of_an_output(project, server):
    project.assay("run", project.suite())
    ran = project.assay("export", "-o", "-")
    assert (ran.code, (project.path / "-").exists()) == (2, False)
    assert "Name a file" in ran.err
