-- The task that an entry is about, and whether it is only a routine step of it. The console folds a task's steps.
ALTER TABLE messages ADD COLUMN task INTEGER;
ALTER TABLE messages ADD COLUMN is_step INTEGER NOT NULL DEFAULT 0;
CREATE INDEX messages_steps ON messages (task) WHERE is_step;
