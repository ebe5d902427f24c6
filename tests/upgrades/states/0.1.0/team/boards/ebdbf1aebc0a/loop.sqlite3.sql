BEGIN TRANSACTION;
CREATE TABLE events (id INTEGER PRIMARY KEY, feature_id TEXT NOT NULL, at TEXT NOT NULL,
        kind TEXT NOT NULL, text TEXT NOT NULL);
INSERT INTO "events" VALUES(1,'bd-va3fjy','2026-12-25T21:26:55.605057+00:00','claimed','Claimed: Merged');
INSERT INTO "events" VALUES(2,'bd-va3fjy','2026-12-25T21:26:56.179561+00:00','coder_started','Coder run 1 started in @ROOT@/homes/team/boards/ebdbf1aebc0a/worktrees/bd-va3fjy.');
INSERT INTO "events" VALUES(3,'bd-va3fjy','2026-12-25T21:26:56.338301+00:00','coder_ended','Coder run 1 finished.');
INSERT INTO "events" VALUES(4,'bd-va3fjy','2026-12-25T21:26:56.936933+00:00','offered','Offered c92ee832a0 as feat/bd-va3fjy.');
INSERT INTO "events" VALUES(5,'bd-va3fjy','2026-12-25T21:26:58.077101+00:00','merged','Merged into main as 4ce3a8813f.');
INSERT INTO "events" VALUES(6,'bd-8mcxnw','2026-12-25T21:26:58.627686+00:00','claimed','Claimed: Keyed');
INSERT INTO "events" VALUES(7,'bd-8mcxnw','2026-12-25T21:26:59.383867+00:00','coder_started','Coder run 1 started in @ROOT@/homes/team/boards/ebdbf1aebc0a/worktrees/bd-8mcxnw.');
INSERT INTO "events" VALUES(8,'bd-8mcxnw','2026-12-25T21:26:59.597356+00:00','coder_ended','Coder run 1 finished.');
INSERT INTO "events" VALUES(9,'bd-8mcxnw','2026-12-25T21:27:00.401679+00:00','offered','Offered 630858fbb7 as feat/bd-8mcxnw.');
INSERT INTO "events" VALUES(10,'bd-8mcxnw','2026-12-25T21:27:01.442885+00:00','merged','Merged into main as 630858fbb7.');
CREATE TABLE runs (id INTEGER PRIMARY KEY, feature_id TEXT NOT NULL, started TEXT NOT NULL,
        ended TEXT, failure TEXT, tokens INTEGER, cost_usd REAL);
INSERT INTO "runs" VALUES(1,'bd-va3fjy','2026-12-25T21:26:56.075211+00:00','2026-12-25T21:26:56.334454+00:00','',NULL,NULL);
INSERT INTO "runs" VALUES(2,'bd-8mcxnw','2026-12-25T21:26:59.145408+00:00','2026-12-25T21:26:59.592328+00:00','',NULL,NULL);
CREATE TABLE switches (name TEXT PRIMARY KEY);
INSERT INTO "switches" VALUES('paused');
CREATE TABLE work (feature_id TEXT PRIMARY KEY, work TEXT NOT NULL);
CREATE INDEX runs_by_feature ON runs (feature_id);
CREATE INDEX runs_by_start ON runs (started);
CREATE INDEX events_by_feature ON events (feature_id);
COMMIT;
PRAGMA user_version = 1;
