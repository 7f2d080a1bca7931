"""The type of the `assay` fixture, for annotating tests."""

from assay.integrations.pytest.fixture import Assay

__all__ = ["Assay"]
