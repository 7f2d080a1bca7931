-- Each call, verdict and tool use that is not itself a sample: what `assay show` prints as a trace.
-- `position` and `repeat` name the sample that it was for, if any.
CREATE TABLE events (
    number INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    position INTEGER,
    repeat INTEGER,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    data TEXT NOT NULL
);

CREATE INDEX events_of_sample ON events (run, position, repeat);

-- The present state of things that outlast a run, such as what a probe has learned of a server.
CREATE TABLE facts (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    at REAL NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, key)
);
