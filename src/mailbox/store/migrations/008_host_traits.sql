-- What the rules have to know about the session's host, as JSON. NULL when the host is not known.
ALTER TABLE sessions ADD COLUMN traits TEXT;

UPDATE sessions
SET traits = json_object(
    'sharesADaemon', json(iif(host = 'codex', 'true', 'false')),
    'wake', CASE
        WHEN host IN ('claude', 'codex', 'opencode') THEN 'waker'
        WHEN host = 'copilot' THEN 'idleWait'
        ELSE 'never'
    END
)
WHERE host IS NOT NULL;
