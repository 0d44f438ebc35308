-- The person's check, the landing queue, and taking a landing back.

-- A round's newest check, as JSON.
CREATE TABLE merge_checks (
    round  INTEGER PRIMARY KEY REFERENCES rounds,
    result TEXT NOT NULL
) STRICT;

-- The trees on which the commands have passed, so that they need not run there again.
CREATE TABLE check_results (
    id       INTEGER PRIMARY KEY,
    tree     TEXT NOT NULL,
    -- A fingerprint of the check and of the command that prepares for it.
    commands TEXT NOT NULL,
    result   TEXT NOT NULL,
    UNIQUE (tree, commands)
) STRICT;

-- What the round does to tests, as JSON. NULL if that was not looked for.
ALTER TABLE rounds ADD COLUMN test_changes TEXT;
-- The end of it, masked.
ALTER TABLE verifications ADD COLUMN output TEXT NOT NULL DEFAULT '';

-- What telepathy last found wrong with the round, as JSON.
ALTER TABLE rounds ADD COLUMN defect TEXT;
-- The person has said to land it although its check does not pass.
ALTER TABLE rounds ADD COLUMN skips_check INTEGER NOT NULL DEFAULT 0;
-- Why an entry of the queue is not being landed, as JSON.
ALTER TABLE landings ADD COLUMN wait TEXT;
-- The landed attempt that this one takes back.
ALTER TABLE attempts ADD COLUMN reverts INTEGER REFERENCES attempts;
