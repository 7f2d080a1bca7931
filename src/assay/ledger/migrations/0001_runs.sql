CREATE TABLE runs (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    command TEXT NOT NULL,
    started REAL NOT NULL,
    finished REAL,
    exit_code INTEGER,
    paths TEXT NOT NULL,
    options TEXT NOT NULL,
    plan TEXT NOT NULL,
    suites TEXT NOT NULL,
    models TEXT NOT NULL,
    counts TEXT NOT NULL,
    warnings TEXT NOT NULL,
    assay_version TEXT NOT NULL
);

-- One row for each case, prompt and model of a run. `outcome` is null until it is settled.
CREATE TABLE cases (
    run INTEGER NOT NULL REFERENCES runs,
    position INTEGER NOT NULL,
    suite TEXT NOT NULL,
    id TEXT NOT NULL,
    prompt TEXT,
    model TEXT,
    tier TEXT NOT NULL,
    tags TEXT NOT NULL,
    request_digest TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    grading_digest TEXT NOT NULL,
    repeats INTEGER NOT NULL,
    needed INTEGER NOT NULL,
    source TEXT NOT NULL,
    origin_run INTEGER REFERENCES runs,
    origin_position INTEGER,
    outcome TEXT,
    cause TEXT,
    passed INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    errors INTEGER NOT NULL,
    model_errors INTEGER NOT NULL,
    skipped INTEGER NOT NULL,
    stopped_early INTEGER NOT NULL,
    breached INTEGER NOT NULL,
    extra_passed INTEGER NOT NULL,
    extra_trials INTEGER NOT NULL,
    score REAL,
    calls INTEGER NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    seconds REAL NOT NULL,
    PRIMARY KEY (run, position)
) WITHOUT ROWID;

CREATE INDEX cases_history ON cases (suite, id, model, run);

-- `outcome` is null while a stored answer waits for its judge.
CREATE TABLE samples (
    run INTEGER NOT NULL REFERENCES runs,
    position INTEGER NOT NULL,
    repeat INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    at REAL NOT NULL,
    outcome TEXT,
    cause TEXT,
    detail TEXT NOT NULL,
    score REAL,
    finish TEXT,
    usage TEXT NOT NULL,
    checks TEXT NOT NULL,
    tool_calls TEXT NOT NULL,
    earlier_turns TEXT NOT NULL,
    evidence TEXT NOT NULL,
    pruned INTEGER NOT NULL,
    output TEXT NOT NULL,
    reasoning TEXT NOT NULL,
    request TEXT NOT NULL,
    UNIQUE (run, position, repeat)
);
