-- +goose Up
CREATE TABLE runs (id TEXT PRIMARY KEY, bundle TEXT NOT NULL, started BIGINT NOT NULL, data TEXT NOT NULL);
CREATE INDEX runs_by_time ON runs (started);
CREATE INDEX runs_by_bundle ON runs (bundle, started);

CREATE TABLE proposals (
    id TEXT PRIMARY KEY,
    revision BIGINT NOT NULL,
    state TEXT NOT NULL,
    bundle TEXT NOT NULL,
    created BIGINT NOT NULL,
    data TEXT NOT NULL,
    evidence TEXT NOT NULL
);
CREATE INDEX proposals_by_state ON proposals (state, bundle);
