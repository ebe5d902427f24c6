BEGIN TRANSACTION;
CREATE TABLE events (id INTEGER PRIMARY KEY, feature_id TEXT NOT NULL, at TEXT NOT NULL,
        kind TEXT NOT NULL, text TEXT NOT NULL);
INSERT INTO "events" VALUES(1,'bd-xtumbo','2026-12-31T13:11:19.586482+00:00','claimed','Claimed: A feature');
INSERT INTO "events" VALUES(2,'bd-xtumbo','2026-12-31T13:11:20.332699+00:00','coder_started','Coder run 1 started in @ROOT@/homes/pm/members/standing/boards/01e5afeac63b/workspaces/bd-xtumbo.');
INSERT INTO "events" VALUES(3,'bd-xtumbo','2026-12-31T13:11:20.673260+00:00','coder_ended','Coder run 1 exited with status 1.');
INSERT INTO "events" VALUES(4,'bd-xtumbo','2026-12-31T13:11:21.009672+00:00','blocked','The coder exited with status 1. Mend the cause or the spec and unblock it, or finish and merge feat/bd-xtumbo by hand.');
CREATE TABLE issues (key TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE merges (feature_id TEXT PRIMARY KEY, work TEXT NOT NULL);
CREATE TABLE runs (id INTEGER PRIMARY KEY, feature_id TEXT NOT NULL, started TEXT NOT NULL,
        ended TEXT, failure TEXT, tokens INTEGER, cost_usd REAL);
INSERT INTO "runs" VALUES(1,'bd-xtumbo','2026-12-31T13:11:20.286412+00:00','2026-12-31T13:11:20.647733+00:00','exited with status 1',NULL,NULL);
CREATE TABLE searched (id INTEGER PRIMARY KEY, base TEXT NOT NULL);
CREATE TABLE switches (name TEXT PRIMARY KEY);
CREATE TABLE work (feature_id TEXT PRIMARY KEY, work TEXT NOT NULL);
INSERT INTO "work" VALUES('bd-xtumbo','{"feature_id":"bd-xtumbo","branch_prefix":"feat/","claimant":"protoagent/standing","stage":"code","head":"2d24513d0d34a24346dbd60fdb8553f75a97a649","base":"5cc01f6dfa8f9e35e5f28a39fd1625491ba0b701","seen":{"workspace":"2d24513d0d34a24346dbd60fdb8553f75a97a649","checkout":"2d24513d0d34a24346dbd60fdb8553f75a97a649"},"unshown":false,"answering":"","joining":"","built_from":"1c4fc6e441d5a9b50be8bdc8858b2609","theirs":[],"coded":true,"as_is":false,"failed_run":{"start":"","end":"2d24513d0d34a24346dbd60fdb8553f75a97a649"},"interrupted":false,"screened":null,"message":"","left_out":[],"passed_trees":[],"offer":{"branch":"feat/bd-xtumbo","head":"2d24513d0d34a24346dbd60fdb8553f75a97a649","state":"open","number":null,"url":"","merge_commit":"","by_content":false,"checks":"none","failed_checks":"","requested_changes":[],"hold":null},"queued":"","caught_up":"","push_refused":false,"feedback":{"kind":"coder","id":"coder","summary":"The coder exited with status 1.","detail":"","needs_base":false,"may_need_nothing":false},"answered":[],"rounds":{}}');
CREATE TABLE "work_in_worktrees" (feature_id TEXT PRIMARY KEY, work TEXT NOT NULL);
CREATE INDEX runs_by_feature ON runs (feature_id);
CREATE INDEX runs_by_start ON runs (started);
CREATE INDEX events_by_feature ON events (feature_id);
COMMIT;
PRAGMA user_version = 3;
