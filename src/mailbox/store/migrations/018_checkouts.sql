-- Only `checkouts` has the path of a work tree or a repository. Every other table refers to it.

-- Rows refer to it while it is made anew.
PRAGMA defer_foreign_keys = ON;
CREATE TEMP TABLE old_checkouts AS SELECT * FROM checkouts;
DROP TABLE checkouts;

-- Two rows may have the same paths, after a folder was moved to where another once was.
CREATE TABLE checkouts (
    id         INTEGER PRIMARY KEY,
    -- The git common folder, which worktrees share. Empty outside git.
    repository TEXT NOT NULL,
    -- Empty for what has no place.
    work_tree  TEXT NOT NULL,
    -- The file system's, which survive a move.
    identity            TEXT,
    repository_identity TEXT,
    -- telepathy made it, and so may move it to a fresh branch.
    is_ours    INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX checkouts_by_path ON checkouts (work_tree, repository);
CREATE INDEX checkouts_by_identity ON checkouts (identity, work_tree);
CREATE INDEX checkouts_by_repository_identity ON checkouts (repository_identity, repository);

INSERT INTO checkouts (id, repository, work_tree, is_ours) SELECT id, repository, work_tree, is_ours FROM old_checkouts;
DROP TABLE old_checkouts;

INSERT INTO checkouts (repository, work_tree)
SELECT repository, work_tree FROM claims UNION SELECT repository, work_tree FROM lapsed_claims
UNION SELECT repository, work_tree FROM plans UNION SELECT repository, work_tree FROM memory
UNION SELECT repository, work_tree FROM proposals
EXCEPT SELECT repository, work_tree FROM checkouts;
INSERT INTO checkouts (repository, work_tree)
SELECT DISTINCT repository, '' FROM base_branches WHERE repository NOT IN (SELECT repository FROM checkouts);

-- These had no repository on record. A main checkout's is plain from its path.
INSERT INTO checkouts (repository, work_tree)
SELECT coalesce((SELECT path FROM folders WHERE path = work_tree || '/.git'), ''), work_tree FROM (
    SELECT work_tree FROM members WHERE work_tree NOT NULL UNION SELECT work_tree FROM sessions
    EXCEPT SELECT work_tree FROM checkouts
);
INSERT INTO checkouts (repository, work_tree)
SELECT '', folder FROM (SELECT folder FROM launches UNION SELECT folder FROM joined_launches)
WHERE NOT EXISTS (SELECT 1 FROM checkouts WHERE work_tree != '' AND instr(folder || '/', work_tree || '/') = 1);

UPDATE checkouts SET
    identity = (SELECT identity FROM folders WHERE path = work_tree ORDER BY rowid DESC),
    repository_identity = (SELECT identity FROM folders WHERE path = repository ORDER BY rowid DESC);
DROP TABLE folders;

ALTER TABLE claims RENAME TO old_claims;
CREATE TABLE claims (
    -- It counts in every checkout of that one's repository.
    checkout INTEGER NOT NULL REFERENCES checkouts,
    path     TEXT NOT NULL,
    member   INTEGER NOT NULL REFERENCES members,
    branch   TEXT,
    issue    TEXT,
    since    INTEGER NOT NULL,
    -- The plan whose approval made the claim, and with which it ends.
    plan     INTEGER REFERENCES plans,
    PRIMARY KEY (checkout, path)
) STRICT, WITHOUT ROWID;
INSERT INTO claims SELECT id, path, member, branch, issue, since, plan FROM old_claims JOIN checkouts USING (repository, work_tree);
DROP TABLE old_claims;

ALTER TABLE lapsed_claims RENAME TO old_claims;
-- Claims that ended while their holder was offline, kept for its return.
CREATE TABLE expired_claims (
    member   INTEGER NOT NULL REFERENCES members,
    checkout INTEGER NOT NULL REFERENCES checkouts,
    path     TEXT NOT NULL,
    branch   TEXT,
    issue    TEXT,
    plan     INTEGER REFERENCES plans,
    PRIMARY KEY (member, checkout, path)
) STRICT, WITHOUT ROWID;
INSERT INTO expired_claims SELECT member, id, path, branch, issue, plan FROM old_claims JOIN checkouts USING (repository, work_tree);
DROP TABLE old_claims;

ALTER TABLE base_branches RENAME TO old_base_branches;
-- The branch that a worktree's own was made from, and that its work lands in.
CREATE TABLE base_branches (
    branch   TEXT NOT NULL,
    -- Any of the repository's.
    checkout INTEGER NOT NULL REFERENCES checkouts,
    base     TEXT NOT NULL,
    PRIMARY KEY (branch, checkout)
) STRICT, WITHOUT ROWID;
INSERT INTO base_branches
SELECT branch, min(id), base FROM old_base_branches JOIN checkouts USING (repository) GROUP BY repository, branch;
DROP TABLE old_base_branches;

ALTER TABLE plans ADD COLUMN checkout INTEGER REFERENCES checkouts;
UPDATE plans SET checkout = c.id FROM checkouts c WHERE (c.repository, c.work_tree) = (plans.repository, plans.work_tree);
ALTER TABLE plans DROP COLUMN repository;
ALTER TABLE plans DROP COLUMN work_tree;

ALTER TABLE proposals ADD COLUMN checkout INTEGER REFERENCES checkouts;
UPDATE proposals SET checkout = c.id FROM checkouts c
WHERE (c.repository, c.work_tree) = (proposals.repository, proposals.work_tree);
ALTER TABLE proposals DROP COLUMN repository;
ALTER TABLE proposals DROP COLUMN work_tree;

ALTER TABLE memory ADD COLUMN checkout INTEGER REFERENCES checkouts;
UPDATE memory SET checkout = c.id FROM checkouts c WHERE (c.repository, c.work_tree) = (memory.repository, memory.work_tree);
DROP INDEX memory_by_condition;
ALTER TABLE memory DROP COLUMN repository;
ALTER TABLE memory DROP COLUMN work_tree;
CREATE INDEX memory_by_condition ON memory (content ->> 'closeWhen', checkout, refs_stamp) WHERE state != 'closed';

ALTER TABLE members ADD COLUMN checkout INTEGER REFERENCES checkouts;
-- A checkout of the member's that the person had removed, once its work had landed.
ALTER TABLE members ADD COLUMN removed_checkout INTEGER REFERENCES checkouts;
UPDATE members SET checkout = (SELECT id FROM checkouts c WHERE c.work_tree = members.work_tree ORDER BY repository = '', id DESC);
UPDATE members SET removed_checkout = checkout WHERE removed_work_tree = work_tree;
ALTER TABLE members DROP COLUMN work_tree;
ALTER TABLE members DROP COLUMN removed_work_tree;

ALTER TABLE sessions ADD COLUMN checkout INTEGER REFERENCES checkouts;
UPDATE sessions SET checkout = (SELECT id FROM checkouts c WHERE c.work_tree = sessions.work_tree ORDER BY repository = '', id DESC);
ALTER TABLE sessions DROP COLUMN work_tree;

-- A launch's folder is its checkout's work tree followed by `subfolder`, such as `/apps/web`.
ALTER TABLE launches ADD COLUMN checkout INTEGER REFERENCES checkouts;
ALTER TABLE launches RENAME COLUMN folder TO subfolder;
ALTER TABLE joined_launches ADD COLUMN checkout INTEGER REFERENCES checkouts;
ALTER TABLE joined_launches RENAME COLUMN folder TO subfolder;
CREATE TEMP TABLE launch_folders AS
SELECT subfolder AS folder, id, max(length(work_tree)) AS length
FROM (SELECT subfolder FROM launches UNION SELECT subfolder FROM joined_launches)
JOIN checkouts ON instr(subfolder || '/', work_tree || '/') = 1 GROUP BY subfolder;
UPDATE launches SET checkout = id, subfolder = substr(folder, length + 1) FROM launch_folders WHERE folder = subfolder;
UPDATE joined_launches SET checkout = id, subfolder = substr(folder, length + 1) FROM launch_folders WHERE folder = subfolder;
DROP TABLE launch_folders;
