"""The tapes of suites."""
