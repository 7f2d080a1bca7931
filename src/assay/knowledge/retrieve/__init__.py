"""From a task to the pages that bear on it."""
