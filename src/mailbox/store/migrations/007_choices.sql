-- An option was its English label, and picking one copied the label into the answer. Now a choice is
-- {"key", "label"}, and an answer has the choice apart from the note.
ALTER TABLE requests RENAME COLUMN options TO choices;
ALTER TABLE requests RENAME COLUMN answer TO note;
ALTER TABLE requests ADD COLUMN choice TEXT;

UPDATE requests SET choices = (
    SELECT json_group_array(json_object('key', json(coalesce(
        CASE
            WHEN requests.kind = 'question' THEN NULL
            WHEN option.value IN ('Allow once', 'Approve, and keep asking before edits') THEN '"once"'
            WHEN option.value = 'Approve, and accept edits for this session' THEN '"accept_edits"'
            WHEN option.value = 'Confirm. It changes no spec' THEN '"keeps_spec"'
            WHEN requests.kind = 'decision' THEN '"changes_spec"'
            WHEN option.value = 'End the work' THEN '"end_work"'
            WHEN option.value = 'Lead it yourself' THEN '{"lead":1}'
            WHEN requests.kind = 'lead' THEN (
                SELECT json_object('lead', members.id) FROM members
                WHERE option.value = 'Make ' || name || ' the lead'
                   OR lower(option.value) = 'make ' || former || ' the lead'
                ORDER BY folded IS NULL, option.value != 'Make ' || name || ' the lead' LIMIT 1
            )
        END,
        json_object('option', option.key)
    )), 'label', option.value) ORDER BY option.key)
    FROM json_each(requests.choices) AS option
) WHERE choices != '[]';

UPDATE requests SET choice = (
    SELECT offered.value FROM json_each(requests.choices) AS offered WHERE offered.value ->> 'label' = note
) WHERE verdict = 'approved' AND choices != '[]';
UPDATE requests SET note = NULL WHERE choice NOT NULL;
