import pytest


@pytest.fixture
def skill(project):
    """Writes skills/NAME.md."""

    def write(name="greet", body="Greet {{ input }}.", **keys):
        keys = {"model": "ollama:fake", "test_input": "Ada", "format_markers": "[ok]"} | keys
        header = "".join(f"{key}: {value}\n" for key, value in keys.items() if value is not None)
        return project.write(f"skills/{name}.md", f"---\nname: {name}\n{header}---\n{body}\n")

    return write


@pytest.fixture
def watch(project):
    def run(cycles=1, *flags):
        return project.assay(
            "watch", "skills", "--every", "0s", "--cycles", cycles, "--out", "out", *flags
        )

    return run
