from pathlib import Path

import pytest

from assay.core.config import load_config
from assay.core.observer import Observer
from assay.judge.grounding.entailment import DEFAULT_MODEL
from assay.models.entailment.deberta import Deberta
from assay.models.folders import obtain
from assay.models.references import resolve


def test_a_folder_of_another_model_is_named(project, monkeypatch):
    monkeypatch.setenv("ASSAY_CACHE", str(project.path / "cache"))
    project.write("bert/config.json", {"model_type": "bert"})
    project.write("bert/model.safetensors", b"\0")
    ran = project.assay("models", "qualify", "nli:bert", "--role", "grounding", "--json")
    assert (ran.code, ran.json["cause"]) == (3, "unsupported")
    assert "not a DeBERTa-v3" in ran.json["detail"]
    project.run(model="nli:bert", prompt="Hello")
    assert "cannot chat" in project.assay("show").out


@pytest.mark.live
def test_the_network_gives_what_transformers_gives():
    record = obtain(resolve(DEFAULT_MODEL, load_config()), yes=True, observer=Observer())
    network = Deberta(Path(record.path))
    # Long enough for the logarithmic distances. The figures are from Transformers 5, in float32.
    tokens = network.tokens(
        "The pump weighs 3 kg. " + "It rained all day. " * 40, "The pump is heavy."
    )
    assert [*network.classify(tokens).values()] == pytest.approx(
        [0.5768, 0.4208, 0.0024], abs=0.001
    )
