BEGIN TRANSACTION;
CREATE TABLE events (id INTEGER PRIMARY KEY, feature_id TEXT NOT NULL, at TEXT NOT NULL,
        kind TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE runs (id INTEGER PRIMARY KEY, feature_id TEXT NOT NULL, started TEXT NOT NULL,
        ended TEXT, failure TEXT, tokens INTEGER, cost_usd REAL);
CREATE TABLE switches (name TEXT PRIMARY KEY);
CREATE TABLE work (feature_id TEXT PRIMARY KEY, work TEXT NOT NULL);
CREATE INDEX runs_by_feature ON runs (feature_id);
CREATE INDEX runs_by_start ON runs (started);
CREATE INDEX events_by_feature ON events (feature_id);
COMMIT;
PRAGMA user_version = 1;
