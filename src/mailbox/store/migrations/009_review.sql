-- What the review surface keeps, and what keeps a session bound.

-- The member that a session was when it left or was removed under the gate or a stop. NULL once it is free.
ALTER TABLE sessions ADD COLUMN held_as INTEGER REFERENCES members;

UPDATE sessions SET traits = json_set(traits, '$.hasNoHooks', json(iif(host = 'cursor', 'true', 'false')))
WHERE traits IS NOT NULL;
