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
