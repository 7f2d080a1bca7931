"""The jobs for real models: a matrix in which order matters, and a plain one-model suite."""

from pathlib import Path

from benchmarks.jobs import Job

MODELS = ("smollm2-135m", "smollm2-360m")
# The same weights at the same quantization, on Assay's own engine.
EMBEDDED = {
    "smollm2-135m": "local:HuggingFaceTB/SmolLM2-135M-Instruct",
    "smollm2-360m": "local:HuggingFaceTB/SmolLM2-360M-Instruct",
}
OUTPUT_TOKENS = 24

# Each prefix is about 600 tokens, and the two differ from their first word.
PREFIXES = {
    name: (Path(__file__).with_name("prefixes") / f"{name}.txt").read_text()
    for name in ("workshop", "ferry")
}

CUSTOMER_QUESTIONS = (
    "What are your hours in winter?",
    "Do I need to book ahead?",
    "Can I pay with cash?",
    "Is there a discount for students?",
    "May I bring my dog?",
    "What happens if I cancel late?",
    "Where do I ask about a bag that I left behind?",
    "How do I make a complaint?",
)

TOPICS = (
    "Tides", "Bread", "Glaciers", "Violins", "Bees", "Magnets", "Lighthouses", "Chess",
    "Volcanoes", "Paper", "Rainbows", "Owls", "Canals", "Salt", "Comets", "Wool",
    "Deserts", "Clocks", "Mushrooms", "Bridges", "Tea", "Whales", "Maps", "Copper",
    "Thunder", "Olives", "Kites", "Coral", "Windmills", "Ink", "Ferns", "Telescopes",
)  # fmt: skip

MATRIX = Job(
    questions=CUSTOMER_QUESTIONS,
    models=MODELS,
    prefixes=PREFIXES,
    dialect="ollama",
    max_tokens=OUTPUT_TOKENS,
)

PLAIN = Job(
    questions=[f"{topic}: explain the subject to a child." for topic in TOPICS],
    models=MODELS[-1:],
    dialect="ollama",
    max_tokens=OUTPUT_TOKENS,
)
