-- Saved questions become documents.

CREATE TABLE documents (
    -- Each write takes a new number, so the latest document has the highest.
    number INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    owner TEXT NOT NULL,
    scope TEXT NOT NULL,
    version TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (kind, id)
) STRICT;
CREATE INDEX documents_by_scope ON documents (kind, scope, owner);

INSERT INTO documents (number, kind, id, owner, scope, version, body)
SELECT number, 'saved_question', id, owner, dataset, 'migrated',
    json_object('format', 1, 'question', question, 'sql', sql)
FROM saved_questions;

DROP TABLE saved_questions;
