"""The agent's tools, and the workspace that they act on."""
