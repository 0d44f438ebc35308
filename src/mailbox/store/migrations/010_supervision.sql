-- What the console knows of each agent's state, and the stop of one member.

CREATE INDEX dialogs_by_call ON dialogs (session, call);

-- Set while the person has this one member stopped.
ALTER TABLE members ADD COLUMN halted_at INTEGER;
ALTER TABLE members ADD COLUMN halt_reason TEXT;

-- A host's own questions, and a reply to each once they are answered.
CREATE TABLE forms (
    request   INTEGER PRIMARY KEY REFERENCES requests,
    questions TEXT NOT NULL,
    replies   TEXT NOT NULL DEFAULT '[]'
) STRICT;

-- The members whose last turn the model's API refused. Those with one cause share a request.
CREATE TABLE failures (
    member  INTEGER PRIMARY KEY REFERENCES members,
    request INTEGER NOT NULL REFERENCES requests ON DELETE CASCADE,
    cause   TEXT NOT NULL,
    words   TEXT NOT NULL
) STRICT;

-- A session that is open at the upgrade started with the hooks that these hosts had before it.
ALTER TABLE sessions ADD COLUMN has_old_setup INTEGER NOT NULL DEFAULT 0;
UPDATE sessions SET has_old_setup = 1 WHERE host IN ('claude', 'codex', 'droid', 'opencode') AND host_id IS NOT NULL;
