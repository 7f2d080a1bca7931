-- What tells a case with no id of its own from the others, wherever its row has moved to.
ALTER TABLE cases ADD COLUMN content TEXT NOT NULL DEFAULT 'null';

-- Whether it was asked at temperature 0, or with `top_k: 1`.
ALTER TABLE cases ADD COLUMN greedy INTEGER NOT NULL DEFAULT 0;

-- Older rows do not say whether their id was given, so any that looks like a row's number is one.
UPDATE cases
SET content = json_array(
    '',
    iif(model IS NULL, '', substr(request_digest, 1, 16)),
    substr(request_digest, 1, 16),
    substr(grading_digest, 1, 16)
)
WHERE id GLOB '[1-9]*' AND id NOT GLOB '*[^0-9.]*';

UPDATE cases SET greedy = 1
WHERE 0 = (
    SELECT coalesce(
        json_extract(request, '$.temperature'), json_extract(request, '$.options.temperature')
    )
    FROM samples
    WHERE run = coalesce(cases.origin_run, cases.run)
        AND position = coalesce(cases.origin_position, cases.position)
        AND json_valid(request)
);

-- A sample whose check crashed counts as not passing.
UPDATE cases
SET (model_errors, extra_trials) = (
    SELECT
        cases.model_errors + count(*) FILTER (WHERE repeat <= cases.repeats),
        cases.extra_trials + count(*) FILTER (WHERE repeat > cases.repeats)
    FROM samples
    WHERE run = coalesce(cases.origin_run, cases.run)
        AND position = coalesce(cases.origin_position, cases.position)
        AND cause = 'check_error'
)
WHERE errors > model_errors OR run IN (SELECT number FROM runs WHERE command = 'watch');

-- A case's variables, as one JSON object. A case that has none has no row.
CREATE TABLE variables (
    run INTEGER NOT NULL REFERENCES runs,
    position INTEGER NOT NULL,
    data TEXT NOT NULL,
    UNIQUE (run, position)
);

-- The server's name for the model that answered, where it is not the one asked for.
ALTER TABLE samples ADD COLUMN answered_by TEXT NOT NULL DEFAULT '';

-- Each message of a conversation or a tool loop, with the thinking that led to it.
ALTER TABLE samples ADD COLUMN transcript TEXT NOT NULL DEFAULT '[]';

-- For `classify`: a case's true label with its samples' answers, and how sure the model was of each.
ALTER TABLE cases ADD COLUMN predictions TEXT NOT NULL DEFAULT 'null';
ALTER TABLE samples ADD COLUMN confidence REAL;
