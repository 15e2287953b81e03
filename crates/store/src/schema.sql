-- The tables of format 1. Digests are 64-bit integers, paths are bytes, and times are seconds since 1970.
-- `started` has a fraction, so that merging can tell the later of two recordings.

CREATE TABLE recordings (
    id          INTEGER PRIMARY KEY,
    started     REAL NOT NULL,
    program     TEXT NOT NULL,
    folder      BLOB NOT NULL,
    sources     BLOB NOT NULL,
    inputs      BLOB,
    are_rows    INTEGER NOT NULL,
    capture     BLOB NOT NULL,
    scrub       BLOB NOT NULL,
    tolerance   REAL NOT NULL,
    timeout     REAL,
    fingerprint INTEGER NOT NULL,
    no_fork     INTEGER NOT NULL,
    keep_alive  INTEGER NOT NULL
);

CREATE TABLE code_files (
    recording INTEGER NOT NULL REFERENCES recordings,
    path      BLOB NOT NULL,
    digest    INTEGER NOT NULL,
    PRIMARY KEY (recording, path, digest)
) WITHOUT ROWID;

CREATE TABLE units (
    id   INTEGER PRIMARY KEY,
    unit BLOB NOT NULL
);

CREATE TABLE recording_units (
    recording INTEGER NOT NULL REFERENCES recordings,
    unit      INTEGER NOT NULL REFERENCES units,
    PRIMARY KEY (recording, unit)
) WITHOUT ROWID;

CREATE TABLE runs (
    id               INTEGER PRIMARY KEY,
    name             TEXT NOT NULL,
    recording        INTEGER NOT NULL REFERENCES recordings,
    input_digest     INTEGER NOT NULL,
    behaviour_digest INTEGER NOT NULL,
    exit             BLOB NOT NULL,
    complete         INTEGER NOT NULL
);
CREATE INDEX runs_by_name ON runs (name);

-- SQLite reads a row only as far as the column that is asked for, so the large ones come last.
CREATE TABLE contents (
    run       INTEGER PRIMARY KEY REFERENCES runs,
    behaviour BLOB NOT NULL,
    stderr    BLOB NOT NULL,
    input     BLOB NOT NULL,
    trace     BLOB NOT NULL
);

-- A second recording of a run's input, made right after it.
CREATE TABLE reruns (
    run   INTEGER PRIMARY KEY REFERENCES runs,
    rerun BLOB NOT NULL
);

-- `run` holds the behaviour that was judged. An imported label may know only its digest.
CREATE TABLE labels (
    id               INTEGER PRIMARY KEY,
    name             TEXT NOT NULL,
    run              INTEGER REFERENCES runs,
    input_digest     INTEGER NOT NULL,
    behaviour_digest INTEGER NOT NULL,
    mark             TEXT NOT NULL,
    origin           TEXT NOT NULL,
    author           TEXT,
    note             TEXT,
    given            INTEGER NOT NULL
);
CREATE INDEX labels_by_name ON labels (name);

CREATE TABLE oracle (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    oracle BLOB NOT NULL
);
