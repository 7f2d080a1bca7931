"""Decisions, bans and constraints: proposed from sources or by agents, and accepted by people."""
