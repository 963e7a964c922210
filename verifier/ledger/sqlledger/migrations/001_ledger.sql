-- +goose Up
CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE attempts (
    id          TEXT PRIMARY KEY,
    write_key   TEXT NOT NULL,
    serial      BIGINT NOT NULL,
    revision    BIGINT NOT NULL,
    state       TEXT NOT NULL,
    database_id TEXT NOT NULL,
    updated     BIGINT NOT NULL,
    recheck_due BIGINT,
    entry       TEXT NOT NULL,
    UNIQUE (write_key, serial)
);
CREATE INDEX attempts_by_state ON attempts (state, updated);
CREATE INDEX attempts_by_time ON attempts (updated);
CREATE INDEX attempts_owed ON attempts (recheck_due) WHERE recheck_due IS NOT NULL;
