-- What the person has yet to see, and what search covers.

-- What a sender did, where telepathy worded the message for them, and any words of their own.
CREATE TABLE deeds (
    message INTEGER PRIMARY KEY,
    did     TEXT NOT NULL,
    words   TEXT
) STRICT;

-- Quiet mail wakes nobody and ends no wait. It comes along with whatever does.
ALTER TABLE deliveries ADD COLUMN quiet INTEGER NOT NULL DEFAULT 0;
-- The recipient's memory item that waited for this message, and was closed by it.
ALTER TABLE deliveries ADD COLUMN closes INTEGER;

-- When a plan last changed state, and when a member last said that it was done, for the digest.
ALTER TABLE plans ADD COLUMN since INTEGER;
ALTER TABLE members ADD COLUMN done_at INTEGER;

-- `unseen` counted by sender, so that showing the counts costs nothing for each message. `for_person` leaves out what
-- only announces a request.
CREATE TABLE unseen_counts (
    sender     INTEGER PRIMARY KEY,
    for_person INTEGER NOT NULL,
    talk       INTEGER NOT NULL
) STRICT;
INSERT INTO unseen_counts SELECT unseen.sender, sum(for_person AND request IS NULL), sum(NOT for_person)
FROM unseen JOIN messages ON id = message GROUP BY unseen.sender;
CREATE TRIGGER unseen_added AFTER INSERT ON unseen BEGIN
    INSERT INTO unseen_counts
    SELECT sender, new.for_person AND request IS NULL, NOT new.for_person FROM messages WHERE id = new.message
    ON CONFLICT DO UPDATE SET for_person = for_person + excluded.for_person, talk = talk + excluded.talk;
END;
CREATE TRIGGER unseen_removed AFTER DELETE ON unseen BEGIN
    UPDATE unseen_counts SET talk = talk - (NOT old.for_person),
        for_person = for_person - (old.for_person AND (SELECT request IS NULL FROM messages WHERE id = old.message))
    WHERE sender = old.sender;
END;


-- The member's queued deliveries, counted as they come and go for the same reason.
ALTER TABLE members ADD COLUMN unread INTEGER NOT NULL DEFAULT 0;
UPDATE members SET unread = (SELECT count(*) FROM deliveries WHERE member = members.id AND state = 'queued');
CREATE TRIGGER delivery_added AFTER INSERT ON deliveries WHEN new.state = 'queued' BEGIN
    UPDATE members SET unread = unread + 1 WHERE id = new.member;
END;
CREATE TRIGGER delivery_moved AFTER UPDATE OF state ON deliveries
WHEN (old.state = 'queued') != (new.state = 'queued') BEGIN
    UPDATE members SET unread = unread + iif(new.state = 'queued', 1, -1) WHERE id = new.member;
END;
CREATE TRIGGER delivery_removed AFTER DELETE ON deliveries WHEN old.state = 'queued' BEGIN
    UPDATE members SET unread = unread - 1 WHERE id = old.member;
END;

-- These find what is current among what a mailbox gathers with age.
CREATE INDEX members_by_last_move ON members (max(joined_at, coalesce(left_at, 0)));
CREATE INDEX launches_unjoined ON launches (member) WHERE NOT joined;
CREATE INDEX sessions_by_member ON sessions (member);
CREATE INDEX requests_by_subject ON requests (subject, kind);
CREATE INDEX plans_live ON plans (id) WHERE state IN ('pending', 'approved', 'changes_requested');
CREATE INDEX memory_live_by_branch ON memory (branch) WHERE state != 'closed';
CREATE INDEX memory_by_author ON memory (author, branch, kind);
CREATE INDEX memory_confirmed ON memory (id) WHERE confirmed_as NOT NULL;

-- Why the last look at an item's condition found nothing out.
ALTER TABLE memory ADD COLUMN unknown_because TEXT;
-- How the refs stood when git was last asked about its condition.
ALTER TABLE memory ADD COLUMN refs_stamp TEXT;
CREATE INDEX memory_by_condition ON memory (content ->> 'closeWhen', repository, refs_stamp) WHERE state != 'closed';

-- An echo tells an agent what another entry of the timeline tells the person, so the console leaves it out.
ALTER TABLE deliveries ADD COLUMN echo INTEGER NOT NULL DEFAULT 0;
-- The timeline's line about a check's result.
ALTER TABLE verifications ADD COLUMN message INTEGER;
