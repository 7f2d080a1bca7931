def trends(project):
    return {(t["id"], t["model"]): t for t in project.assay("trend", "--json").json["cases"]}


def test_verdicts_tiers_and_remedies(project, server, skill):
    def script(call):
        name, is_odd = call.prompt.split()[0], call.seed % 2
        if name == "strict":
            return "**Total**: 3" if is_odd else "Total: 3"
        holds = name == "solid" or (name == "picky" and call.model == "other")
        return "ok" if holds or (name == "picky" and is_odd) else "wrong"

    server.script = script
    for name in ("picky", "hard"):
        skill(name, name + " {{ input }}")
    skill("solid", "solid {{ input }}", tier="live-flaky")
    skill("strict", "strict {{ input }}", format_markers='["Total:"]')
    project.assay("run", "skills", "--repeats", 12, "-m", "ollama:fake", "-m", "ollama:other")
    found = {name: t for (name, model), t in trends(project).items() if model == "ollama:fake"}
    assert {name: t["verdict"] for name, t in found.items()} == {
        "solid": "stable",
        "picky": "flaky",
        "strict": "flaky",
        "hard": "broken",
    }
    assert "fits is stable" in found["solid"]["tier_conflict"]
    assert "fits is live-flaky" in found["picky"]["tier_conflict"]
    assert "model: ollama:other" in found["picky"]["remedy"]
    assert "Over-strict" in found["strict"]["remedy"]
    assert "floor" in found["hard"]["remedy"]
    assert project.assay("trend", "skills").out.splitlines()[1].startswith("broken")


def test_only_fresh_live_samples_are_evidence(project, server, skill):
    skill()
    for _ in range(3):
        project.assay("run", "skills", "--repeats", 5)
    project.assay("run", "skills", "--repeats", 20, "--stop-early")
    project.assay("regrade")
    server.stop()
    project.assay("run", "skills")
    [trend] = trends(project).values()
    assert (trend["verdict"], trend["trials"], trend["outages"]) == ("too few samples", 5, 1)


def test_history_starts_again_at_a_change(project, server, skill, watch):
    skill()
    watch(2)
    assert trends(project)["greet", "ollama:fake"]["trials"] == 21
    skill(body="Hail {{ input }}")
    watch()
    assert trends(project)["greet", "ollama:fake"]["trials"] == 1


def test_a_later_failure_with_the_same_seeds_is_not_hidden(project, server, skill):
    skill()
    project.assay("run", "skills", "--repeats", 30)
    server.script = "wrong"
    project.assay("run", "skills", "--repeats", 15)
    assert trends(project)["greet", "ollama:fake"]["verdict"] == "broken"


def test_a_regressed_case_is_never_stable(project, server, skill, watch):
    skill()
    watch(1, "--repeats", 120)
    server.script = "wrong"
    watch()
    assert trends(project)["greet", "ollama:fake"]["passed"] == 0
