-- The issue on GitHub that a task was made from, in JSON.
ALTER TABLE tasks ADD COLUMN issue TEXT;
