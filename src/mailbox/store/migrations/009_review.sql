-- What the review surface keeps, and what keeps a session bound.

-- The member that a session was when it left or was removed under the gate or a stop. NULL once it is free.
ALTER TABLE sessions ADD COLUMN held_as INTEGER REFERENCES members;

UPDATE sessions SET traits = json_set(traits, '$.hasNoHooks', json(iif(host = 'cursor', 'true', 'false')))
WHERE traits IS NOT NULL;

-- A revision is compared only with one that the person answered.
ALTER TABLE earlier_revisions ADD COLUMN answered_by INTEGER REFERENCES members;

-- The person's comments on lines of a request. Lines count from 0, and `end_line` is one past the last.
CREATE TABLE comments (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    request    INTEGER NOT NULL REFERENCES requests,
    revision   INTEGER NOT NULL,
    start_line INTEGER NOT NULL,
    end_line   INTEGER NOT NULL,
    quote      TEXT NOT NULL,
    text       TEXT NOT NULL,
    -- The revision whose answer carried it, or NULL while it is unsent.
    sent_with  INTEGER
) STRICT;
CREATE INDEX comments_request ON comments (request);

-- The session whose shell started this one.
ALTER TABLE sessions ADD COLUMN parent INTEGER REFERENCES sessions ON DELETE SET NULL;
-- How many subagents are running, for a host whose hooks do not mark them.
ALTER TABLE sessions ADD COLUMN subagents INTEGER NOT NULL DEFAULT 0;

-- Where each work tree and repository was last seen. The identity is the file system's, and survives a move.
CREATE TABLE folders (
    identity TEXT PRIMARY KEY,
    path     TEXT NOT NULL
) STRICT;
