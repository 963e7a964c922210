-- +goose Up
-- expired is 1 once a row's copy of a record's data has been taken out.
ALTER TABLE runs ADD COLUMN expired INTEGER NOT NULL DEFAULT 0;
CREATE INDEX runs_unexpired ON runs (started) WHERE expired = 0;
ALTER TABLE proposals ADD COLUMN expired INTEGER NOT NULL DEFAULT 0;
CREATE INDEX items_unexpired ON items (ended) WHERE params <> '{}' AND state IN ('done', 'stopped');
