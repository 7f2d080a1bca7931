"""Running a config's own code: Python, JavaScript and command lines."""
