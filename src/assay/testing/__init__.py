"""A scripted model server, for testing Assay and what is built on it over real HTTP."""

from assay.testing.script import Call, Scripted
from assay.testing.server import FakeServer

__all__ = ["Call", "FakeServer", "Scripted"]
