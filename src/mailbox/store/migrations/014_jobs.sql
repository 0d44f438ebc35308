-- Slow work that an open console runs.

CREATE TABLE jobs (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    -- What to do, as JSON. Asking for the same thing again replaces a job that has ended.
    job    TEXT NOT NULL UNIQUE,
    state  TEXT NOT NULL,
    since  INTEGER NOT NULL,
    -- More than one means that a console died while it ran.
    starts INTEGER NOT NULL DEFAULT 0,
    -- What came of it, or why it failed and what to do.
    news   TEXT NOT NULL DEFAULT ''
) STRICT;

-- Decisions that were confirmed, and not yet written out.
INSERT INTO jobs (job, state, since)
SELECT json_object('publish', format('mem-%03d', id)), 'queued', updated_at FROM memory WHERE confirmed_as NOT NULL;
DROP INDEX memory_confirmed;
