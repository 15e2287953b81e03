-- What format 3 adds. Like those of format 2, these tables may be temporary.

-- The parts of the output that a failing label points at, as a JSON list.
CREATE TABLE label_places (
    label  INTEGER PRIMARY KEY,
    places TEXT NOT NULL
);

-- The runs of the latest audit, in the order in which they were drawn, as compressed JSON.
CREATE TABLE audit (
    id    INTEGER PRIMARY KEY CHECK (id = 1),
    audit BLOB NOT NULL
);
