-- Masks what earlier releases recorded in the clear. Mail stays as it was written.

-- An open prompt has to show all of itself, which these no longer can. Their hosts' own dialogs still take an answer.
UPDATE requests SET state = 'expired', closed_at = asked_at WHERE kind = 'permission' AND state = 'open';

UPDATE requests SET
    title = mask_secrets(title),
    text = mask_secrets(text),
    choice = iif(choice IS NULL, NULL, json_set(choice, '$.label', mask_secrets(choice ->> 'label'))),
    choices = (
        SELECT json_group_array(json_set(value, '$.label', mask_secrets(value ->> 'label')) ORDER BY key)
        FROM json_each(choices)
    )
WHERE kind = 'permission';
UPDATE comments SET quote = mask_secrets(quote) WHERE request IN (SELECT id FROM requests WHERE kind = 'permission');

UPDATE verifications SET command = mask_secrets(command);
UPDATE launches SET arguments = mask_arguments(arguments);
UPDATE joined_launches SET arguments = mask_arguments(arguments);

-- The timeline's entries that telepathy worded from a prompt or a command. Member 2 is telepathy.
CREATE TEMP TABLE masked_messages AS
SELECT id, mask_secrets(text) AS masked FROM messages
WHERE (
    (kind = 'question' AND request IN (SELECT id FROM requests WHERE kind = 'permission'))
    OR (kind = 'status' AND (text GLOB 'verify [0-9]*' OR text GLOB 'finished its turn: *'))
    OR (sender = 2 AND (text GLOB 'Too late: *' OR text GLOB 'The person refused this, but too late *'))
) AND masked != text;

UPDATE messages SET text = masked FROM masked_messages WHERE masked_messages.id = messages.id;
REPLACE INTO trigrams (rowid, text)
SELECT id, normalize(masked) FROM masked_messages WHERE id <= (SELECT CAST(value AS INTEGER) FROM settings WHERE name = 'indexed_up_to');
-- The index only marks an entry as deleted, until it is merged.
INSERT INTO trigrams (trigrams) SELECT 'optimize' WHERE EXISTS (SELECT 1 FROM masked_messages);
DROP TABLE masked_messages;

-- Brings what earlier formats stored into today's form, so that no code has to know theirs.
UPDATE earlier_revisions SET state = 'withdrawn' WHERE state IS NULL;
ALTER TABLE sessions DROP COLUMN has_old_setup;
-- Format 6 had a process's start to the tick, and it is now rounded down to a second.
UPDATE sessions SET process = json_replace(process, '$.start', (process ->> 'start') / 100 * 100);
UPDATE panes SET attachment = json_replace(
    attachment, '$.occupant.process.start', (attachment ->> '$.occupant.process.start') / 100 * 100
);
