"""Knowledge with proof: Markdown pages, and what an agent is told of them before it starts."""
