-- Where a task was imported from, and what it has used.

-- What an import knows it by, whatever it is called later.
ALTER TABLE tasks ADD COLUMN source TEXT;
CREATE UNIQUE INDEX tasks_by_source ON tasks (source) WHERE source IS NOT NULL;

-- A stretch of one conversation that went into one task, as the conversation's totals at both ends, in JSON.
CREATE TABLE task_usage (
    id           INTEGER PRIMARY KEY,
    task         INTEGER NOT NULL REFERENCES tasks,
    member       INTEGER NOT NULL REFERENCES members,
    conversation TEXT NOT NULL,
    start        TEXT NOT NULL,
    end          TEXT NOT NULL
) STRICT;
CREATE INDEX task_usage_by_task ON task_usage (task);
CREATE INDEX task_usage_by_conversation ON task_usage (member, conversation);
