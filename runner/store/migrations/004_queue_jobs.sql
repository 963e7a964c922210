-- +goose Up
-- River counts an item's tries and knows who is running it.
ALTER TABLE items DROP COLUMN claims;
ALTER TABLE items DROP COLUMN tries;
ALTER TABLE items DROP COLUMN owner;
-- job_token is shared with the one River job that may run the item, and is empty while it has none.
ALTER TABLE items ADD COLUMN job_token TEXT NOT NULL DEFAULT '';
-- Jobs are made through River's API, so this leaves word for whoever next opens the queue.
INSERT INTO settings SELECT 'items_need_jobs', '' WHERE EXISTS (SELECT 1 FROM items);
