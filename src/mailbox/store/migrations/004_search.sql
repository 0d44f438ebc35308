-- Both index folded text by message id. They only narrow a search, which then checks the text
-- itself, so they need no positions.
CREATE VIRTUAL TABLE trigrams USING fts5 (
    text, tokenize = 'trigram case_sensitive 1', content = '', contentless_delete = 1, detail = none
);
-- Pairs of CJK characters, since most Japanese words are too short for a trigram.
CREATE VIRTUAL TABLE bigrams USING fts5 (
    text, tokenize = 'ascii', content = '', contentless_delete = 1, detail = none
);
CREATE INDEX messages_by_parent ON messages (reply_to) WHERE reply_to IS NOT NULL;
