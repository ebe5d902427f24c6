BEGIN TRANSACTION;
CREATE TABLE messages (
        turn INTEGER NOT NULL, position INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (turn, position)
    );
INSERT INTO "messages" VALUES(1,0,'{"role":"user","text":"Hello."}');
INSERT INTO "messages" VALUES(1,1,'{"role":"assistant","text":"Hello to you.","usage":{"input_tokens":100,"output_tokens":20,"cost_usd":null}}');
INSERT INTO "messages" VALUES(2,0,'{"role":"user","text":"Still there?"}');
CREATE TABLE turns (
        number INTEGER PRIMARY KEY, context_id TEXT NOT NULL, turn_id TEXT NOT NULL, started_at TEXT NOT NULL,
        title TEXT NOT NULL, origin TEXT NOT NULL DEFAULT 'caller', halt TEXT, UNIQUE (context_id, turn_id)
    );
INSERT INTO "turns" VALUES(1,'talk','88d7c4125896c94162b26bd59dfe216e','2026-12-31T13:11:25.082270+00:00','Hello.','caller',NULL);
INSERT INTO "turns" VALUES(2,'broken','01bde6208e104c16bf2adf151be9d70a','2026-12-31T13:11:25.286643+00:00','Still there?','chat','{"why":"failed","detail":"The model gateway at @OTHER_URL@/v1 answered 402 (Out of credit); add credit at the gateway.","partial":"","in_doubt":true}');
CREATE INDEX turns_in_order ON turns (context_id, number);
CREATE INDEX halted_chats ON turns (number) WHERE origin = 'chat' AND halt IS NOT NULL
    ;
COMMIT;
PRAGMA user_version = 2;
