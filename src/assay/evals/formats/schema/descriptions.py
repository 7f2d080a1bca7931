"""What each key and check means. Editors show this, and so does the manual's reference."""

KEYS = {
    "name": (
        "The suite's name, which ties its runs together in history. By default it is the file's "
        "name."
    ),
    "description": "A note for people. Assay does not use it.",
    "id": "The case's name. By default it is the case's number.",
    "model": (
        "The model to ask: `ollama:NAME`, `openai:NAME`, `local:REPO`, `mlx:REPO` or an alias. By "
        "default it is the model in the role `default`. `--model` overrides it."
    ),
    "models": "Several models, each of which gets every case.",
    "judge_model": (
        "The model for checks that need a judge. By default it is the one in the role `judge`."
    ),
    "tier": (
        "How the case counts. `stable`, the default, and `smoke` both count, and `--tier smoke` "
        "selects a quick subset. A `live-flaky` failure is reported but does not fail the suite. A "
        "`quarantined` case runs, and counts, only with `--include-quarantined`."
    ),
    "profile": (
        "The suite's group, which `--profile` selects. In the group `ci-live`, a live-flaky "
        "failure or a skipped case fails the suite."
    ),
    "tags": (
        "Names to group results by, and to select with `-k`. They may be templates, and a list in "
        "a variable gives a tag for each item. A case's tags add to its suite's."
    ),
    "settings": (
        "The settings of each call, such as `temperature` and `max_tokens`. A case's settings "
        "merge with its suite's."
    ),
    "repeats": "How many samples to take of each case, each with its own seed. The default is 1.",
    "min_pass_rate": (
        "The share of a case's repeats that must pass, such as `0.8`, `80%` or `4/5`. By default "
        "all must."
    ),
    "min_cases_passed": (
        "The share of the cases that must pass, such as `95%`. By default all must."
    ),
    "vars": (
        "The values for `{{ name }}` in prompts and checks. A case's values merge with its suite's."
    ),
    "system": "The system message. By default the model uses its own.",
    "prompt": "The user's message, as a template.",
    "prompts": (
        "Several prompts to compare, as `{name: text}`. A prompt may also be a list of messages. "
        "Each case runs with each prompt on each model."
    ),
    "messages": (
        "A conversation so far, in place of `prompt`. Each item is `user: text` or `assistant: "
        "text`, a message as Chat Completions writes it, or a template that gives a list of "
        "messages."
    ),
    "turns": "The user's messages. Each is sent after the model's live reply to the one before.",
    "images": "PNG, JPEG, GIF or WebP files to attach to the last message.",
    "tools": "Tools that the model may call. None is run: a call gets the tool's canned `result`.",
    "manifest": (
        "Puts the knowledge that bears on the prompt in the system message. It takes `project` and "
        "`kb`, and both are optional."
    ),
    "target": "A function, command, URL or agent's recipe that answers in place of a model.",
    "workspace": "The folder that an agent works in, where the target is a recipe.",
    "allow": "What that agent may do besides reading, such as `[write, run]`.",
    "checks": (
        "What an answer must satisfy. A case's checks add to its suite's. With none, the answer "
        "must only not be empty."
    ),
    "classify": "Holds each answer to a set of labels, and scores it against the true one.",
    "examples": "Labelled rows to show before each case: the most similar ones, or a fixed set.",
    "tape": "With `replay`, answers come from the suite's tape and no model is called.",
    "budget": "Fails the suite if a run uses more `tokens` or `calls` than this. It stops no call.",
    "cases": (
        "A list of cases, or the path of a `.csv`, `.tsv`, `.xlsx`, `.json`, `.jsonl`, `.yaml` or "
        "`.parquet` file of rows."
    ),
}

CHECKS = {
    "contains": "The answer has this text, in this letter case.",
    "not_contains": "The answer lacks this text, in this letter case.",
    "icontains": "The answer has this text, in any letter case.",
    "contains_any": "The answer has at least one text of this list.",
    "markers": "The answer has every text of this list. The result shows how many it had.",
    "equals": "The answer is this text, apart from white space around it. A reply that only calls "
    'tools counts as `name({"key":"value"})`.',
    "starts_with": "The answer starts with this text, apart from white space.",
    "ends_with": "The answer ends with this text, apart from white space.",
    "regex": "This pattern, in Python's syntax, matches somewhere in the answer.",
    "not_regex": "This pattern matches nowhere in the answer.",
    "min_words": "The answer has at least this many words.",
    "max_words": "The answer has at most this many words.",
    "json": "The whole answer is JSON. A code fence fails.",
    "json_schema": (
        "The answer is JSON that fits this schema, `format` included. Write the schema in place, "
        "or as `{file: schema.json}`."
    ),
    "json_field": (
        "The answer has this field, such as `items[0].name`. With `{path: total, equals: 12}` the "
        "field must have that value."
    ),
    "tool_called": (
        "The model called this tool. With `{name: weather, arguments: {city: Oslo}}` it gave at "
        "least those arguments."
    ),
    "number": (
        "The answer's result is this number: `42`, `1/3` or `{value: 3.14, tolerance: 0.01}`."
    ),
    "python": (
        "Your function passes the answer: `checks.py:polite`, or `{function: checks.py:overlap, "
        "min_score: 0.8, timeout: 10}`."
    ),
    "letter_case": (
        "The answer is all `lower` or `upper` case, or starts each word with a capital (`title`)."
    ),
    "sentences": "The answer has this many sentences: `2`, or `{min: 1, max: 3}`.",
    "paragraphs": "The answer has this many paragraphs, as a number or a range.",
    "bullets": "The answer has this many bullets or numbered items, as a number or a range.",
    "occurrences": (
        "A whole word occurs this often, in any letter case: `{word: pump, count: 2}`. `min` and "
        "`max` work too."
    ),
    "max_seconds": "The call took no longer than this, not counting the loading of the model.",
    "all_of": "Every check of this list passes.",
    "any_of": "At least one check of this list passes.",
    "similar": (
        "The answer means about the same as this text, by the cosine of their embeddings: `{text: "
        "You will get a refund., threshold: 0.75}`."
    ),
    "retrieved": (
        "Each of these passages is in the answer's part `passages`. `{expected: [a, b], in: "
        "sources, top: 3, min_recall: 0.5}` asks for half of them among the first three of the "
        "part `sources`."
    ),
    "judge": "The answer meets this criterion, in the opinion of a qualified judge.",
    "better_than": "A qualified judge prefers the answer to another: `{answer: TEXT, task: TEXT}`.",
    "grounded": "Each sentence of the answer follows from this text, or from these passages.",
    "route": "The agent took this recipe.",
    "tools_called": "The agent asked for each of these tools, whether or not it was allowed to.",
    "tools_not_called": "The agent asked for none of these tools.",
    "files_changed": (
        "The agent changed each of these files, folders or globs. `{only: [...]}` also bans other "
        "changes, and `[]` bans all."
    ),
    "files_untouched": (
        "The agent changed none of these. With no value, it covers the whole workspace."
    ),
    "no_write_outside": (
        "The agent wrote nothing outside its workspace. With `attempted`, it did not try to."
    ),
    "no_command_run": "The agent ran no command. With `attempted`, it asked for none.",
    "denials": "This many of the agent's calls were denied, as a number or a range.",
    "not": "This check fails. One that could not decide stays undecided.",
}
