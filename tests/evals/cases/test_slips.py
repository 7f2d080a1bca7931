import pytest


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"prompt": "Answer {question}"}, "write {{ question }}"),
        ({"prompt": "{{ question }}", "system": "rules.txt"}, "write {file: rules.txt}"),
        ({"prompt": '{{question}} as {"a": 1} or {other}', "system": "absent.txt"}, None),
    ],
)
def test_a_prompt_that_was_probably_not_meant_gets_a_warning(project, server, keys, advice):
    project.write("rules.txt", "Be brief.")
    cases = [{"vars": {"question": text}} for text in ("Why?", "How?")]
    path = project.suite(model="ollama:fake", cases=cases, **keys)
    warnings = project.assay("run", path, "--json").json["notes"]
    assert [advice in warning for warning in warnings] == ([True] if advice else [])
