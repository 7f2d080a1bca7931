import assay


def test_cycles_find_a_regression_across_calls(project, server, capfd):
    suite = project.suite(model="ollama:fake", checks=[{"equals": "ok"}], repeats=12)
    assert assay.watch_cycle(suite).exit_code == assay.ExitCode.PASSED
    assert [case.verdict for case in assay.trend(suite)] == ["stable"]
    server.script = "wrong"
    cycle = assay.watch_cycle("suite.yaml")
    assert (cycle.exit_code, len(cycle.regressions)) == (assay.ExitCode.FAILED, 1)
    assert cycle.report.is_file()
    assert [watched.id for watched in assay.accept_baselines()] == ["a"]
    assert assay.baselines() == []
    assert capfd.readouterr() == ("", "")


def test_each_cycle_is_handed_over(project, server):
    seen = []
    last = assay.watch_suites(project.suite(), every=0, cycles=2, on_cycle=seen.append)
    assert (len(seen), seen[-1]) == (2, last)


def test_a_stable_skill_is_precooked_until_it_is_pruned(project, server, skill):
    server.script = "[ok] Hello."
    path = skill()
    assert assay.precook().exit_code == assay.ExitCode.NOTHING_RAN
    assay.run(path, repeats=12)
    assert assay.precook().skills[0].stored == 1
    assert assay.ask("greet", "Ada").precooked
    assert assay.prune(0).samples == 12
    assert not assay.ask("greet", "Ada").precooked
