-- What is needed to start a member again, and the worktrees that we made.

-- How each member was last launched.
CREATE TABLE launches (
    member       INTEGER PRIMARY KEY REFERENCES members,
    host         TEXT NOT NULL,
    folder       TEXT NOT NULL,
    role         TEXT,
    -- The host's own arguments, as JSON.
    arguments    TEXT NOT NULL,
    -- The host's id for the conversation that it is to resume.
    conversation TEXT,
    at           INTEGER NOT NULL,
    -- The host's process and its pane, as JSON, once they are known.
    process      TEXT,
    terminal     TEXT,
    -- We opened its window, and so may close it.
    own_window   INTEGER NOT NULL,
    -- The launch made the member, so its join is not a return.
    is_first     INTEGER NOT NULL,
    joined       INTEGER NOT NULL DEFAULT 0,
    -- The person has been told that it has not joined.
    reported     INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The branch that a worktree's own was made from, and that its work lands in.
CREATE TABLE base_branches (
    repository TEXT NOT NULL,
    branch     TEXT NOT NULL,
    base       TEXT NOT NULL,
    PRIMARY KEY (repository, branch)
) STRICT, WITHOUT ROWID;

-- Since its landing, it has been decided whether to offer to remove the review's worktree.
ALTER TABLE reviews ADD COLUMN removal_considered INTEGER NOT NULL DEFAULT 0;
CREATE INDEX reviews_just_landed ON reviews (id) WHERE landed_at IS NOT NULL AND NOT removal_considered;

-- Claims that ended while their holder was offline, kept for its return.
CREATE TABLE lapsed_claims (
    member     INTEGER NOT NULL REFERENCES members,
    repository TEXT NOT NULL,
    path       TEXT NOT NULL,
    work_tree  TEXT NOT NULL,
    branch     TEXT,
    issue      TEXT,
    plan       INTEGER REFERENCES plans,
    PRIMARY KEY (member, repository, path)
) STRICT, WITHOUT ROWID;

-- The last launch of each member that came as far as joining. One that failed changes nothing here.
CREATE TABLE joined_launches (
    member    INTEGER PRIMARY KEY REFERENCES members,
    host      TEXT NOT NULL,
    folder    TEXT NOT NULL,
    arguments TEXT NOT NULL
) STRICT;

-- A work tree of the member's that the person had removed, once its work had landed.
ALTER TABLE members ADD COLUMN removed_work_tree TEXT;
