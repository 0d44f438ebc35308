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

-- What a plan will touch, as a JSON list, and the work tree that those paths were given in.
ALTER TABLE plans ADD COLUMN paths TEXT NOT NULL DEFAULT '[]';
ALTER TABLE plans ADD COLUMN repository TEXT NOT NULL DEFAULT '';
ALTER TABLE plans ADD COLUMN work_tree TEXT NOT NULL DEFAULT '';
ALTER TABLE plans ADD COLUMN branch TEXT;
ALTER TABLE earlier_revisions ADD COLUMN paths TEXT NOT NULL DEFAULT '[]';
-- How the revision stood when the next replaced it. NULL if that was not recorded.
ALTER TABLE earlier_revisions ADD COLUMN state TEXT;
-- The plan whose approval made the claim, and with which it ends.
ALTER TABLE claims ADD COLUMN plan INTEGER REFERENCES plans;
