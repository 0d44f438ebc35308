-- What the person has yet to see, and what search covers.

-- What the person did, where telepathy worded the message for them, and any words of their own.
CREATE TABLE deeds (
    message INTEGER PRIMARY KEY,
    did     TEXT NOT NULL,
    words   TEXT
) STRICT;
