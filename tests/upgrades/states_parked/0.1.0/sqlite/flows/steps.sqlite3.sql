BEGIN TRANSACTION;
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('cd5b361b-4ddb-4634-8488-8384345f8134','1',1798700123000,1798700123000,'protoagent');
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
INSERT INTO "operation_outputs" VALUES('e13494a44f4a9963',1,'parent','gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700123688,1798700123722,'py_pickle','protoagent',1798700123000);
INSERT INTO "operation_outputs" VALUES('e13494a44f4a9963',2,'deadline of pick','gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjEyNi0xMi0wN1QwNzowNToyMy43NTk0MzlaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700123752,1798700123760,'py_pickle','protoagent',1798700123000);
INSERT INTO "operation_outputs" VALUES('b2d8322576d5ceef',1,'inventory','gASVWwkAAAAAAABYVAkAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJydW5fYXRcIjpcIjIxMjYtMTItMDdUMDY6NTU6MjNaXCIsXCJwaW5uZWRcIjp7XCJzb3VyY2VcIjpcIkBST09UQC9lc3RhdGVcIixcImNvbW1pdFwiOlwiNTAzOTU2MmE0Njc5YTZiODdmOTE1ZDY5MjE3MTk3NjliNGI0ZTczYVwiLFwicmVtb3RlXCI6bnVsbCxcImJyYW5jaFwiOlwibWFpblwiLFwiZGlydHlcIjpmYWxzZSxcImhhc19oaXN0b3J5XCI6dHJ1ZX0sXCJnaXRfdmVyc2lvblwiOlwiMi4zOS41XCIsXCJpbnZlbnRvcnlcIjp7XCJyb290XCI6XCIuXCIsXCJkZXB0aF9jYXBcIjozLFwiZGVwdGhfY2FwX2hpdFwiOmZhbHNlLFwiZGlyc190cnVuY2F0ZWRfYXRfY2FwXCI6W10sXCJkZXRlY3RvcnNfbWF0Y2hlZFwiOltcInBhY2thZ2UuanNvblwiXSxcImV4Y2x1ZGVkX2RpcnNcIjpbXSxcImluY2x1ZGVfcGF0aHNfbWlzc2luZ1wiOltdLFwiZXhjbHVkZV9wYXRoc19taXNzaW5nXCI6W10sXCJlb2xfdGFibGVcIjpudWxsLFwiY291bnRcIjozLFwiYXNfb2ZcIjpcIjIwMjYtMDYtMzBcIixcImhpc3RvcnlcIjpcIndob2xlXCIsXCJyb290X2hhc19tYW5pZmVzdFwiOmZhbHNlLFwic3VibW9kdWxlc1wiOltdLFwicHJvamVjdHNcIjpbe1wicGF0aFwiOlwiYXBpXCIsXCJyYW5rXCI6MSxcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJhcGkvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJhcGkvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcImFwaS9wYWNrYWdlLmpzb25cIn0se1wicGF0aFwiOlwiY2xpXCIsXCJyYW5rXCI6MixcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJjbGkvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJjbGkvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcImNsaS9wYWNrYWdlLmpzb25cIn0se1wicGF0aFwiOlwid2ViXCIsXCJyYW5rXCI6MyxcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJ3ZWIvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJ3ZWIvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcIndlYi9wYWNrYWdlLmpzb25cIn1dfX0iLCJzdGF0dXMiOjAsImNvZGUiOiIiLCJkZXRhaWwiOiIifZQu',NULL,NULL,1798700123710,1798700123927,'py_pickle','protoagent',1798700123000);
INSERT INTO "operation_outputs" VALUES('b2d8322576d5ceef',2,'deadline of selection','gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjEyNi0xMi0xMFQwNjo1NToyMy45NDQxNjFaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700123936,1798700123945,'py_pickle','protoagent',1798700123000);
INSERT INTO "operation_outputs" VALUES('57685bfdc381d647',1,'inventory','gASVWwkAAAAAAABYVAkAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJydW5fYXRcIjpcIjIxMjYtMTItMDdUMDY6NTU6MjNaXCIsXCJwaW5uZWRcIjp7XCJzb3VyY2VcIjpcIkBST09UQC9lc3RhdGVcIixcImNvbW1pdFwiOlwiNTAzOTU2MmE0Njc5YTZiODdmOTE1ZDY5MjE3MTk3NjliNGI0ZTczYVwiLFwicmVtb3RlXCI6bnVsbCxcImJyYW5jaFwiOlwibWFpblwiLFwiZGlydHlcIjpmYWxzZSxcImhhc19oaXN0b3J5XCI6dHJ1ZX0sXCJnaXRfdmVyc2lvblwiOlwiMi4zOS41XCIsXCJpbnZlbnRvcnlcIjp7XCJyb290XCI6XCIuXCIsXCJkZXB0aF9jYXBcIjozLFwiZGVwdGhfY2FwX2hpdFwiOmZhbHNlLFwiZGlyc190cnVuY2F0ZWRfYXRfY2FwXCI6W10sXCJkZXRlY3RvcnNfbWF0Y2hlZFwiOltcInBhY2thZ2UuanNvblwiXSxcImV4Y2x1ZGVkX2RpcnNcIjpbXSxcImluY2x1ZGVfcGF0aHNfbWlzc2luZ1wiOltdLFwiZXhjbHVkZV9wYXRoc19taXNzaW5nXCI6W10sXCJlb2xfdGFibGVcIjpudWxsLFwiY291bnRcIjozLFwiYXNfb2ZcIjpcIjIwMjYtMDYtMzBcIixcImhpc3RvcnlcIjpcIndob2xlXCIsXCJyb290X2hhc19tYW5pZmVzdFwiOmZhbHNlLFwic3VibW9kdWxlc1wiOltdLFwicHJvamVjdHNcIjpbe1wicGF0aFwiOlwiYXBpXCIsXCJyYW5rXCI6MSxcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJhcGkvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJhcGkvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcImFwaS9wYWNrYWdlLmpzb25cIn0se1wicGF0aFwiOlwiY2xpXCIsXCJyYW5rXCI6MixcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJjbGkvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJjbGkvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcImNsaS9wYWNrYWdlLmpzb25cIn0se1wicGF0aFwiOlwid2ViXCIsXCJyYW5rXCI6MyxcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJ3ZWIvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJ3ZWIvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcIndlYi9wYWNrYWdlLmpzb25cIn1dfX0iLCJzdGF0dXMiOjAsImNvZGUiOiIiLCJkZXRhaWwiOiIifZQu',NULL,NULL,1798700123794,1798700123969,'py_pickle','protoagent',1798700123000);
INSERT INTO "operation_outputs" VALUES('57685bfdc381d647',2,'start docs-currency-review','gASVBwEAAAAAAABYAAEAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjQwMGY0NmQxNzU5OTU2OTdcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJsYWJlbFwiOlwiYXBpfGRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0ZVwiOlwiUEVORElOR1wiLFwicmVhc29uXCI6XCJcIixcImRldGFpbFwiOlwiXCIsXCJjb3N0X3VzZFwiOjAuMCxcInJlc3VsdFwiOm51bGx9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700123981,1798700124033,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('57685bfdc381d647',3,'deadline of the children','gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjEyNi0xMi0wN1QxMjo1NToyNC4wNjg0NDZaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700124053,1798700124068,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('400f46d175995697',1,'analyse','gASVQQsAAAAAAABYOgsAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJlbnZlbG9wZVwiOntcInNjaGVtYVwiOlwicHJlbG9vcC5yZXZpZXcuZG9jc2N1cnJlbmN5L3YxXCIsXCJmbG93XCI6XCJkb2NzLWN1cnJlbmN5LXJldmlld1wiLFwic3RhdHVzXCI6XCJzdWNjZXNzXCIsXCJydW5fYXRcIjpcIjIwMjYtMDYtMzBUMDA6MDA6MDBaXCIsXCJnaXRcIjp7XCJyZW1vdGVcIjpudWxsLFwiY29tbWl0XCI6XCI1MDM5NTYyYTQ2NzlhNmI4N2Y5MTVkNjkyMTcxOTc2OWI0YjRlNzNhXCIsXCJicmFuY2hcIjpudWxsLFwiZGlydHlcIjpmYWxzZX0sXCJwcm9qZWN0X3BhdGhcIjpcImFwaVwiLFwidG9vbF92ZXJzaW9uc1wiOntcInByb3RvYWdlbnRcIjpcIjAuMS4wXCIsXCJtYXJrZG93bi1pdC1weVwiOlwiNC40LjBcIn0sXCJpbnB1dHNfZGVjbGFyZWRcIjp7XCJ0YXJnZXRfcmVwb19wYXRoXCI6XCJAUk9PVEAvZXN0YXRlXCIsXCJjb21taXRcIjpcIjUwMzk1NjJhNDY3OWE2Yjg3ZjkxNWQ2OTIxNzE5NzY5YjRiNGU3M2FcIixcInByb2plY3RfcGF0aFwiOlwiYXBpXCIsXCJkZXB0aFwiOlwic3RhbmRhcmRcIixcImFzX29mXCI6XCIyMDI2LTA2LTMwXCJ9LFwicnVubmVyXCI6e1wia2luZFwiOm51bGwsXCJpZFwiOm51bGx9LFwidmVyZGljdFwiOlwiZmFpbFwiLFwiZmluZGluZ3NcIjpbe1wiaWRcIjpcImRvY3M6Y29tbWFuZDphcGkvUkVBRE1FLm1kOm5wbS1ydW4tZ29uZS05NzhkNDNcIixcInNldmVyaXR5XCI6XCJoaWdoXCIsXCJ0aXRsZVwiOlwiUkVBRE1FLm1kIHNheXMgXFxcIm5wbSBydW4gZ29uZVxcXCIsIGJ1dCBwYWNrYWdlLmpzb24gaGFzIG5vIHNjcmlwdCBnb25lXCIsXCJldmlkZW5jZVwiOlwiYXBpL1JFQURNRS5tZDoyXCIsXCJyZWNvbW1lbmRhdGlvblwiOlwiQ29ycmVjdCB0aGUgZG9jcyBvciB0aGUgY29kZS5cIn1dLFwidW5jaGVja2VkXCI6W10sXCJjb3VudHNcIjp7XCJob2xkc1wiOjAsXCJkcmlmdGVkXCI6MSxcIm5vdF9jaGVja2FibGVcIjowLFwiYnlfc2V2ZXJpdHlcIjp7XCJoaWdoXCI6MSxcIm1lZGl1bVwiOjAsXCJsb3dcIjowfSxcImJ5X3R5cGVcIjp7XCJjb21tYW5kXCI6MSxcImVudHJ5X3BvaW50XCI6MCxcInNlcnZpY2VcIjowLFwiZGVwZW5kZW5jeVwiOjAsXCJlbnZfdmFyXCI6MCxcImxpbmtcIjowfX0sXCJkcmlmdFwiOm51bGwsXCJjaGVja3NcIjpbe1wibmFtZVwiOlwiY29tbWFuZF9jbGFpbXNcIixcInBhc3NlZFwiOmZhbHNlLFwic2tpcHBlZFwiOmZhbHNlLFwiZGV0YWlsc1wiOlwiMCBvZiAxIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImVudHJ5X3BvaW50X2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJzZXJ2aWNlX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJkZXBlbmRlbmN5X2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJlbnZfdmFyX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJsaW5rX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJmcmVlemVfZmxvb3JcIixcInBhc3NlZFwiOmZhbHNlLFwic2tpcHBlZFwiOnRydWUsXCJkZXRhaWxzXCI6XCJObyBlYXJsaWVyIHJlc3VsdCB0byBjb21wYXJlIHdpdGguXCJ9XSxcImFzc2Vzc21lbnRzXCI6W10sXCJhcnRpZmFjdHNcIjp7XCJyZXBvcnRcIjpcImV2aWRlbmNlL2RvY3MtY3VycmVuY3ktcmVwb3J0Lm1kXCIsXCJmaW5kaW5nc1wiOlwiZXZpZGVuY2UvZmluZGluZ3MuanNvblwiLFwiaW52ZW50b3J5XCI6XCJldmlkZW5jZS9pbnZlbnRvcnkuanNvblwiLFwicmVnaXN0ZXJcIjpcImV2aWRlbmNlL2NsYWltcy1yZWdpc3Rlci5tZFwifSxcInByb2plY3RcIjp7XCJwYXRoXCI6XCJhcGlcIixcImRvY3VtZW50c1wiOlt7XCJwYXRoXCI6XCJhcGkvUkVBRE1FLm1kXCIsXCJsaW5lc1wiOjMsXCJyZWFkXCI6dHJ1ZX1dfSxcImNsYWltc1wiOlt7XCJpZFwiOlwiZG9jczpjb21tYW5kOmFwaS9SRUFETUUubWQ6bnBtLXJ1bi1nb25lLTk3OGQ0M1wiLFwidHlwZVwiOlwiY29tbWFuZFwiLFwiY2xhaW1cIjpcIm5wbSBydW4gZ29uZVwiLFwiZG9jXCI6XCJhcGkvUkVBRE1FLm1kOjJcIixcInN0YXR1c1wiOlwiZHJpZnRlZFwiLFwiY29kZV9zaG93c1wiOlwicGFja2FnZS5qc29uIGhhcyBubyBzY3JpcHQgZ29uZVwiLFwiZXZpZGVuY2VcIjpcImFwaS9wYWNrYWdlLmpzb246MVwiLFwic2VhcmNoXCI6e1wicGF0dGVyblwiOlwiZ29uZVwiLFwic2NvcGVcIjpcImFwaVwiLFwibWF0Y2hlc1wiOltdfSxcInNldmVyaXR5XCI6XCJoaWdoXCIsXCJyZWFzb25cIjpudWxsfV0sXCJjb3ZlcmFnZVwiOntcImRvY3VtZW50c190b3RhbFwiOjEsXCJkb2N1bWVudHNfcmVhZFwiOjEsXCJwbGFuX2NvbXBsZXRlZFwiOnRydWUsXCJjbGFpbXNfZXh0cmFjdGVkXCI6MSxcInVuc3VwcG9ydGVkX3N0YXRlbWVudHNfc2tpcHBlZFwiOjAsXCJub3RfcmV2aWV3ZWRcIjpbXX0sXCJkaXNjbGFpbWVyXCI6XCJUaGlzIGlzIGFuIGF1dG9tYXRlZCByZXZpZXcgb2Ygd2hhdCB0aGUgcmVwb3NpdG9yeSBzaG93cy4gSXQgaXMgbm90IGEgY2VydGlmaWNhdGlvbiwgYW5kIG5vdCBsZWdhbCBhZHZpY2UuXCJ9LFwicmVmdXNhbFwiOlwiXCIsXCJjb2RlXCI6XCJcIn0iLCJzdGF0dXMiOjAsImNvZGUiOiIiLCJkZXRhaWwiOiIifZQu',NULL,NULL,1798700124074,1798700124671,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('57685bfdc381d647',4,'wait for the children','gASV6QsAAAAAAABY4gsAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJjaGlsZHJlblwiOlt7XCJleGVjdXRpb25faWRcIjpcIjQwMGY0NmQxNzU5OTU2OTdcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJsYWJlbFwiOlwiYXBpfGRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0ZVwiOlwiU1VDQ0VFREVEXCIsXCJyZWFzb25cIjpcIlwiLFwiZGV0YWlsXCI6XCJcIixcImNvc3RfdXNkXCI6MC4wLFwicmVzdWx0XCI6e1wic2NoZW1hXCI6XCJwcmVsb29wLnJldmlldy5kb2NzY3VycmVuY3kvdjFcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0dXNcIjpcInN1Y2Nlc3NcIixcInJ1bl9hdFwiOlwiMjAyNi0wNi0zMFQwMDowMDowMFpcIixcImdpdFwiOntcInJlbW90ZVwiOm51bGwsXCJjb21taXRcIjpcIjUwMzk1NjJhNDY3OWE2Yjg3ZjkxNWQ2OTIxNzE5NzY5YjRiNGU3M2FcIixcImJyYW5jaFwiOm51bGwsXCJkaXJ0eVwiOmZhbHNlfSxcInByb2plY3RfcGF0aFwiOlwiYXBpXCIsXCJ0b29sX3ZlcnNpb25zXCI6e1wicHJvdG9hZ2VudFwiOlwiMC4xLjBcIixcIm1hcmtkb3duLWl0LXB5XCI6XCI0LjQuMFwifSxcImlucHV0c19kZWNsYXJlZFwiOntcInRhcmdldF9yZXBvX3BhdGhcIjpcIkBST09UQC9lc3RhdGVcIixcImNvbW1pdFwiOlwiNTAzOTU2MmE0Njc5YTZiODdmOTE1ZDY5MjE3MTk3NjliNGI0ZTczYVwiLFwicHJvamVjdF9wYXRoXCI6XCJhcGlcIixcImRlcHRoXCI6XCJzdGFuZGFyZFwiLFwiYXNfb2ZcIjpcIjIwMjYtMDYtMzBcIn0sXCJydW5uZXJcIjp7XCJraW5kXCI6bnVsbCxcImlkXCI6bnVsbH0sXCJ2ZXJkaWN0XCI6XCJmYWlsXCIsXCJmaW5kaW5nc1wiOlt7XCJpZFwiOlwiZG9jczpjb21tYW5kOmFwaS9SRUFETUUubWQ6bnBtLXJ1bi1nb25lLTk3OGQ0M1wiLFwic2V2ZXJpdHlcIjpcImhpZ2hcIixcInRpdGxlXCI6XCJSRUFETUUubWQgc2F5cyBcXFwibnBtIHJ1biBnb25lXFxcIiwgYnV0IHBhY2thZ2UuanNvbiBoYXMgbm8gc2NyaXB0IGdvbmVcIixcImV2aWRlbmNlXCI6XCJhcGkvUkVBRE1FLm1kOjJcIixcInJlY29tbWVuZGF0aW9uXCI6XCJDb3JyZWN0IHRoZSBkb2NzIG9yIHRoZSBjb2RlLlwifV0sXCJ1bmNoZWNrZWRcIjpbXSxcImNvdW50c1wiOntcImhvbGRzXCI6MCxcImRyaWZ0ZWRcIjoxLFwibm90X2NoZWNrYWJsZVwiOjAsXCJieV9zZXZlcml0eVwiOntcImhpZ2hcIjoxLFwibWVkaXVtXCI6MCxcImxvd1wiOjB9LFwiYnlfdHlwZVwiOntcImNvbW1hbmRcIjoxLFwiZW50cnlfcG9pbnRcIjowLFwic2VydmljZVwiOjAsXCJkZXBlbmRlbmN5XCI6MCxcImVudl92YXJcIjowLFwibGlua1wiOjB9fSxcImRyaWZ0XCI6bnVsbCxcImNoZWNrc1wiOlt7XCJuYW1lXCI6XCJjb21tYW5kX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6ZmFsc2UsXCJkZXRhaWxzXCI6XCIwIG9mIDEgaG9sZC5cIn0se1wibmFtZVwiOlwiZW50cnlfcG9pbnRfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcInNlcnZpY2VfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImRlcGVuZGVuY3lfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImVudl92YXJfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImxpbmtfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImZyZWV6ZV9mbG9vclwiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIk5vIGVhcmxpZXIgcmVzdWx0IHRvIGNvbXBhcmUgd2l0aC5cIn1dLFwiYXNzZXNzbWVudHNcIjpbXSxcImFydGlmYWN0c1wiOntcInJlcG9ydFwiOlwiZXZpZGVuY2UvZG9jcy1jdXJyZW5jeS1yZXBvcnQubWRcIixcImZpbmRpbmdzXCI6XCJldmlkZW5jZS9maW5kaW5ncy5qc29uXCIsXCJpbnZlbnRvcnlcIjpcImV2aWRlbmNlL2ludmVudG9yeS5qc29uXCIsXCJyZWdpc3RlclwiOlwiZXZpZGVuY2UvY2xhaW1zLXJlZ2lzdGVyLm1kXCJ9LFwicHJvamVjdFwiOntcInBhdGhcIjpcImFwaVwiLFwiZG9jdW1lbnRzXCI6W3tcInBhdGhcIjpcImFwaS9SRUFETUUubWRcIixcImxpbmVzXCI6MyxcInJlYWRcIjp0cnVlfV19LFwiY2xhaW1zXCI6W3tcImlkXCI6XCJkb2NzOmNvbW1hbmQ6YXBpL1JFQURNRS5tZDpucG0tcnVuLWdvbmUtOTc4ZDQzXCIsXCJ0eXBlXCI6XCJjb21tYW5kXCIsXCJjbGFpbVwiOlwibnBtIHJ1biBnb25lXCIsXCJkb2NcIjpcImFwaS9SRUFETUUubWQ6MlwiLFwic3RhdHVzXCI6XCJkcmlmdGVkXCIsXCJjb2RlX3Nob3dzXCI6XCJwYWNrYWdlLmpzb24gaGFzIG5vIHNjcmlwdCBnb25lXCIsXCJldmlkZW5jZVwiOlwiYXBpL3BhY2thZ2UuanNvbjoxXCIsXCJzZWFyY2hcIjp7XCJwYXR0ZXJuXCI6XCJnb25lXCIsXCJzY29wZVwiOlwiYXBpXCIsXCJtYXRjaGVzXCI6W119LFwic2V2ZXJpdHlcIjpcImhpZ2hcIixcInJlYXNvblwiOm51bGx9XSxcImNvdmVyYWdlXCI6e1wiZG9jdW1lbnRzX3RvdGFsXCI6MSxcImRvY3VtZW50c19yZWFkXCI6MSxcInBsYW5fY29tcGxldGVkXCI6dHJ1ZSxcImNsYWltc19leHRyYWN0ZWRcIjoxLFwidW5zdXBwb3J0ZWRfc3RhdGVtZW50c19za2lwcGVkXCI6MCxcIm5vdF9yZXZpZXdlZFwiOltdfSxcImRpc2NsYWltZXJcIjpcIlRoaXMgaXMgYW4gYXV0b21hdGVkIHJldmlldyBvZiB3aGF0IHRoZSByZXBvc2l0b3J5IHNob3dzLiBJdCBpcyBub3QgYSBjZXJ0aWZpY2F0aW9uLCBhbmQgbm90IGxlZ2FsIGFkdmljZS5cIn19XX0iLCJzdGF0dXMiOjAsImNvZGUiOiIiLCJkZXRhaWwiOiIifZQu',NULL,NULL,1798700124076,1798700124701,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('57685bfdc381d647',5,'deadline of follow_ups','gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjEyNi0xMi0xMFQwNjo1NToyNC43MTM5MzJaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700124712,1798700124714,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('59a779872d43c5b2',1,'parent','gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700124791,1798700124794,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('59a779872d43c5b2',2,'add a cost','gASVSgAAAAAAAACMRnsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJ1c2RcIjowLjB9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700124798,1798700124803,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('59a779872d43c5b2',3,'start worker','gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjIzMTg1NzI1MmFhOGQwOGJcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700124807,1798700124810,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('59a779872d43c5b2',4,'start worker','gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjZhOGU1YzFlMDBjZTRkNDVcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700124815,1798700124823,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('231857252aa8d08b',1,'w0','gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700124832,1798700124835,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('231857252aa8d08b',2,'add a cost','gASVSgAAAAAAAACMRnsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJ1c2RcIjowLjB9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700124842,1798700124845,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('59a779872d43c5b2',5,'start worker','gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcImQ2M2IxYzQxNjgwYTZmNTlcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700124842,1798700124848,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('231857252aa8d08b',3,'work','gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700124851,1798700124857,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('59a779872d43c5b2',6,'start worker','gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcImM1ZTM3NGM4ZTk5NWY3ODdcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700124854,1798700124860,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('d63b1c41680a6f59',1,'w2','gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700124874,1798700124875,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('59a779872d43c5b2',7,'start worker','gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjY1MmJlMTk1ZDQxZWVhMWZcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700124866,1798700124877,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('d63b1c41680a6f59',2,'add a cost','gASVSgAAAAAAAACMRnsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJ1c2RcIjowLjB9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700124880,1798700124884,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('59a779872d43c5b2',8,'start worker','gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjU3Njk1Yjc3NzYzZDY0MTVcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700124885,1798700124892,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('59a779872d43c5b2',9,'deadline of the children','gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjEyNi0xMi0wN1QxMjo1NToyNC44OTYwODBaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700124895,1798700124896,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('6a8e5c1e00ce4d45',1,'w1','gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700124835,1798700124858,'py_pickle','protoagent',1798700124000);
INSERT INTO "operation_outputs" VALUES('6a8e5c1e00ce4d45',2,'add a cost','gASVSgAAAAAAAACMRnsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJ1c2RcIjowLjB9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700124918,1798700124920,'py_pickle','protoagent',1798700124000);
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
INSERT INTO "workflow_input" VALUES('e13494a44f4a9963','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBlMTM0OTRhNDRmNGE5OTYzlIWUjAZrd2FyZ3OUfZR1Lg==',1798700123000);
INSERT INTO "workflow_input" VALUES('b2d8322576d5ceef','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBiMmQ4MzIyNTc2ZDVjZWVmlIWUjAZrd2FyZ3OUfZR1Lg==',1798700123000);
INSERT INTO "workflow_input" VALUES('57685bfdc381d647','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBA1NzY4NWJmZGMzODFkNjQ3lIWUjAZrd2FyZ3OUfZR1Lg==',1798700123000);
INSERT INTO "workflow_input" VALUES('400f46d175995697','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBA0MDBmNDZkMTc1OTk1Njk3lIWUjAZrd2FyZ3OUfZR1Lg==',1798700124000);
INSERT INTO "workflow_input" VALUES('59a779872d43c5b2','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBA1OWE3Nzk4NzJkNDNjNWIylIWUjAZrd2FyZ3OUfZR1Lg==',1798700124000);
INSERT INTO "workflow_input" VALUES('231857252aa8d08b','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBAyMzE4NTcyNTJhYThkMDhilIWUjAZrd2FyZ3OUfZR1Lg==',1798700124000);
INSERT INTO "workflow_input" VALUES('6a8e5c1e00ce4d45','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBA2YThlNWMxZTAwY2U0ZDQ1lIWUjAZrd2FyZ3OUfZR1Lg==',1798700124000);
INSERT INTO "workflow_input" VALUES('d63b1c41680a6f59','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBkNjNiMWM0MTY4MGE2ZjU5lIWUjAZrd2FyZ3OUfZR1Lg==',1798700124000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('400f46d175995697','gAROLg==',NULL,1798700124000);
INSERT INTO "workflow_output" VALUES('231857252aa8d08b','gAROLg==',NULL,1798700124000);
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
INSERT INTO "workflow_status" VALUES('e13494a44f4a9963','PENDING','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700123000,1798700123000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'0b374045-a6d5-497f-9002-60a53100eefd',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'protoagent','0b374045-a6d5-497f-9002-60a53100eefd',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('b2d8322576d5ceef','PENDING','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700123000,1798700123000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'26d297db-66b4-4529-a948-bed6bfe23a2f',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'protoagent','26d297db-66b4-4529-a948-bed6bfe23a2f',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('57685bfdc381d647','PENDING','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700123000,1798700123000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'25a65942-24b1-446c-af7f-402792e75837',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'protoagent','25a65942-24b1-446c-af7f-402792e75837',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('400f46d175995697','SUCCESS','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700124000,1798700124000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798700124000,'null',NULL,NULL,0,'protoagent','f4d37975-86a9-4f5f-b0bb-1950fc0bfa2a',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('59a779872d43c5b2','PENDING','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700124000,1798700124000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'50473c60-7032-4e75-b357-03f24df39def',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'protoagent','50473c60-7032-4e75-b357-03f24df39def',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('231857252aa8d08b','SUCCESS','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700124000,1798700124000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798700124000,'null',NULL,NULL,0,'protoagent','7421be88-c3d8-4dd6-ae38-98e4b1bb5826',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('6a8e5c1e00ce4d45','PENDING','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700124000,1798700124000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'f0ffc236-cfbf-43f0-8ed7-1688fa7ca426',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'protoagent','f0ffc236-cfbf-43f0-8ed7-1688fa7ca426',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('d63b1c41680a6f59','PENDING','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700124000,1798700124000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'51ab4428-20d1-47ba-8f6e-f76ead71820b',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'protoagent','51ab4428-20d1-47ba-8f6e-f76ead71820b',NULL,NULL,NULL,NULL,NULL);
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
