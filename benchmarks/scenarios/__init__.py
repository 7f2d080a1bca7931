"""A use of every command, in areas. Within an area, those that spoil the project come last."""

from benchmarks.scenarios import agents, choosing, knowledge, repositories, suites, watching

AREAS = [area.SCENARIOS for area in (suites, choosing, watching, agents, knowledge, repositories)]
