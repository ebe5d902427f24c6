BEGIN TRANSACTION;
CREATE TABLE events (id INTEGER PRIMARY KEY, feature_id TEXT NOT NULL, at TEXT NOT NULL,
        kind TEXT NOT NULL, text TEXT NOT NULL);
INSERT INTO "events" VALUES(1,'bd-5qxbcj','2026-12-29T10:00:30.208088+00:00','claimed','Claimed: A feature');
INSERT INTO "events" VALUES(2,'bd-5qxbcj','2026-12-29T10:00:30.440448+00:00','coder_started','Coder run 1 started in @ROOT@/homes/pm/members/standing/boards/6573a53a74e2/workspaces/bd-5qxbcj.');
INSERT INTO "events" VALUES(3,'bd-5qxbcj','2026-12-29T10:00:30.558840+00:00','coder_ended','Coder run 1 exited with status 1.');
INSERT INTO "events" VALUES(4,'bd-5qxbcj','2026-12-29T10:00:30.713998+00:00','blocked','The coder exited with status 1. Mend the cause or the spec and unblock it, or finish and merge feat/bd-5qxbcj by hand.');
CREATE TABLE merges (feature_id TEXT PRIMARY KEY, work TEXT NOT NULL);
CREATE TABLE runs (id INTEGER PRIMARY KEY, feature_id TEXT NOT NULL, started TEXT NOT NULL,
        ended TEXT, failure TEXT, tokens INTEGER, cost_usd REAL);
INSERT INTO "runs" VALUES(1,'bd-5qxbcj','2026-12-29T10:00:30.426722+00:00','2026-12-29T10:00:30.555363+00:00','exited with status 1',NULL,NULL);
CREATE TABLE searched (id INTEGER PRIMARY KEY, base TEXT NOT NULL);
CREATE TABLE switches (name TEXT PRIMARY KEY);
CREATE TABLE work (feature_id TEXT PRIMARY KEY, work TEXT NOT NULL);
INSERT INTO "work" VALUES('bd-5qxbcj','{"feature_id":"bd-5qxbcj","claimant":"protoagent/standing","stage":"code","head":"5e8f9675f6240bc934d13d3d07412772d9096441","base":"dfb79665a5edcbf59a6951646cf182e8c6cd5577","seen":{"workspace":"5e8f9675f6240bc934d13d3d07412772d9096441","checkout":"5e8f9675f6240bc934d13d3d07412772d9096441"},"unshown":false,"answering":"","joining":"","built_from":"1c4fc6e441d5a9b50be8bdc8858b2609","failed_run":{"start":"","end":"5e8f9675f6240bc934d13d3d07412772d9096441"},"screened":null,"message":"","left_out":[],"passed_trees":[],"offer":{"branch":"feat/bd-5qxbcj","head":"5e8f9675f6240bc934d13d3d07412772d9096441","state":"open","number":null,"url":"","merge_commit":"","by_content":false,"checks":"none","failed_checks":"","requested_changes":[]},"feedback":{"kind":"coder","id":"coder","summary":"The coder exited with status 1.","detail":"","needs_base":false},"answered":[],"rounds":{}}');
CREATE TABLE "work_in_worktrees" (feature_id TEXT PRIMARY KEY, work TEXT NOT NULL);
CREATE INDEX runs_by_feature ON runs (feature_id);
CREATE INDEX runs_by_start ON runs (started);
CREATE INDEX events_by_feature ON events (feature_id);
COMMIT;
PRAGMA user_version = 2;
