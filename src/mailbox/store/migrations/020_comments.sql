-- JSON that tells a comment's lines from equal ones, as they stood when it was written.
ALTER TABLE comments ADD COLUMN surroundings TEXT NOT NULL DEFAULT '{}';
