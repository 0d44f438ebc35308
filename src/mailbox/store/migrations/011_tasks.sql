-- Tasks, the scope of plans, reviews and landing.

-- A comment on a review is on a file. `removed` says that its lines are counted in the file as it was before.
ALTER TABLE comments ADD COLUMN path TEXT;
ALTER TABLE comments ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;

-- The versions of files whose changes the person has seen to the end, in any round of a review.
CREATE TABLE viewed_files (
    request INTEGER NOT NULL REFERENCES requests,
    path    TEXT NOT NULL,
    -- A blob, nothing for a deletion, or a change of mode.
    version TEXT NOT NULL,
    PRIMARY KEY (request, path, version)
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

CREATE TABLE tasks (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Its place in the queue, lowest first.
    position INTEGER NOT NULL,
    state    TEXT NOT NULL,
    since    INTEGER NOT NULL,
    author   INTEGER NOT NULL REFERENCES members,
    owner    INTEGER REFERENCES members,
    -- Normalized, as names are.
    role     TEXT,
    plan     INTEGER REFERENCES plans,
    review   INTEGER,
    title    TEXT NOT NULL,
    details  TEXT NOT NULL,
    CHECK (owner IS NOT NULL OR state NOT IN ('doing', 'in_review', 'accepted'))
) STRICT;
CREATE INDEX tasks_by_state ON tasks (state, position);
CREATE INDEX tasks_by_owner ON tasks (owner, state) WHERE owner IS NOT NULL;

-- `task` is not ready until `after` is done.
CREATE TABLE task_links (
    task  INTEGER NOT NULL REFERENCES tasks,
    after INTEGER NOT NULL REFERENCES tasks,
    PRIMARY KEY (task, after)
) STRICT, WITHOUT ROWID;
CREATE INDEX task_links_by_after ON task_links (after);

-- An idle member that was told of a ready task which has no owner. It has one offer at a time.
CREATE TABLE task_offers (
    member  INTEGER PRIMARY KEY REFERENCES members,
    task    INTEGER NOT NULL REFERENCES tasks,
    at      INTEGER NOT NULL,
    message INTEGER NOT NULL
) STRICT;

-- How a work tree stood when a member began a task or a plan. Trees are git's, in the mailbox's `objects` folder.
CREATE TABLE starts (
    task        INTEGER REFERENCES tasks,
    plan        INTEGER REFERENCES plans,
    member      INTEGER NOT NULL REFERENCES members,
    at          INTEGER NOT NULL,
    repository  TEXT NOT NULL,
    work_tree   TEXT NOT NULL,
    branch      TEXT,
    base_branch TEXT,
    head        TEXT,
    tree        TEXT NOT NULL,
    UNIQUE (task, member),
    UNIQUE (plan, member)
) STRICT;

-- A review's newest round. Its number, summary and verdict are those of the request.
CREATE TABLE reviews (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    request        INTEGER NOT NULL UNIQUE REFERENCES requests,
    task           INTEGER REFERENCES tasks,
    plan           INTEGER REFERENCES plans,
    -- A later plan of the author's, which is out of force while this one's is back in it.
    displaced_plan INTEGER REFERENCES plans,
    began_at       INTEGER NOT NULL,
    landed_at      INTEGER,
    repository     TEXT NOT NULL DEFAULT '',
    work_tree      TEXT NOT NULL DEFAULT '',
    branch         TEXT,
    base_branch    TEXT,
    head           TEXT,
    base           TEXT NOT NULL DEFAULT '',
    tree           TEXT NOT NULL DEFAULT '',
    unlisted       INTEGER NOT NULL DEFAULT 0,
    untouched      TEXT NOT NULL DEFAULT '[]',
    files          TEXT NOT NULL DEFAULT '[]'
) STRICT;
CREATE INDEX reviews_by_task ON reviews (task);
CREATE INDEX reviews_by_plan ON reviews (plan);

CREATE TABLE earlier_rounds (
    review      INTEGER NOT NULL REFERENCES reviews,
    round       INTEGER NOT NULL,
    answered_by INTEGER REFERENCES members,
    tree        TEXT NOT NULL,
    paths       TEXT NOT NULL,
    feedback    TEXT,
    PRIMARY KEY (review, round)
) STRICT;

-- The tree that a check began on.
ALTER TABLE verifications ADD COLUMN tree TEXT;
CREATE INDEX verifications_by_member ON verifications (member);

-- How the base branch stood when it was last found to lack this accepted work.
ALTER TABLE reviews ADD COLUMN looked_at TEXT;
-- Rounds up to this one showed less than would land, so no later round opens as a diff against them.
ALTER TABLE reviews ADD COLUMN last_partial_round INTEGER NOT NULL DEFAULT 0;
CREATE INDEX reviews_unlanded ON reviews (id) WHERE landed_at IS NULL AND base_branch IS NOT branch;

-- A subagent in the background may still wait at its dialog when its parent's turn is over.
ALTER TABLE dialogs ADD COLUMN of_subagent INTEGER NOT NULL DEFAULT 0;
