-- What the person has yet to see, and what search covers.

-- What the person did, where telepathy worded the message for them, and any words of their own.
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

-- Why the last look at an item's condition found nothing out.
ALTER TABLE memory ADD COLUMN unknown_because TEXT;

-- `unseen` counted by sender, so that showing the counts costs nothing for each message.
CREATE TABLE unseen_counts (
    sender     INTEGER PRIMARY KEY,
    for_person INTEGER NOT NULL,
    talk       INTEGER NOT NULL
) STRICT;
INSERT INTO unseen_counts SELECT sender, sum(for_person), sum(NOT for_person) FROM unseen GROUP BY sender;
CREATE TRIGGER unseen_added AFTER INSERT ON unseen BEGIN
    INSERT INTO unseen_counts VALUES (new.sender, new.for_person, NOT new.for_person)
    ON CONFLICT DO UPDATE SET for_person = for_person + excluded.for_person, talk = talk + excluded.talk;
END;
CREATE TRIGGER unseen_removed AFTER DELETE ON unseen BEGIN
    UPDATE unseen_counts SET for_person = for_person - old.for_person, talk = talk - (NOT old.for_person)
    WHERE sender = old.sender;
END;
