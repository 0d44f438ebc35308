-- Usage limits, and work that goes from one member to another.

-- A host whose account is at its usage limit. A row whose time has passed means nothing.
CREATE TABLE host_limits (
    host      TEXT PRIMARY KEY,
    resets_at INTEGER NOT NULL
) STRICT;

ALTER TABLE failures ADD COLUMN host TEXT;
ALTER TABLE failures ADD COLUMN resets_at INTEGER;
-- The other hosts that could be launched where the member works, as JSON.
ALTER TABLE failures ADD COLUMN other_hosts TEXT NOT NULL DEFAULT '[]';
-- The person has asked for a retry at `resets_at`, with these words.
ALTER TABLE failures ADD COLUMN retry TEXT;

CREATE TABLE handovers (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    former  INTEGER NOT NULL REFERENCES members,
    -- The host to launch, if the work goes to a new member. That one is known once it is done.
    host    TEXT,
    heir    INTEGER REFERENCES members,
    -- With none, all of the former owner's work goes.
    task    INTEGER REFERENCES tasks,
    note    TEXT,
    is_done INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Its owner may have joined in another checkout, where the work is not.
ALTER TABLE attempts ADD COLUMN is_handed_over INTEGER NOT NULL DEFAULT 0;
