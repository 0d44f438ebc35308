-- A running conversation in an agent host. It keeps its row through /clear, which changes host_id.
CREATE TABLE sessions (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    host       TEXT,
    -- NULL until a hook has told it.
    host_id    TEXT UNIQUE,
    -- NULL for a guest.
    member     INTEGER REFERENCES members,
    -- The host's process, as JSON.
    process    TEXT,
    work_tree  TEXT NOT NULL,
    -- It has been told who it is, and has not lost its context since.
    introduced INTEGER NOT NULL DEFAULT 0,
    started_at INTEGER NOT NULL,
    ended      INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX sessions_open ON sessions (id) WHERE NOT ended;

-- A request that stands for a dialog in a host. It lasts only while its hook waits.
CREATE TABLE dialogs (
    request INTEGER PRIMARY KEY REFERENCES requests,
    session INTEGER NOT NULL REFERENCES sessions,
    call    TEXT NOT NULL
) STRICT;
