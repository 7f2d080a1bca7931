"""From suites to stored samples: plan, call, grade."""
