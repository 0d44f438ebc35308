CREATE TABLE memory (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    kind          TEXT NOT NULL,
    state         TEXT NOT NULL DEFAULT 'open',
    version       INTEGER NOT NULL DEFAULT 1,
    author        INTEGER NOT NULL REFERENCES members,
    -- NULL outside git.
    branch        TEXT,
    -- Where its paths and conditions are looked up.
    work_tree     TEXT NOT NULL,
    repository    TEXT NOT NULL,
    key           TEXT,
    -- Of the content that the key was first used with.
    fingerprint   TEXT,
    -- What the last look at its condition found, and when.
    truth         TEXT,
    checked_at    INTEGER,
    unmerged_tip  TEXT,
    -- Set from a decision's confirmation until its destination has it.
    confirmed_as  TEXT,
    created_at    INTEGER NOT NULL,
    updated_at    INTEGER NOT NULL,
    closed_reason TEXT,
    content       TEXT NOT NULL
) STRICT;
CREATE INDEX memory_live ON memory (kind) WHERE state != 'closed';
CREATE INDEX memory_by_branch ON memory (branch, updated_at);
CREATE INDEX memory_by_key ON memory (author, key) WHERE key IS NOT NULL;

CREATE TABLE verifications (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    member    INTEGER NOT NULL REFERENCES members,
    at        INTEGER NOT NULL,
    exit_code INTEGER,
    command   TEXT NOT NULL
) STRICT;

CREATE TABLE handoffs (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    member   INTEGER NOT NULL REFERENCES members,
    -- The member's joined_at, which a restarted session changes.
    session  INTEGER NOT NULL,
    deadline INTEGER NOT NULL,
    ended    INTEGER NOT NULL DEFAULT 0,
    -- It ended because the member said so.
    done     INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE proposals (
    request    INTEGER PRIMARY KEY REFERENCES requests,
    handoff    INTEGER NOT NULL REFERENCES handoffs,
    -- The item that it changes, or that approving it made.
    item       INTEGER,
    branch     TEXT,
    work_tree  TEXT NOT NULL,
    repository TEXT NOT NULL,
    change     TEXT NOT NULL
) STRICT;

-- Its last session ended without a handoff or an update.
ALTER TABLE members ADD COLUMN cut_short INTEGER NOT NULL DEFAULT 0;
