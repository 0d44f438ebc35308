-- Landing through a pull request.

-- An attempt's branch on the remote, and its pull request once that is open.
CREATE TABLE pull_requests (
    attempt    INTEGER PRIMARY KEY REFERENCES attempts,
    remote     TEXT NOT NULL,
    -- As gh takes it: HOST/OWNER/NAME.
    repository TEXT NOT NULL,
    base       TEXT NOT NULL,
    branch     TEXT NOT NULL,
    number     INTEGER,
    url        TEXT,
    -- The last round whose commit has reached it.
    round      INTEGER REFERENCES rounds,
    -- The newest commit of the branch whose changes the author's files have, and its tip as last fetched.
    known      TEXT,
    head       TEXT,
    -- What GitHub last said, as JSON.
    status     TEXT NOT NULL DEFAULT '{}',
    -- The failures, comments and closings that have been passed on, as JSON.
    reported   TEXT NOT NULL DEFAULT '[]',
    -- Its activity when its comments were last read.
    read_at    TEXT,
    looked_at  INTEGER NOT NULL,
    changed_at INTEGER NOT NULL,
    -- What to do about the last look, if that failed.
    trouble    TEXT
) STRICT;

-- Such as origin/main, if the base could be reached by a pull request when the round was handed in.
ALTER TABLE rounds ADD COLUMN upstream TEXT;
-- The pull request's `known` at that time.
ALTER TABLE rounds ADD COLUMN builds_on TEXT;
-- The round's commit on the pull request's branch. It is recorded before it is pushed.
ALTER TABLE rounds ADD COLUMN pushed TEXT;
-- Who had it queued.
ALTER TABLE landings ADD COLUMN asked_by INTEGER REFERENCES members;
-- The GitHub user who wrote it. NULL for the person's own.
ALTER TABLE comments ADD COLUMN colleague TEXT;
