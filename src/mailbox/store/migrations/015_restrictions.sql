-- Plain names for what stops a member, and for what a message's sender did.
ALTER TABLE members RENAME COLUMN stopped TO shut_down;
ALTER TABLE members RENAME COLUMN halted_at TO suspended_at;
ALTER TABLE members RENAME COLUMN halt_reason TO suspension_reason;
ALTER TABLE sessions RENAME COLUMN held_as TO former_member;
ALTER TABLE deeds RENAME TO events;

-- What the recipient is to do next, as JSON. Each front end words it when the message is read.
ALTER TABLE messages ADD COLUMN next TEXT;

-- The task that the member's assignment shows. NULL if the assignment is in the member's own words.
ALTER TABLE members ADD COLUMN assigned_task INTEGER;
UPDATE members SET assigned_task = (
    SELECT id FROM tasks WHERE json_extract(members.status, '$.assignment') GLOB printf('tsk-%03d *', tasks.id)
);

-- The item was closed because a newer one took its place.
ALTER TABLE memory ADD COLUMN is_replaced INTEGER NOT NULL DEFAULT 0;
UPDATE memory SET is_replaced = 1 WHERE closed_reason = 'replaced';
