ALTER TABLE members ADD COLUMN work_tree TEXT;
-- The folded name from before a rename, which the member's own scripts may still use.
ALTER TABLE members ADD COLUMN former TEXT;
-- Waits for mail that timed out: how many in a row, and how long in all.
ALTER TABLE members ADD COLUMN timeouts INTEGER NOT NULL DEFAULT 0;
ALTER TABLE members ADD COLUMN waited_millis INTEGER NOT NULL DEFAULT 0;
-- The message that asks for instructions, into which repeats fold.
ALTER TABLE members ADD COLUMN check_in INTEGER;
-- The newest timeline entry that shows the member at work.
ALTER TABLE members ADD COLUMN worked INTEGER;

CREATE TABLE group_members (
    folded TEXT NOT NULL,
    member INTEGER NOT NULL REFERENCES members,
    name   TEXT NOT NULL,
    PRIMARY KEY (folded, member)
) STRICT, WITHOUT ROWID;

CREATE TABLE claims (
    -- The git common folder, so that worktrees share claims and other repositories do not.
    repository TEXT NOT NULL,
    path       TEXT NOT NULL,
    member     INTEGER NOT NULL REFERENCES members,
    work_tree  TEXT NOT NULL,
    branch     TEXT,
    issue      TEXT,
    since      INTEGER NOT NULL,
    PRIMARY KEY (repository, path)
) STRICT, WITHOUT ROWID;

-- Two agents writing to each other. `turns` counts changes of speaker since the last progress.
CREATE TABLE conversations (
    low     INTEGER NOT NULL,
    high    INTEGER NOT NULL,
    speaker INTEGER NOT NULL,
    turns   INTEGER NOT NULL,
    message INTEGER NOT NULL,
    paused  INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (low, high)
) STRICT, WITHOUT ROWID;
CREATE INDEX deliveries_held ON deliveries (member) WHERE state = 'held';
