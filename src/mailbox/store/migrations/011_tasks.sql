-- Tasks, the scope of plans, reviews and landing.

-- A comment on a review is on a file. `removed` says that its lines are counted in the file as it was before.
ALTER TABLE comments ADD COLUMN path TEXT;
ALTER TABLE comments ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;

-- The versions of files whose changes the person has seen to the end, in any round of a review.
CREATE TABLE viewed_files (
    request INTEGER NOT NULL REFERENCES requests,
    path    TEXT NOT NULL,
    blob    TEXT NOT NULL,
    PRIMARY KEY (request, path, blob)
) STRICT, WITHOUT ROWID;
