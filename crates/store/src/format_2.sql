-- What format 2 adds. These tables name no foreign key, so that a read-only store of format 1 can
-- have them as temporary ones.

-- A run without a row is an input or a test of the user's, under its own name.
CREATE TABLE provenance (
    run    INTEGER PRIMARY KEY,
    kind   TEXT NOT NULL,
    -- The name of the run that it was made from, or of the input that it is a part of.
    parent TEXT,
    -- A renamed input's own name, a mutant's, or how many equal parts there were.
    detail TEXT
);

CREATE TABLE dependencies (
    recording INTEGER NOT NULL,
    path      BLOB NOT NULL,
    aspect    BLOB NOT NULL,
    digest    INTEGER NOT NULL,
    PRIMARY KEY (recording, path, aspect)
) WITHOUT ROWID;

-- The file that a recording's rows came from, as it was when its runs were last known to be current.
CREATE TABLE row_files (
    recording INTEGER PRIMARY KEY,
    digest    INTEGER NOT NULL,
    rows      INTEGER NOT NULL
);

-- A later recording found that the run's input or test is no longer there.
CREATE TABLE gone (
    run INTEGER PRIMARY KEY
);

-- A later recording of the same command failed before it came to this run's test.
CREATE TABLE unreached (
    run INTEGER PRIMARY KEY
);

-- For a behaviour of which `contents` has only the start.
CREATE TABLE whole_behaviours (
    run       INTEGER PRIMARY KEY,
    behaviour BLOB NOT NULL
);

-- What reports may call a test.
CREATE TABLE aliases (
    run     INTEGER PRIMARY KEY,
    aliases BLOB NOT NULL
);

-- Recordings that were here when another store was merged in, and so may be of another machine.
CREATE TABLE merged (
    recording INTEGER PRIMARY KEY
);

-- What `approve` needs of the latest diff, as compressed JSON.
CREATE TABLE latest_diff (
    id   INTEGER PRIMARY KEY CHECK (id = 1),
    diff BLOB NOT NULL
);

-- Each execution of a command whose calls, requests or rows became the runs.
CREATE TABLE split_commands (
    recording    INTEGER NOT NULL,
    source       TEXT,
    input_digest INTEGER,
    exit         BLOB NOT NULL,
    said         TEXT NOT NULL
);
