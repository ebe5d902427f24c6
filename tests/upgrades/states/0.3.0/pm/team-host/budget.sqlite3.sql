BEGIN TRANSACTION;
CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, booked_on TEXT NOT NULL, settled_on TEXT, tokens INTEGER, usd REAL, counts INTEGER NOT NULL DEFAULT 1);
INSERT INTO "runs" VALUES(1,'2026-12-31','2026-12-31',NULL,NULL,1);
CREATE INDEX runs_by_booking ON runs (booked_on);
CREATE INDEX runs_by_settling ON runs (settled_on);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',1);
COMMIT;
PRAGMA user_version = 2;
