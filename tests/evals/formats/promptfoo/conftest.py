import pytest
import yaml

CONFIG = {"prompts": ["{{say}}"], "providers": ["openai:fake"], "tests": [{"vars": {"say": "Hi"}}]}


@pytest.fixture
def evaluate(project, server):
    """Runs a config on a model that says its prompt back."""
    server.script = lambda call: call.prompt

    def run(*flags, asserts=(), **keys):
        config = CONFIG | ({"defaultTest": {"assert": list(asserts)}} if asserts else {}) | keys
        project.write("promptfooconfig.yaml", yaml.safe_dump(config, sort_keys=False))
        return project.assay("run", "promptfooconfig.yaml", "--json", *flags)

    return run
