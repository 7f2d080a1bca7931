"""Do `job.json`, of one model and one prompt, with pydantic-evals and write `report.json`."""

import json
from pathlib import Path

from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.settings import ModelSettings
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Contains
from pydantic_evals.reporting import EvaluationReportAdapter


def main() -> None:
    job = json.loads(Path("job.json").read_text())
    (model,) = job["models"]
    (prefix,) = job["prefixes"].values()

    settings = None
    if job["max_tokens"]:
        # The `max_tokens` setting is sent as `max_completion_tokens`, which Ollama ignores.
        settings = ModelSettings(temperature=0, extra_body={"max_tokens": job["max_tokens"]})
    provider = OpenAIProvider(base_url=f"{job['url']}/v1", api_key="unused")
    agent = Agent(OpenAIChatModel(model, provider=provider), model_settings=settings)

    async def answer(question: str) -> str:
        return (await agent.run(prefix + question)).output

    with Path(job["cases"]).open() as file:
        cases = [Case(name=row["id"], inputs=row["question"]) for row in map(json.loads, file)]
    dataset = Dataset(name="benchmark", cases=cases, evaluators=[Contains(job["needle"])])
    report = dataset.evaluate_sync(answer, max_concurrency=job["concurrency"], progress=False)
    Path("report.json").write_bytes(EvaluationReportAdapter.dump_json(report))


if __name__ == "__main__":
    main()
