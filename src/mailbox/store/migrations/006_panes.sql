-- The tmux or herdr pane that the member joined from, as JSON.
ALTER TABLE members ADD COLUMN terminal TEXT;

-- A member whose mail is typed into its pane.
CREATE TABLE panes (
    member     INTEGER PRIMARY KEY REFERENCES members,
    hindrance  TEXT,
    attachment TEXT NOT NULL,
    -- The last message typed, as JSON.
    turn       TEXT
) STRICT;

-- How many times each of a pane's own lines has been taken from its screen.
CREATE TABLE pane_lines (
    member      INTEGER NOT NULL REFERENCES panes ON DELETE CASCADE,
    fingerprint INTEGER NOT NULL,
    turn        INTEGER,
    count       INTEGER NOT NULL,
    PRIMARY KEY (member, fingerprint)
) STRICT, WITHOUT ROWID;
