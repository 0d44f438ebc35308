-- Times are milliseconds since the Unix epoch. AUTOINCREMENT keeps ids from being reused.

CREATE TABLE members (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL,
    -- NULL once removed, which frees the name and keeps the history.
    folded    TEXT UNIQUE,
    role      TEXT NOT NULL,
    skills    TEXT NOT NULL DEFAULT '[]',
    profile   TEXT NOT NULL DEFAULT '{}',
    status    TEXT NOT NULL DEFAULT '{}',
    branch    TEXT,
    joined_at INTEGER NOT NULL,
    left_at   INTEGER,
    stopped   INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE UNIQUE INDEX members_one_lead ON members (role) WHERE role = 'leader';
INSERT INTO members (id, name, role, joined_at) VALUES (1, 'user', 'person', 0), (2, 'telepathy', 'system', 0);

CREATE TABLE messages (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    kind      TEXT NOT NULL,
    sender    INTEGER NOT NULL REFERENCES members,
    direct    INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    reply_to  INTEGER,
    wants_ack INTEGER NOT NULL DEFAULT 0,
    request   INTEGER,
    key       TEXT,
    -- Last, so that reading the other columns never walks a long body's overflow pages.
    text      TEXT NOT NULL
) STRICT;
CREATE INDEX messages_by_sender ON messages (sender);
CREATE INDEX messages_by_request ON messages (request) WHERE request IS NOT NULL;
CREATE UNIQUE INDEX messages_by_key ON messages (sender, key) WHERE key IS NOT NULL;

CREATE TABLE deliveries (
    message   INTEGER NOT NULL,
    member    INTEGER NOT NULL,
    state     TEXT NOT NULL,
    -- Named as a recipient, or mentioned in a broadcast.
    addressed INTEGER NOT NULL,
    PRIMARY KEY (message, member)
) STRICT, WITHOUT ROWID;
CREATE INDEX deliveries_queued ON deliveries (member, message) WHERE state = 'queued';
CREATE INDEX deliveries_addressed ON deliveries (member, message) WHERE addressed;

-- What has not yet been on the person's screen.
CREATE TABLE unseen (
    message    INTEGER PRIMARY KEY,
    sender     INTEGER NOT NULL,
    for_person INTEGER NOT NULL
) STRICT;

CREATE TABLE requests (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    kind        TEXT NOT NULL,
    revision    INTEGER NOT NULL DEFAULT 1,
    state       TEXT NOT NULL DEFAULT 'open',
    author      INTEGER NOT NULL REFERENCES members,
    addressee   INTEGER NOT NULL REFERENCES members,
    subject     INTEGER,
    verdict     TEXT,
    answered_by INTEGER REFERENCES members,
    asked_at    INTEGER NOT NULL,
    closed_at   INTEGER,
    title       TEXT NOT NULL,
    options     TEXT NOT NULL DEFAULT '[]',
    answer      TEXT,
    text        TEXT NOT NULL
) STRICT;
CREATE INDEX requests_open ON requests (id) WHERE state = 'open';
CREATE INDEX requests_closed ON requests (closed_at) WHERE closed_at IS NOT NULL;

-- A plan's current revision is its request.
CREATE TABLE plans (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    request INTEGER NOT NULL UNIQUE REFERENCES requests,
    author  INTEGER NOT NULL REFERENCES members,
    state   TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX plans_one_in_force ON plans (author) WHERE state = 'approved';

CREATE TABLE earlier_revisions (
    plan     INTEGER NOT NULL REFERENCES plans,
    revision INTEGER NOT NULL,
    feedback TEXT,
    text     TEXT NOT NULL,
    PRIMARY KEY (plan, revision)
) STRICT;

-- The newest row is the team's state. Resuming adds a 'running' one.
CREATE TABLE shutdowns (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    state      TEXT NOT NULL,
    is_end     INTEGER NOT NULL DEFAULT 0,
    -- Someone has joined since, so it now binds only the members still marked stopped.
    superseded INTEGER NOT NULL DEFAULT 0,
    reason     TEXT,
    by         INTEGER NOT NULL REFERENCES members,
    at         INTEGER NOT NULL,
    message    INTEGER NOT NULL
) STRICT;

CREATE TABLE roll_calls (
    shutdown INTEGER NOT NULL REFERENCES shutdowns,
    member   INTEGER NOT NULL REFERENCES members,
    answer   TEXT NOT NULL DEFAULT 'pending',
    reason   TEXT,
    PRIMARY KEY (shutdown, member)
) STRICT, WITHOUT ROWID;

CREATE TABLE blockers (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    member INTEGER NOT NULL REFERENCES members,
    since  INTEGER NOT NULL,
    text   TEXT NOT NULL
) STRICT;

CREATE TABLE decisions (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    topic    TEXT NOT NULL,
    in_force INTEGER NOT NULL DEFAULT 1,
    by       INTEGER NOT NULL REFERENCES members,
    at       INTEGER NOT NULL,
    what     TEXT NOT NULL,
    value    TEXT NOT NULL,
    why      TEXT,
    replaced TEXT
) STRICT;
CREATE UNIQUE INDEX decisions_in_force ON decisions (topic) WHERE in_force;

-- Single values of the team, as JSON.
CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT, WITHOUT ROWID;
