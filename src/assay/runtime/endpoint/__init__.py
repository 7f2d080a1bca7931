"""The recording endpoint: programs speak to it as to a model server."""
