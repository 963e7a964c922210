-- +goose Up
CREATE TABLE batches (id TEXT PRIMARY KEY, updated BIGINT NOT NULL, data TEXT NOT NULL);
-- row_keys are the ledger's keys of some rows that a list has had, with a space between them.
CREATE TABLE batch_rows (batch TEXT NOT NULL, row_keys TEXT NOT NULL);
CREATE INDEX batch_rows_by_batch ON batch_rows (batch);
ALTER TABLE items ADD COLUMN outcome TEXT NOT NULL DEFAULT '';
-- Lists that were run before are found from their runs, which this leaves word to do.
INSERT INTO settings SELECT 'runs_need_batches', '' WHERE EXISTS (SELECT 1 FROM runs);
-- Writes have other keys from here on, which an older program would not find.
INSERT INTO settings VALUES ('ledger_format', '2');
