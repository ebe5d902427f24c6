BEGIN TRANSACTION;
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('41ac91eb-be3f-4cb8-9da8-b8894cbeaec2','1',1798722685000,1798722685000,'protoagent');
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
INSERT INTO "operation_outputs" VALUES('df8c517f272d1a5a',1,'inventory','gASVCAYAAAAAAABYAQYAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJydW5fYXRcIjpcIjIwMjYtMTItMzFUMTM6MTE6MjVaXCIsXCJwaW5uZWRcIjp7XCJzb3VyY2VcIjpcInh4eHh4eHh4eHh4eHh4eHgvZXN0YXRlXCIsXCJjb21taXRcIjpcImE3MWNjNWU2NTRmZmUyYjJhNDBlYmJlYjU2NzE0ZDRlZWVjMjA4YmNcIixcInJlbW90ZVwiOm51bGwsXCJicmFuY2hcIjpcIm1haW5cIixcImRpcnR5XCI6ZmFsc2UsXCJoYXNfaGlzdG9yeVwiOnRydWV9LFwiZ2l0X3ZlcnNpb25cIjpcIjIuMzkuNVwiLFwiaW52ZW50b3J5XCI6e1wicm9vdFwiOlwiLlwiLFwiZGVwdGhfY2FwXCI6MyxcImRlcHRoX2NhcF9oaXRcIjpmYWxzZSxcImRpcnNfdHJ1bmNhdGVkX2F0X2NhcFwiOltdLFwiZGV0ZWN0b3JzX21hdGNoZWRcIjpbXCJwYWNrYWdlLmpzb25cIl0sXCJleGNsdWRlZF9kaXJzXCI6W10sXCJpbmNsdWRlX3BhdGhzX21pc3NpbmdcIjpbXSxcImV4Y2x1ZGVfcGF0aHNfbWlzc2luZ1wiOltdLFwiZW9sX3RhYmxlXCI6bnVsbCxcImVvbF9kYXRlZFwiOm51bGwsXCJjb3VudFwiOjEsXCJvdXRzaWRlXCI6e1wic2VydmljZXNcIjpbXSxcImRvY3VtZW50c1wiOltdLFwib3RoZXJzXCI6W119LFwiYXNfb2ZcIjpcIjIwMjYtMTItMzFcIixcImhpc3RvcnlcIjpcIndob2xlXCIsXCJyb290X2hhc19tYW5pZmVzdFwiOmZhbHNlLFwic3VibW9kdWxlc1wiOltdLFwicHJvamVjdHNcIjpbe1wicGF0aFwiOlwid2ViXCIsXCJyYW5rXCI6MSxcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJ3ZWIvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMTItMzFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJ3ZWIvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcIndlYi9wYWNrYWdlLmpzb25cIixcInN0YWtlc1wiOm51bGx9XX0sXCJyZWZlcnJhbHNcIjpudWxsLFwiY2FsbGFibGVfbGVuc2VzXCI6e1wiZG9jcy1jdXJyZW5jeS1yZXZpZXdcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJyZXBvLWNvZGUtaGVhbHRoLXJldmlld1wiOlwicmVwby1jb2RlLWhlYWx0aC1yZXZpZXdcIixcInJlbGVhc2Utc2VjdXJpdHktYXVkaXRcIjpcInJlbGVhc2Utc2VjdXJpdHktYXVkaXRcIn19Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798722685902,1798722686002,'py_pickle','protoagent',1798722686000);
INSERT INTO "operation_outputs" VALUES('df8c517f272d1a5a',2,'start docs-currency-review','gASVBwEAAAAAAABYAAEAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjBiZjg4YWMwMTdkYjVmYmZcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJsYWJlbFwiOlwid2VifGRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0ZVwiOlwiUEVORElOR1wiLFwicmVhc29uXCI6XCJcIixcImRldGFpbFwiOlwiXCIsXCJjb3N0X3VzZFwiOjAuMCxcInJlc3VsdFwiOm51bGx9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798722686017,1798722686036,'py_pickle','protoagent',1798722686000);
INSERT INTO "operation_outputs" VALUES('df8c517f272d1a5a',3,'deadline of the children','gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjAyNi0xMi0zMVQxOToxMToyNi4wNjQzNjVaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798722686048,1798722686065,'py_pickle','protoagent',1798722686000);
INSERT INTO "operation_outputs" VALUES('0bf88ac017db5fbf',1,'analyse','gASVgQsAAAAAAABYegsAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJlbnZlbG9wZVwiOntcInNjaGVtYVwiOlwicHJlbG9vcC5yZXZpZXcuZG9jc2N1cnJlbmN5L3YxXCIsXCJmbG93XCI6XCJkb2NzLWN1cnJlbmN5LXJldmlld1wiLFwic3RhdHVzXCI6XCJzdWNjZXNzXCIsXCJydW5fYXRcIjpcIjIwMjYtMTItMzFUMDA6MDA6MDBaXCIsXCJnaXRcIjp7XCJyZW1vdGVcIjpudWxsLFwiY29tbWl0XCI6XCJhNzFjYzVlNjU0ZmZlMmIyYTQwZWJiZWI1NjcxNGQ0ZWVlYzIwOGJjXCIsXCJicmFuY2hcIjpudWxsLFwiZGlydHlcIjpmYWxzZX0sXCJwcm9qZWN0X3BhdGhcIjpcIndlYlwiLFwidG9vbF92ZXJzaW9uc1wiOntcInByb3RvYWdlbnRcIjpcIjAuMi4wXCIsXCJtYXJrZG93bi1pdC1weVwiOlwiNC40LjBcIn0sXCJpbnB1dHNfZGVjbGFyZWRcIjp7XCJ0YXJnZXRfcmVwb19wYXRoXCI6XCJ4eHh4eHh4eHh4eHh4eHh4L2VzdGF0ZVwiLFwiY29tbWl0XCI6XCJhNzFjYzVlNjU0ZmZlMmIyYTQwZWJiZWI1NjcxNGQ0ZWVlYzIwOGJjXCIsXCJwcm9qZWN0X3BhdGhcIjpcIndlYlwiLFwiZGVwdGhcIjpcInN0YW5kYXJkXCIsXCJhc19vZlwiOlwiMjAyNi0xMi0zMVwifSxcInJ1bm5lclwiOntcImtpbmRcIjpudWxsLFwiaWRcIjpudWxsfSxcInZlcmRpY3RcIjpcImZhaWxcIixcInN0YW5kaW5nXCI6XCJmYWlsXCIsXCJmaW5kaW5nc1wiOlt7XCJpZFwiOlwiZG9jczpjb21tYW5kOndlYi9SRUFETUUubWQ6bnBtLXJ1bi1zZXJ2ZS04YjI1ZTJcIixcInNldmVyaXR5XCI6XCJoaWdoXCIsXCJ0aXRsZVwiOlwiUkVBRE1FLm1kIHNheXMgXFxcIm5wbSBydW4gc2VydmVcXFwiLCBidXQgcGFja2FnZS5qc29uIGhhcyBubyBzY3JpcHQgc2VydmVcIixcImV2aWRlbmNlXCI6XCJ3ZWIvUkVBRE1FLm1kOjRcIixcInJlY29tbWVuZGF0aW9uXCI6XCJDb3JyZWN0IHRoZSBkb2NzIG9yIHRoZSBjb2RlLlwifV0sXCJ1bmNoZWNrZWRcIjpbXSxcImNoZWNrZWRfbm90aGluZ1wiOlwiXCIsXCJjb3VudHNcIjp7XCJob2xkc1wiOjAsXCJkcmlmdGVkXCI6MSxcIm5vdF9jaGVja2FibGVcIjowLFwiYnlfc2V2ZXJpdHlcIjp7XCJoaWdoXCI6MSxcIm1lZGl1bVwiOjAsXCJsb3dcIjowfSxcImJ5X3R5cGVcIjp7XCJjb21tYW5kXCI6MSxcImVudHJ5X3BvaW50XCI6MCxcInNlcnZpY2VcIjowLFwiZGVwZW5kZW5jeVwiOjAsXCJlbnZfdmFyXCI6MCxcImxpbmtcIjowfX0sXCJkcmlmdFwiOm51bGwsXCJjaGVja3NcIjpbe1wibmFtZVwiOlwiY29tbWFuZF9jbGFpbXNcIixcInBhc3NlZFwiOmZhbHNlLFwic2tpcHBlZFwiOmZhbHNlLFwiZGV0YWlsc1wiOlwiMCBvZiAxIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImVudHJ5X3BvaW50X2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJzZXJ2aWNlX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJkZXBlbmRlbmN5X2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJlbnZfdmFyX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJsaW5rX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJmcmVlemVfZmxvb3JcIixcInBhc3NlZFwiOmZhbHNlLFwic2tpcHBlZFwiOnRydWUsXCJkZXRhaWxzXCI6XCJObyBlYXJsaWVyIHJlc3VsdCB0byBjb21wYXJlIHdpdGguXCJ9XSxcImFzc2Vzc21lbnRzXCI6W10sXCJhcnRpZmFjdHNcIjp7XCJyZXBvcnRcIjpcImV2aWRlbmNlL2RvY3MtY3VycmVuY3ktcmVwb3J0Lm1kXCIsXCJmaW5kaW5nc1wiOlwiZXZpZGVuY2UvZmluZGluZ3MuanNvblwiLFwiaW52ZW50b3J5XCI6XCJldmlkZW5jZS9pbnZlbnRvcnkuanNvblwiLFwicmVnaXN0ZXJcIjpcImV2aWRlbmNlL2NsYWltcy1yZWdpc3Rlci5tZFwifSxcInByb2plY3RcIjp7XCJwYXRoXCI6XCJ3ZWJcIixcImRvY3VtZW50c1wiOlt7XCJwYXRoXCI6XCJ3ZWIvUkVBRE1FLm1kXCIsXCJsaW5lc1wiOjUsXCJyZWFkXCI6dHJ1ZX1dfSxcImNsYWltc1wiOlt7XCJpZFwiOlwiZG9jczpjb21tYW5kOndlYi9SRUFETUUubWQ6bnBtLXJ1bi1zZXJ2ZS04YjI1ZTJcIixcInR5cGVcIjpcImNvbW1hbmRcIixcImNsYWltXCI6XCJucG0gcnVuIHNlcnZlXCIsXCJkb2NcIjpcIndlYi9SRUFETUUubWQ6NFwiLFwic3RhdHVzXCI6XCJkcmlmdGVkXCIsXCJjb2RlX3Nob3dzXCI6XCJwYWNrYWdlLmpzb24gaGFzIG5vIHNjcmlwdCBzZXJ2ZVwiLFwiZXZpZGVuY2VcIjpcIndlYi9wYWNrYWdlLmpzb246MVwiLFwic2VhcmNoXCI6e1wicGF0dGVyblwiOlwic2VydmVcIixcInNjb3BlXCI6XCJ3ZWJcIixcIm1hdGNoZXNcIjpbXX0sXCJzZXZlcml0eVwiOlwiaGlnaFwiLFwicmVhc29uXCI6bnVsbH1dLFwiY292ZXJhZ2VcIjp7XCJkb2N1bWVudHNfdG90YWxcIjoxLFwiZG9jdW1lbnRzX3JlYWRcIjoxLFwicGxhbl9jb21wbGV0ZWRcIjp0cnVlLFwiY2xhaW1zX2V4dHJhY3RlZFwiOjEsXCJ1bnN1cHBvcnRlZF9zdGF0ZW1lbnRzX3NraXBwZWRcIjowLFwibm90X3Jldmlld2VkXCI6W119LFwiZGlzY2xhaW1lclwiOlwiVGhpcyBpcyBhbiBhdXRvbWF0ZWQgcmV2aWV3IG9mIHdoYXQgdGhlIHJlcG9zaXRvcnkgc2hvd3MuIEl0IGlzIG5vdCBhIGNlcnRpZmljYXRpb24sIGFuZCBub3QgbGVnYWwgYWR2aWNlLlwifSxcInJlZnVzYWxcIjpcIlwiLFwiY29kZVwiOlwiXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798722686058,1798722686702,'py_pickle','protoagent',1798722686000);
INSERT INTO "operation_outputs" VALUES('df8c517f272d1a5a',4,'wait for the children','gASVKQwAAAAAAABYIgwAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJjaGlsZHJlblwiOlt7XCJleGVjdXRpb25faWRcIjpcIjBiZjg4YWMwMTdkYjVmYmZcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJsYWJlbFwiOlwid2VifGRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0ZVwiOlwiU1VDQ0VFREVEXCIsXCJyZWFzb25cIjpcIlwiLFwiZGV0YWlsXCI6XCJcIixcImNvc3RfdXNkXCI6MC4wLFwicmVzdWx0XCI6e1wic2NoZW1hXCI6XCJwcmVsb29wLnJldmlldy5kb2NzY3VycmVuY3kvdjFcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0dXNcIjpcInN1Y2Nlc3NcIixcInJ1bl9hdFwiOlwiMjAyNi0xMi0zMVQwMDowMDowMFpcIixcImdpdFwiOntcInJlbW90ZVwiOm51bGwsXCJjb21taXRcIjpcImE3MWNjNWU2NTRmZmUyYjJhNDBlYmJlYjU2NzE0ZDRlZWVjMjA4YmNcIixcImJyYW5jaFwiOm51bGwsXCJkaXJ0eVwiOmZhbHNlfSxcInByb2plY3RfcGF0aFwiOlwid2ViXCIsXCJ0b29sX3ZlcnNpb25zXCI6e1wicHJvdG9hZ2VudFwiOlwiMC4yLjBcIixcIm1hcmtkb3duLWl0LXB5XCI6XCI0LjQuMFwifSxcImlucHV0c19kZWNsYXJlZFwiOntcInRhcmdldF9yZXBvX3BhdGhcIjpcInh4eHh4eHh4eHh4eHh4eHgvZXN0YXRlXCIsXCJjb21taXRcIjpcImE3MWNjNWU2NTRmZmUyYjJhNDBlYmJlYjU2NzE0ZDRlZWVjMjA4YmNcIixcInByb2plY3RfcGF0aFwiOlwid2ViXCIsXCJkZXB0aFwiOlwic3RhbmRhcmRcIixcImFzX29mXCI6XCIyMDI2LTEyLTMxXCJ9LFwicnVubmVyXCI6e1wia2luZFwiOm51bGwsXCJpZFwiOm51bGx9LFwidmVyZGljdFwiOlwiZmFpbFwiLFwic3RhbmRpbmdcIjpcImZhaWxcIixcImZpbmRpbmdzXCI6W3tcImlkXCI6XCJkb2NzOmNvbW1hbmQ6d2ViL1JFQURNRS5tZDpucG0tcnVuLXNlcnZlLThiMjVlMlwiLFwic2V2ZXJpdHlcIjpcImhpZ2hcIixcInRpdGxlXCI6XCJSRUFETUUubWQgc2F5cyBcXFwibnBtIHJ1biBzZXJ2ZVxcXCIsIGJ1dCBwYWNrYWdlLmpzb24gaGFzIG5vIHNjcmlwdCBzZXJ2ZVwiLFwiZXZpZGVuY2VcIjpcIndlYi9SRUFETUUubWQ6NFwiLFwicmVjb21tZW5kYXRpb25cIjpcIkNvcnJlY3QgdGhlIGRvY3Mgb3IgdGhlIGNvZGUuXCJ9XSxcInVuY2hlY2tlZFwiOltdLFwiY2hlY2tlZF9ub3RoaW5nXCI6XCJcIixcImNvdW50c1wiOntcImhvbGRzXCI6MCxcImRyaWZ0ZWRcIjoxLFwibm90X2NoZWNrYWJsZVwiOjAsXCJieV9zZXZlcml0eVwiOntcImhpZ2hcIjoxLFwibWVkaXVtXCI6MCxcImxvd1wiOjB9LFwiYnlfdHlwZVwiOntcImNvbW1hbmRcIjoxLFwiZW50cnlfcG9pbnRcIjowLFwic2VydmljZVwiOjAsXCJkZXBlbmRlbmN5XCI6MCxcImVudl92YXJcIjowLFwibGlua1wiOjB9fSxcImRyaWZ0XCI6bnVsbCxcImNoZWNrc1wiOlt7XCJuYW1lXCI6XCJjb21tYW5kX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6ZmFsc2UsXCJkZXRhaWxzXCI6XCIwIG9mIDEgaG9sZC5cIn0se1wibmFtZVwiOlwiZW50cnlfcG9pbnRfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcInNlcnZpY2VfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImRlcGVuZGVuY3lfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImVudl92YXJfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImxpbmtfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImZyZWV6ZV9mbG9vclwiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIk5vIGVhcmxpZXIgcmVzdWx0IHRvIGNvbXBhcmUgd2l0aC5cIn1dLFwiYXNzZXNzbWVudHNcIjpbXSxcImFydGlmYWN0c1wiOntcInJlcG9ydFwiOlwiZXZpZGVuY2UvZG9jcy1jdXJyZW5jeS1yZXBvcnQubWRcIixcImZpbmRpbmdzXCI6XCJldmlkZW5jZS9maW5kaW5ncy5qc29uXCIsXCJpbnZlbnRvcnlcIjpcImV2aWRlbmNlL2ludmVudG9yeS5qc29uXCIsXCJyZWdpc3RlclwiOlwiZXZpZGVuY2UvY2xhaW1zLXJlZ2lzdGVyLm1kXCJ9LFwicHJvamVjdFwiOntcInBhdGhcIjpcIndlYlwiLFwiZG9jdW1lbnRzXCI6W3tcInBhdGhcIjpcIndlYi9SRUFETUUubWRcIixcImxpbmVzXCI6NSxcInJlYWRcIjp0cnVlfV19LFwiY2xhaW1zXCI6W3tcImlkXCI6XCJkb2NzOmNvbW1hbmQ6d2ViL1JFQURNRS5tZDpucG0tcnVuLXNlcnZlLThiMjVlMlwiLFwidHlwZVwiOlwiY29tbWFuZFwiLFwiY2xhaW1cIjpcIm5wbSBydW4gc2VydmVcIixcImRvY1wiOlwid2ViL1JFQURNRS5tZDo0XCIsXCJzdGF0dXNcIjpcImRyaWZ0ZWRcIixcImNvZGVfc2hvd3NcIjpcInBhY2thZ2UuanNvbiBoYXMgbm8gc2NyaXB0IHNlcnZlXCIsXCJldmlkZW5jZVwiOlwid2ViL3BhY2thZ2UuanNvbjoxXCIsXCJzZWFyY2hcIjp7XCJwYXR0ZXJuXCI6XCJzZXJ2ZVwiLFwic2NvcGVcIjpcIndlYlwiLFwibWF0Y2hlc1wiOltdfSxcInNldmVyaXR5XCI6XCJoaWdoXCIsXCJyZWFzb25cIjpudWxsfV0sXCJjb3ZlcmFnZVwiOntcImRvY3VtZW50c190b3RhbFwiOjEsXCJkb2N1bWVudHNfcmVhZFwiOjEsXCJwbGFuX2NvbXBsZXRlZFwiOnRydWUsXCJjbGFpbXNfZXh0cmFjdGVkXCI6MSxcInVuc3VwcG9ydGVkX3N0YXRlbWVudHNfc2tpcHBlZFwiOjAsXCJub3RfcmV2aWV3ZWRcIjpbXX0sXCJkaXNjbGFpbWVyXCI6XCJUaGlzIGlzIGFuIGF1dG9tYXRlZCByZXZpZXcgb2Ygd2hhdCB0aGUgcmVwb3NpdG9yeSBzaG93cy4gSXQgaXMgbm90IGEgY2VydGlmaWNhdGlvbiwgYW5kIG5vdCBsZWdhbCBhZHZpY2UuXCJ9fV19Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798722686083,1798722686773,'py_pickle','protoagent',1798722686000);
INSERT INTO "operation_outputs" VALUES('df8c517f272d1a5a',5,'deadline of follow_ups','gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjAyNy0wMS0wM1QxMzoxMToyNi44MTQ2NTNaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798722686810,1798722686816,'py_pickle','protoagent',1798722686000);
INSERT INTO "operation_outputs" VALUES('df8c517f272d1a5a',6,'ask follow_ups','gASVhAEAAAAAAABYfQEAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJzdGF0dXNcIjpcImFuc3dlcmVkXCIsXCJhbnN3ZXJcIjp7XCJhcHByb3ZlZFwiOltcInBvcnRmb2xpbzp3ZWI6ZG9jcy1jb21tYW5kLXJlYWRtZS1tZC1ucG0tcnVuLXNlcnZlLThiMjVlMi03NmQxMmZcIl0sXCJhdXRob3JcIjpcInRva2VuXCIsXCJkYXRlXCI6XCIyMDI2LTEyLTMxXCJ9LFwicmVxdWVzdF9pZFwiOlwiOTFmYjVhOGM3MmM2ZWE1ZlwiLFwiZXhwaXJlc19hdFwiOlwiMjAyNy0wMS0wM1QxMzoxMToyNi44MjA0MDlaXCIsXCJhbnN3ZXJlZF9ieVwiOlwidG9rZW5cIixcImFuc3dlcmVkX2F0XCI6XCIyMDI2LTEyLTMxVDEzOjExOjI2LjkxNjkwN1pcIn0iLCJzdGF0dXMiOjAsImNvZGUiOiIiLCJkZXRhaWwiOiIifZQu',NULL,NULL,1798722686823,1798722686930,'py_pickle','protoagent',1798722686000);
INSERT INTO "operation_outputs" VALUES('df8c517f272d1a5a',7,'file the follow-ups','gASViwEAAAAAAABYhAEAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJvdXRjb21lXCI6XCJmaWxlZFwiLFwicmVhc29uXCI6XCJcIixcImNvbnNpZGVyZWRcIjoxLFwiZmlsZWRcIjoxLFwiYWxyZWFkeV9maWxlZFwiOjAsXCJmYWlsZWRcIjowLFwibm90X2ZpbGVkXCI6MCxcInRyYWNrZXJcIjpcImJvYXJkXCIsXCJwcm9qZWN0XCI6XCJvbGRlclwiLFwicm93c1wiOlt7XCJpZFwiOlwicG9ydGZvbGlvOndlYjpkb2NzLWNvbW1hbmQtcmVhZG1lLW1kLW5wbS1ydW4tc2VydmUtOGIyNWUyLTc2ZDEyZlwiLFwib3V0Y29tZVwiOlwiZmlsZWRcIixcInJlYXNvblwiOlwiXCIsXCJpc3N1ZVwiOntcImtleVwiOlwidXAtMnhcIixcInVybFwiOm51bGx9fV19Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798722687181,1798722687296,'py_pickle','protoagent',1798722687000);
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('df8c517f272d1a5a','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBkZjhjNTE3ZjI3MmQxYTVhlIWUjAZrd2FyZ3OUfZR1Lg==',1798722685000);
INSERT INTO "workflow_input" VALUES('0bf88ac017db5fbf','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBAwYmY4OGFjMDE3ZGI1ZmJmlIWUjAZrd2FyZ3OUfZR1Lg==',1798722686000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('0bf88ac017db5fbf','gAROLg==',NULL,1798722686000);
INSERT INTO "workflow_output" VALUES('df8c517f272d1a5a','gAROLg==',NULL,1798722687000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('df8c517f272d1a5a','SUCCESS','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798722685000,1798722687000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798722687000,'null',NULL,NULL,0,'protoagent','df0c1f23-fe9e-4113-ad74-f910733fc3d0',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('0bf88ac017db5fbf','SUCCESS','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798722686000,1798722686000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798722686000,'null',NULL,NULL,0,'protoagent','f698a4d7-cc43-4236-a6ba-9d8fb959bd0a',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
COMMIT;
PRAGMA user_version = 0;
