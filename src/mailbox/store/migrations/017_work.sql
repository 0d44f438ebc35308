-- The loop of work as rows: checkouts, attempts, rounds, verdicts and landings.

CREATE TABLE checkouts (
    id         INTEGER PRIMARY KEY,
    -- Empty outside git.
    repository TEXT NOT NULL,
    work_tree  TEXT NOT NULL,
    -- telepathy made it, and so may move it to a fresh branch.
    is_ours    INTEGER NOT NULL DEFAULT 0,
    UNIQUE (work_tree, repository)
) STRICT;

CREATE TABLE attempts (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    task       INTEGER REFERENCES tasks,
    plan       INTEGER REFERENCES plans,
    owner      INTEGER NOT NULL REFERENCES members,
    -- As JSON. Their edits in the checkout are part of the work.
    former_owners TEXT NOT NULL DEFAULT '[]',
    stage      TEXT NOT NULL,
    began_at   INTEGER NOT NULL,
    checkout   INTEGER NOT NULL REFERENCES checkouts,
    -- git has yet to be asked for its start.
    is_pending INTEGER NOT NULL DEFAULT 0,
    -- Its base branch, base commit and start tree, as JSON. Trees are git's, in the mailbox's `objects` folder.
    start      TEXT,
    parent     INTEGER REFERENCES attempts,
    review     INTEGER
) STRICT;
CREATE INDEX attempts_by_task ON attempts (task);
CREATE INDEX attempts_by_plan ON attempts (plan);
CREATE INDEX attempts_pending ON attempts (id) WHERE is_pending;
CREATE INDEX attempts_unfinished ON attempts (checkout) WHERE stage NOT IN ('done', 'dropped');

ALTER TABLE reviews RENAME TO old_reviews;
DROP INDEX reviews_by_task;
DROP INDEX reviews_by_plan;

-- One author's rounds of an attempt. The request has the newest round's number and summary.
CREATE TABLE reviews (
    id             INTEGER PRIMARY KEY,
    request        INTEGER NOT NULL UNIQUE REFERENCES requests,
    attempt        INTEGER NOT NULL REFERENCES attempts,
    task           INTEGER REFERENCES tasks,
    -- The plan that it was done under, which may cover more work.
    plan           INTEGER REFERENCES plans,
    -- A later plan of the author's, which is out of force while this one's is back in it.
    displaced_plan INTEGER REFERENCES plans,
    -- The commit message, if the person has edited it.
    message        TEXT
) STRICT;
CREATE INDEX reviews_by_attempt ON reviews (attempt);

CREATE TABLE rounds (
    id       INTEGER PRIMARY KEY,
    review   INTEGER NOT NULL REFERENCES reviews,
    number   INTEGER NOT NULL,
    checkout INTEGER NOT NULL REFERENCES checkouts,
    branch   TEXT,
    base_branch TEXT,
    -- The branches to choose from, while that is not known.
    base_choices TEXT NOT NULL DEFAULT '[]',
    head     TEXT,
    -- The change is from `start` to `tree`. `snapshot` is the work tree, which may also have had later work in it.
    start    TEXT NOT NULL,
    tree     TEXT NOT NULL,
    snapshot TEXT NOT NULL,
    needs_landing INTEGER NOT NULL,
    unlisted  INTEGER NOT NULL DEFAULT 0,
    untouched TEXT NOT NULL DEFAULT '[]',
    unshown   TEXT NOT NULL DEFAULT '[]',
    -- It is shown from the base, with whatever else the branch had.
    is_from_base INTEGER NOT NULL DEFAULT 0,
    message   TEXT NOT NULL DEFAULT '',
    files     TEXT NOT NULL DEFAULT '[]',
    UNIQUE (review, number)
) STRICT;
CREATE INDEX rounds_by_checkout ON rounds (checkout);

CREATE TABLE verdicts (
    id      INTEGER PRIMARY KEY,
    round   INTEGER NOT NULL REFERENCES rounds,
    member  INTEGER NOT NULL REFERENCES members,
    verdict TEXT NOT NULL,
    at      INTEGER NOT NULL,
    note    TEXT
) STRICT;
CREATE INDEX verdicts_by_round ON verdicts (round);

-- One for each round that was accepted and has to land. How far it has got is its attempt's stage.
CREATE TABLE landings (
    round     INTEGER PRIMARY KEY REFERENCES rounds,
    -- The move of the branch, which is recorded before it is made.
    old_tip   TEXT,
    new_tip   TEXT,
    landed_at INTEGER,
    obstacle  TEXT,
    looked_at TEXT
) STRICT;

-- What happened to a piece of work, as JSON.
ALTER TABLE messages ADD COLUMN work TEXT;

INSERT INTO checkouts (repository, work_tree)
SELECT repository, work_tree FROM starts UNION SELECT repository, work_tree FROM old_reviews;
-- A launch made its worktrees in a folder beside the main checkout, and recorded their bases.
INSERT INTO checkouts (repository, work_tree, is_ours)
SELECT DISTINCT repository, folder, 1
FROM (SELECT folder FROM launches UNION SELECT folder FROM joined_launches), base_branches
WHERE substr(folder, 1, instr(folder, '.worktrees/') - 1) IN (repository, substr(repository, 1, length(repository) - length('/.git')))
ON CONFLICT DO UPDATE SET is_ours = 1;

-- Each review becomes an attempt with the same id.
INSERT INTO attempts (id, task, plan, owner, stage, began_at, checkout, start, review)
SELECT v.id, v.task, iif(v.task IS NULL, v.plan, t.plan), r.author,
    CASE
        WHEN r.state = 'open' THEN 'in_review'
        WHEN r.state = 'withdrawn' OR r.verdict IS NULL THEN 'dropped'
        WHEN r.verdict = 'approved' AND v.landed_at IS NULL AND v.base_branch IS NOT v.branch AND v.base_branch NOT NULL
            THEN 'accepted'
        WHEN r.verdict = 'approved' THEN 'done'
        WHEN v.task NOT NULL AND (t.review IS NOT v.id OR t.state != 'doing') THEN 'dropped'
        WHEN r.verdict = 'replied' THEN 'sent_back'
        ELSE 'rejected'
    END,
    v.began_at, c.id,
    json_object('tree', v.base, 'base_branch', v.base_branch, 'base_commit', first_head, 'head', first_head, 'branch', v.branch),
    iif(r.state = 'withdrawn', NULL, v.id)
FROM (
    SELECT *, coalesce(
        (SELECT head FROM starts s WHERE (s.task = o.task OR s.plan = o.plan) AND s.work_tree = o.work_tree ORDER BY at),
        head
    ) AS first_head
    FROM old_reviews o
) v JOIN requests r ON r.id = v.request LEFT JOIN tasks t ON t.id = v.task
JOIN checkouts c ON (c.repository, c.work_tree) = (v.repository, v.work_tree);

INSERT INTO reviews (id, request, attempt, task, plan, displaced_plan)
SELECT id, request, id, task, plan, displaced_plan FROM old_reviews;

-- Only the tree of an earlier round was kept. One that showed less than would land is nothing to compare with.
INSERT INTO rounds (review, number, checkout, branch, base_branch, start, tree, snapshot, needs_landing)
SELECT v.id, e.round, a.checkout, v.branch, v.base_branch, v.base, e.tree, e.tree, 0
FROM earlier_rounds e JOIN old_reviews v ON v.id = e.review JOIN attempts a ON a.id = v.id
WHERE e.round > v.last_partial_round;
INSERT INTO verdicts (round, member, verdict, at, note)
SELECT n.id, e.answered_by, 'replied', v.began_at, e.feedback
FROM earlier_rounds e JOIN rounds n ON (n.review, n.number) = (e.review, e.round) JOIN old_reviews v ON v.id = e.review
WHERE e.answered_by NOT NULL;

INSERT INTO rounds (
    review, number, checkout, branch, base_branch, head, start, tree, snapshot, needs_landing, unlisted, untouched,
    message, files
)
SELECT v.id, r.revision, a.checkout, v.branch, v.base_branch, v.head, v.base, v.tree, v.tree,
    v.base_branch IS NOT v.branch AND v.base_branch NOT NULL, v.unlisted, v.untouched,
    substr(r.title, instr(r.title, ' ') + 1), v.files
FROM old_reviews v JOIN requests r ON r.id = v.request JOIN attempts a ON a.id = v.id;
INSERT INTO verdicts (round, member, verdict, at, note)
SELECT n.id, r.answered_by, r.verdict, coalesce(r.closed_at, r.asked_at), r.note
FROM old_reviews v JOIN requests r ON r.id = v.request JOIN rounds n ON (n.review, n.number) = (v.id, r.revision)
WHERE r.verdict NOT NULL;
INSERT INTO landings (round, landed_at)
SELECT n.id, v.landed_at
FROM old_reviews v JOIN attempts a ON a.id = v.id JOIN rounds n ON n.review = v.id AND n.needs_landing
WHERE a.stage = 'accepted' OR v.landed_at NOT NULL;
UPDATE requests SET text = 'This work is accepted. Landing applies exactly that change to its base branch, as one commit.',
    revision = revision + 1
WHERE kind = 'landing' AND state = 'open';

-- A task that has no review under way keeps its first start in each work tree, or its plan's if that came earlier.
INSERT INTO attempts (task, plan, owner, stage, began_at, checkout, start)
SELECT t.id, t.plan, iif(is_owners, t.owner, member), iif(is_owners, 'working', 'released'), min(at), c.id,
    json_object('tree', tree, 'base_branch', base_branch, 'base_commit', head, 'head', head, 'branch', branch)
FROM (
    SELECT s.*, t.id AS for_task,
        EXISTS (SELECT 1 FROM starts o WHERE o.task = t.id AND o.member = t.owner AND o.work_tree = s.work_tree) AS is_owners
    FROM tasks t JOIN starts s ON s.task = t.id OR s.plan = t.plan
    WHERE t.state IN ('blocked', 'ready', 'doing') AND t.review IS NULL
) s JOIN tasks t ON t.id = for_task JOIN checkouts c ON (c.repository, c.work_tree) = (s.repository, s.work_tree)
GROUP BY t.id, c.id;

-- A task that was assigned and never taken has no start. It may have been begun, so its review is from the base.
INSERT INTO attempts (task, plan, owner, stage, began_at, checkout)
SELECT t.id, t.plan, t.owner, 'working', t.since, max(c.id)
FROM tasks t JOIN members m ON m.id = t.owner JOIN checkouts c ON c.work_tree = m.work_tree AND c.repository != ''
WHERE t.state IN ('ready', 'doing') AND NOT EXISTS (SELECT 1 FROM attempts WHERE task = t.id AND stage != 'dropped')
GROUP BY t.id;

-- A plan with no task of its own goes on from the last review that was handed in under it.
INSERT INTO attempts (plan, owner, stage, began_at, checkout, start)
SELECT p.id, s.member, 'working', s.at, c.id, json_object(
    'tree', coalesce(v.tree, s.tree), 'base_branch', s.base_branch, 'base_commit', coalesce(v.head, s.head),
    'head', coalesce(v.head, s.head), 'branch', s.branch
)
FROM plans p JOIN starts s ON s.plan = p.id JOIN checkouts c ON (c.repository, c.work_tree) = (s.repository, s.work_tree)
LEFT JOIN old_reviews v ON v.id = (SELECT max(id) FROM old_reviews WHERE plan = p.id AND work_tree = s.work_tree)
WHERE p.state IN ('approved', 'pending', 'changes_requested')
    AND NOT EXISTS (SELECT 1 FROM tasks WHERE plan = p.id) AND NOT EXISTS (SELECT 1 FROM attempts WHERE plan = p.id);

UPDATE attempts SET former_owners = (
    SELECT json_group_array(member) FROM starts WHERE task = attempts.task AND member != attempts.owner
);
UPDATE attempts SET parent = (
    SELECT max(earlier.id) FROM attempts earlier
    WHERE earlier.checkout = attempts.checkout AND earlier.id < attempts.id
        AND earlier.stage NOT IN ('done', 'dropped')
        AND EXISTS (SELECT 1 FROM rounds WHERE review = earlier.review AND needs_landing)
) WHERE stage NOT IN ('done', 'dropped');

-- A viewed file was known by its content, and is now by both ends of its change.
INSERT OR IGNORE INTO viewed_files
SELECT w.request, w.path, coalesce(f.value ->> 'oldBlob', '') || '..' || w.version
FROM reviews v CROSS JOIN rounds n ON n.review = v.id CROSS JOIN json_each(n.files) f
CROSS JOIN viewed_files w
    ON (w.request, w.path, w.version) = (v.request, f.value ->> 'path', coalesce(f.value ->> 'blob', ''));

DROP TABLE earlier_rounds;
DROP TABLE old_reviews;
DROP TABLE starts;
