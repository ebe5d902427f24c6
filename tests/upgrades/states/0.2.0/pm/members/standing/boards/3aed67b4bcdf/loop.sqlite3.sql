BEGIN TRANSACTION;
CREATE TABLE events (id INTEGER PRIMARY KEY, feature_id TEXT NOT NULL, at TEXT NOT NULL,
        kind TEXT NOT NULL, text TEXT NOT NULL);
INSERT INTO "events" VALUES(1,'bd-jkrstm','2026-12-29T13:45:01.641429+00:00','claimed','Claimed: A feature');
INSERT INTO "events" VALUES(2,'bd-jkrstm','2026-12-29T13:45:01.768574+00:00','coder_started','Coder run 1 started in @ROOT@/homes/pm/members/standing/boards/3aed67b4bcdf/workspaces/bd-jkrstm.');
INSERT INTO "events" VALUES(3,'bd-jkrstm','2026-12-29T13:45:01.872606+00:00','coder_ended','Coder run 1 exited with status 1.');
INSERT INTO "events" VALUES(4,'bd-jkrstm','2026-12-29T13:45:01.947886+00:00','blocked','The coder exited with status 1. Mend the cause or the spec and unblock it, or finish and merge feat/bd-jkrstm by hand.');
CREATE TABLE merges (feature_id TEXT PRIMARY KEY, work TEXT NOT NULL);
CREATE TABLE runs (id INTEGER PRIMARY KEY, feature_id TEXT NOT NULL, started TEXT NOT NULL,
        ended TEXT, failure TEXT, tokens INTEGER, cost_usd REAL);
INSERT INTO "runs" VALUES(1,'bd-jkrstm','2026-12-29T13:45:01.764386+00:00','2026-12-29T13:45:01.871016+00:00','exited with status 1',NULL,NULL);
CREATE TABLE searched (id INTEGER PRIMARY KEY, base TEXT NOT NULL);
CREATE TABLE switches (name TEXT PRIMARY KEY);
CREATE TABLE work (feature_id TEXT PRIMARY KEY, work TEXT NOT NULL);
INSERT INTO "work" VALUES('bd-jkrstm','{"feature_id":"bd-jkrstm","claimant":"protoagent/standing","stage":"code","head":"a26ad22a0ca807101d3cf08cbaba4a71b056fd4d","base":"b4922057c4334db56e95bdf711d701b576d7bdaa","seen":{"workspace":"a26ad22a0ca807101d3cf08cbaba4a71b056fd4d","checkout":"a26ad22a0ca807101d3cf08cbaba4a71b056fd4d"},"unshown":false,"answering":"","joining":"","built_from":"1c4fc6e441d5a9b50be8bdc8858b2609","theirs":[],"coded":true,"as_is":false,"failed_run":{"start":"","end":"a26ad22a0ca807101d3cf08cbaba4a71b056fd4d"},"screened":null,"message":"","left_out":[],"passed_trees":[],"offer":{"branch":"feat/bd-jkrstm","head":"a26ad22a0ca807101d3cf08cbaba4a71b056fd4d","state":"open","number":null,"url":"","merge_commit":"","by_content":false,"checks":"none","failed_checks":"","requested_changes":[]},"feedback":{"kind":"coder","id":"coder","summary":"The coder exited with status 1.","detail":"","needs_base":false},"answered":[],"rounds":{}}');
CREATE TABLE "work_in_worktrees" (feature_id TEXT PRIMARY KEY, work TEXT NOT NULL);
CREATE INDEX runs_by_feature ON runs (feature_id);
CREATE INDEX runs_by_start ON runs (started);
CREATE INDEX events_by_feature ON events (feature_id);
COMMIT;
PRAGMA user_version = 2;
