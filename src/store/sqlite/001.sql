-- Times are microseconds since 1970. Bodies are JSON.

CREATE TABLE identity (id TEXT NOT NULL) STRICT;
INSERT INTO identity VALUES (lower(hex(randomblob(4))));

CREATE TABLE conversations (
    number INTEGER PRIMARY KEY,
    -- NULL while the conversation is being removed.
    owner TEXT,
    id TEXT NOT NULL,
    dataset TEXT NOT NULL,
    title TEXT NOT NULL DEFAULT '',
    -- In lower case and without accents, for search.
    title_words TEXT NOT NULL DEFAULT '',
    updated_at INTEGER NOT NULL,
    UNIQUE (owner, id)
) STRICT;
CREATE INDEX conversations_by_recency ON conversations (owner, updated_at) WHERE title <> '';
CREATE INDEX conversations_by_age ON conversations (updated_at);

-- The words of a conversation's questions, folded as the title's are, each once.
CREATE TABLE question_words (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    word TEXT NOT NULL,
    PRIMARY KEY (conversation, word)
) STRICT, WITHOUT ROWID;

CREATE TABLE turns (
    number INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    id TEXT NOT NULL UNIQUE,
    -- The process that runs the turn; NULL once it has ended or its lease has lapsed.
    lease_holder TEXT,
    lease_expires_at INTEGER,
    stop_requested INTEGER NOT NULL DEFAULT 0,
    feedback TEXT,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX turns_by_conversation ON turns (conversation);
CREATE UNIQUE INDEX one_lease_per_conversation ON turns (conversation) WHERE lease_holder IS NOT NULL;

CREATE TABLE steps (
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    position INTEGER NOT NULL,
    body TEXT NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (turn, position)
) STRICT;

-- Each request to the model repeats most of the one before, so only the rest is kept.
CREATE TABLE requests (
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    position INTEGER NOT NULL,
    repeated_bytes INTEGER NOT NULL,
    rest TEXT NOT NULL,
    PRIMARY KEY (turn, position)
) STRICT;

CREATE TABLE saved_questions (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    owner TEXT NOT NULL,
    dataset TEXT NOT NULL,
    question TEXT NOT NULL,
    sql TEXT NOT NULL
) STRICT;
CREATE INDEX saved_questions_by_owner ON saved_questions (dataset, owner);

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    total INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX counters_by_expiry ON counters (expires_at);
