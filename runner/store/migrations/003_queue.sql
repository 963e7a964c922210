-- +goose Up
-- origin is the digest of the folder that a bundle was last shared from.
CREATE TABLE shared_bundles (address TEXT PRIMARY KEY, origin TEXT NOT NULL, digest TEXT NOT NULL, data TEXT NOT NULL);

CREATE TABLE items (
    id       ${SERIAL_KEY},
    identity TEXT NOT NULL UNIQUE,
    bundle   TEXT NOT NULL,
    list     TEXT NOT NULL,
    line     BIGINT NOT NULL,
    item_key TEXT NOT NULL,
    record   TEXT NOT NULL,
    params   TEXT NOT NULL,
    state    TEXT NOT NULL DEFAULT 'queued',
    -- claims counts the times that a worker took it, and tries those that stopped.
    claims   BIGINT NOT NULL DEFAULT 0,
    tries    BIGINT NOT NULL DEFAULT 0,
    owner    TEXT NOT NULL DEFAULT '',
    worker   TEXT NOT NULL DEFAULT '',
    -- ended is by the store's clock, in microseconds.
    ended    BIGINT NOT NULL DEFAULT 0,
    run      TEXT NOT NULL DEFAULT '',
    reason   TEXT NOT NULL DEFAULT '',
    repair   TEXT NOT NULL DEFAULT '',
    attempt  TEXT NOT NULL DEFAULT ''
);
CREATE INDEX items_by_state ON items (state, id);
CREATE INDEX items_by_end ON items (ended) WHERE ended > 0;
CREATE INDEX items_by_attempt ON items (attempt) WHERE attempt <> '';
CREATE INDEX items_unfinished ON items (record, id) WHERE state IN ('queued', 'running', 'held');
