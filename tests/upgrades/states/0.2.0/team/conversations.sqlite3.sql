BEGIN TRANSACTION;
CREATE TABLE messages (
        turn INTEGER NOT NULL, position INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (turn, position)
    );
INSERT INTO "messages" VALUES(1,0,'{"role":"user","text":"Hello."}');
INSERT INTO "messages" VALUES(1,1,'{"role":"assistant","text":"Hello to you.","usage":{"input_tokens":100,"output_tokens":20,"cost_usd":null}}');
CREATE TABLE turns (
        number INTEGER PRIMARY KEY, context_id TEXT NOT NULL, turn_id TEXT NOT NULL, started_at TEXT NOT NULL,
        title TEXT NOT NULL, UNIQUE (context_id, turn_id)
    );
INSERT INTO "turns" VALUES(1,'talk','33c7278d93c51f3f747006ac143b1fa8','2026-12-29T13:45:03.092033+00:00','Hello.');
CREATE INDEX turns_in_order ON turns (context_id, number);
COMMIT;
PRAGMA user_version = 1;
