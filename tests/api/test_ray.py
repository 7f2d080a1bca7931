"""A real cluster of two nodes on loopback, each with a server of its own."""

import json

import pytest

from assay.testing import FakeServer, Scripted

cluster_utils = pytest.importorskip("ray.cluster_utils")
pytestmark = pytest.mark.filterwarnings("ignore")  # Ray's own test cluster leaves files open.


def test_a_run_survives_a_killed_node_and_refuses_other_weights(project, monkeypatch, wait_until):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Makes Ray use loopback alone.
    project.suite(model="ollama:fake", cases=[{"prompt": f"p{n}"} for n in range(40)])
    cluster = cluster_utils.Cluster()
    with FakeServer(Scripted("head", delay=0.1)) as near, FakeServer() as far:
        try:
            nodes = []
            for server in (near, far):
                monkeypatch.setenv("OLLAMA_HOST", server.url)
                head = {} if nodes else {"include_dashboard": False}
                nodes.append(
                    cluster.add_node(
                        node_ip_address="127.0.0.1", object_store_memory=80 * 2**20, **head
                    )
                )
            arguments = ("run", "suite.yaml", "--ray", cluster.address, "--json")

            far.digests["fake"] = "other weights"
            with project.spawn(*arguments) as refused:
                assert "digests for ollama:fake differ" in refused.communicate()[1]
            assert (refused.returncode, near.calls, far.calls) == (2, [], [])

            far.digests["fake"] = near.digests["fake"]
            far.script = [*["worker"] * 3, Scripted("lost", delay=60)]
            with project.spawn(*arguments) as process:
                wait_until(lambda: len(far.calls) == 4, seconds=120)
                cluster.remove_node(nodes[1], allow_graceful=False)
                out, err = process.communicate()
        finally:
            cluster.shutdown()
    assert process.returncode == 0, err
    assert [case["passed"] for case in json.loads(out)["cases"]] == [1] * 40
    assert (
        sorted(sample["output"] for sample in project.samples()) == ["head"] * 37 + ["worker"] * 3
    )
    assert "Going on without the Ray node" in err
