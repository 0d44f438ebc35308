-- The agents that autopilot starts, and the tasks that it may take.

-- One agent, started for one task.
CREATE TABLE runs (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    task    INTEGER NOT NULL REFERENCES tasks,
    host    TEXT NOT NULL,
    state   TEXT NOT NULL,
    -- Known once its launch is recorded.
    member  INTEGER UNIQUE REFERENCES members,
    -- Why it did not start. It is cleared when the person has the task tried again.
    failure TEXT
) STRICT;
CREATE INDEX runs_live ON runs (task) WHERE state != 'ended';
CREATE INDEX runs_failed ON runs (task) WHERE failure NOT NULL;

-- The person added or edited it, or whoever led at the time added it.
ALTER TABLE tasks ADD COLUMN is_endorsed INTEGER NOT NULL DEFAULT 0;
UPDATE tasks SET is_endorsed = 1 WHERE author = 1;
CREATE INDEX tasks_endorsed ON tasks (position) WHERE state = 'ready' AND owner IS NULL AND is_endorsed;
