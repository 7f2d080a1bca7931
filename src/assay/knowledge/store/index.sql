-- Everything here is derived from the pages. Change `index.FORMAT` along with it.
CREATE TABLE stamps (edition TEXT NOT NULL, files BLOB NOT NULL);
CREATE TABLE cards (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    key TEXT NOT NULL,
    type TEXT NOT NULL,
    scope TEXT NOT NULL,
    status TEXT NOT NULL,
    review_by TEXT,
    has_triggers INTEGER NOT NULL,
    size INTEGER NOT NULL,
    embedded TEXT, -- The digest of the text that stands for its meaning, if any does.
    is_long INTEGER NOT NULL, -- That text is only its opening.
    path TEXT NOT NULL UNIQUE
);
CREATE INDEX cards_by_key ON cards (key);
CREATE INDEX cards_by_scope ON cards (scope, status);
CREATE TABLE pages (number INTEGER PRIMARY KEY, page BLOB NOT NULL);
CREATE TABLE problems (path TEXT PRIMARY KEY, message TEXT NOT NULL);
CREATE TABLE repeated (key TEXT PRIMARY KEY);
CREATE TABLE scopes (scope TEXT PRIMARY KEY, pages INTEGER NOT NULL);
-- What leads to a page: a trigger's first stem, a symbol, or an id that it supersedes or overrides.
CREATE TABLE hooks (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    written TEXT NOT NULL,
    number INTEGER NOT NULL,
    PRIMARY KEY (kind, key, written, number)
) WITHOUT ROWID;
CREATE INDEX hooks_by_page ON hooks (number);
CREATE VIRTUAL TABLE stems USING fts5(head, body, long_body, tokenize = "ascii tokenchars '+#'");
