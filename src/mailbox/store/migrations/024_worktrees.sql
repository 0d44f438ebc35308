-- `:clean` replaces the request to remove a worktree. Those that were asked stay in the history, as plain questions.
UPDATE requests SET state = 'withdrawn', closed_at = asked_at WHERE kind = 'worktree' AND state = 'open';
UPDATE requests SET kind = 'question', subject = NULL WHERE kind = 'worktree';
DELETE FROM jobs WHERE job ->> '$.remove_worktree' NOT NULL;

-- Where a member's host keeps its settings, and so which account it uses.
CREATE TABLE settings_folders (
    member INTEGER NOT NULL REFERENCES members,
    host   TEXT NOT NULL,
    -- The value of a variable such as `CODEX_HOME`. NULL if that was not set.
    folder TEXT,
    PRIMARY KEY (member, host)
) STRICT, WITHOUT ROWID;
