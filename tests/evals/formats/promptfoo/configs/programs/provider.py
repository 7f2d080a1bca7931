def call_api(prompt, options=None, context=None):
    if (say := context["vars"]["say"]) == "error":
        return {"error": "It broke."}
    return {"output": say + options["config"]["end"], "cost": 0.5, "metadata": {"sources": [1, 2]}}


async def as_data(prompt, options, context):
    return {"output": {"text": prompt}, "cost": 0.1}
