BEGIN TRANSACTION;
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('a19a6425-4ed0-46f8-8f0c-e9de0222f3e9','1',1798700232000,1798700232000,'protoagent');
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
INSERT INTO "operation_outputs" VALUES('9ac507a6729221a6',1,'parent','gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700232917,1798700232929,'py_pickle','protoagent',1798700232000);
INSERT INTO "operation_outputs" VALUES('9ac507a6729221a6',2,'deadline of pick','gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjA1NC0wNS0xOFQwNzowNzoxMi45OTQxMDRaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700232959,1798700232996,'py_pickle','protoagent',1798700233000);
INSERT INTO "operation_outputs" VALUES('b122a8df9a27334a',1,'inventory','gASVWwkAAAAAAABYVAkAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJydW5fYXRcIjpcIjIwNTQtMDUtMThUMDY6NTc6MTNaXCIsXCJwaW5uZWRcIjp7XCJzb3VyY2VcIjpcIkBST09UQC9lc3RhdGVcIixcImNvbW1pdFwiOlwiNTAzOTU2MmE0Njc5YTZiODdmOTE1ZDY5MjE3MTk3NjliNGI0ZTczYVwiLFwicmVtb3RlXCI6bnVsbCxcImJyYW5jaFwiOlwibWFpblwiLFwiZGlydHlcIjpmYWxzZSxcImhhc19oaXN0b3J5XCI6dHJ1ZX0sXCJnaXRfdmVyc2lvblwiOlwiMi4zOS41XCIsXCJpbnZlbnRvcnlcIjp7XCJyb290XCI6XCIuXCIsXCJkZXB0aF9jYXBcIjozLFwiZGVwdGhfY2FwX2hpdFwiOmZhbHNlLFwiZGlyc190cnVuY2F0ZWRfYXRfY2FwXCI6W10sXCJkZXRlY3RvcnNfbWF0Y2hlZFwiOltcInBhY2thZ2UuanNvblwiXSxcImV4Y2x1ZGVkX2RpcnNcIjpbXSxcImluY2x1ZGVfcGF0aHNfbWlzc2luZ1wiOltdLFwiZXhjbHVkZV9wYXRoc19taXNzaW5nXCI6W10sXCJlb2xfdGFibGVcIjpudWxsLFwiY291bnRcIjozLFwiYXNfb2ZcIjpcIjIwMjYtMDYtMzBcIixcImhpc3RvcnlcIjpcIndob2xlXCIsXCJyb290X2hhc19tYW5pZmVzdFwiOmZhbHNlLFwic3VibW9kdWxlc1wiOltdLFwicHJvamVjdHNcIjpbe1wicGF0aFwiOlwiYXBpXCIsXCJyYW5rXCI6MSxcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJhcGkvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJhcGkvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcImFwaS9wYWNrYWdlLmpzb25cIn0se1wicGF0aFwiOlwiY2xpXCIsXCJyYW5rXCI6MixcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJjbGkvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJjbGkvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcImNsaS9wYWNrYWdlLmpzb25cIn0se1wicGF0aFwiOlwid2ViXCIsXCJyYW5rXCI6MyxcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJ3ZWIvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJ3ZWIvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcIndlYi9wYWNrYWdlLmpzb25cIn1dfX0iLCJzdGF0dXMiOjAsImNvZGUiOiIiLCJkZXRhaWwiOiIifZQu',NULL,NULL,1798700233010,1798700233449,'py_pickle','protoagent',1798700233000);
INSERT INTO "operation_outputs" VALUES('e4d13d03973046d0',1,'inventory','gASVWwkAAAAAAABYVAkAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJydW5fYXRcIjpcIjIwNTQtMDUtMThUMDY6NTc6MTNaXCIsXCJwaW5uZWRcIjp7XCJzb3VyY2VcIjpcIkBST09UQC9lc3RhdGVcIixcImNvbW1pdFwiOlwiNTAzOTU2MmE0Njc5YTZiODdmOTE1ZDY5MjE3MTk3NjliNGI0ZTczYVwiLFwicmVtb3RlXCI6bnVsbCxcImJyYW5jaFwiOlwibWFpblwiLFwiZGlydHlcIjpmYWxzZSxcImhhc19oaXN0b3J5XCI6dHJ1ZX0sXCJnaXRfdmVyc2lvblwiOlwiMi4zOS41XCIsXCJpbnZlbnRvcnlcIjp7XCJyb290XCI6XCIuXCIsXCJkZXB0aF9jYXBcIjozLFwiZGVwdGhfY2FwX2hpdFwiOmZhbHNlLFwiZGlyc190cnVuY2F0ZWRfYXRfY2FwXCI6W10sXCJkZXRlY3RvcnNfbWF0Y2hlZFwiOltcInBhY2thZ2UuanNvblwiXSxcImV4Y2x1ZGVkX2RpcnNcIjpbXSxcImluY2x1ZGVfcGF0aHNfbWlzc2luZ1wiOltdLFwiZXhjbHVkZV9wYXRoc19taXNzaW5nXCI6W10sXCJlb2xfdGFibGVcIjpudWxsLFwiY291bnRcIjozLFwiYXNfb2ZcIjpcIjIwMjYtMDYtMzBcIixcImhpc3RvcnlcIjpcIndob2xlXCIsXCJyb290X2hhc19tYW5pZmVzdFwiOmZhbHNlLFwic3VibW9kdWxlc1wiOltdLFwicHJvamVjdHNcIjpbe1wicGF0aFwiOlwiYXBpXCIsXCJyYW5rXCI6MSxcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJhcGkvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJhcGkvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcImFwaS9wYWNrYWdlLmpzb25cIn0se1wicGF0aFwiOlwiY2xpXCIsXCJyYW5rXCI6MixcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJjbGkvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJjbGkvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcImNsaS9wYWNrYWdlLmpzb25cIn0se1wicGF0aFwiOlwid2ViXCIsXCJyYW5rXCI6MyxcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJ3ZWIvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJ3ZWIvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcIndlYi9wYWNrYWdlLmpzb25cIn1dfX0iLCJzdGF0dXMiOjAsImNvZGUiOiIiLCJkZXRhaWwiOiIifZQu',NULL,NULL,1798700233111,1798700233471,'py_pickle','protoagent',1798700233000);
INSERT INTO "operation_outputs" VALUES('b122a8df9a27334a',2,'deadline of selection','gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjA1NC0wNS0yMVQwNjo1NzoxMy41MDI1NjVaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700233484,1798700233505,'py_pickle','protoagent',1798700233000);
INSERT INTO "operation_outputs" VALUES('e4d13d03973046d0',2,'start docs-currency-review','gASVBwEAAAAAAABYAAEAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcImZkNGNkYzMyODc2ZmMxMTlcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJsYWJlbFwiOlwiYXBpfGRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0ZVwiOlwiUEVORElOR1wiLFwicmVhc29uXCI6XCJcIixcImRldGFpbFwiOlwiXCIsXCJjb3N0X3VzZFwiOjAuMCxcInJlc3VsdFwiOm51bGx9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700233571,1798700233623,'py_pickle','protoagent',1798700233000);
INSERT INTO "operation_outputs" VALUES('e4d13d03973046d0',3,'deadline of the children','gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjA1NC0wNS0xOFQxMjo1NzoxMy42NjAzODFaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700233651,1798700233660,'py_pickle','protoagent',1798700233000);
INSERT INTO "operation_outputs" VALUES('fd4cdc32876fc119',1,'analyse','gASVQQsAAAAAAABYOgsAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJlbnZlbG9wZVwiOntcInNjaGVtYVwiOlwicHJlbG9vcC5yZXZpZXcuZG9jc2N1cnJlbmN5L3YxXCIsXCJmbG93XCI6XCJkb2NzLWN1cnJlbmN5LXJldmlld1wiLFwic3RhdHVzXCI6XCJzdWNjZXNzXCIsXCJydW5fYXRcIjpcIjIwMjYtMDYtMzBUMDA6MDA6MDBaXCIsXCJnaXRcIjp7XCJyZW1vdGVcIjpudWxsLFwiY29tbWl0XCI6XCI1MDM5NTYyYTQ2NzlhNmI4N2Y5MTVkNjkyMTcxOTc2OWI0YjRlNzNhXCIsXCJicmFuY2hcIjpudWxsLFwiZGlydHlcIjpmYWxzZX0sXCJwcm9qZWN0X3BhdGhcIjpcImFwaVwiLFwidG9vbF92ZXJzaW9uc1wiOntcInByb3RvYWdlbnRcIjpcIjAuMS4wXCIsXCJtYXJrZG93bi1pdC1weVwiOlwiNC40LjBcIn0sXCJpbnB1dHNfZGVjbGFyZWRcIjp7XCJ0YXJnZXRfcmVwb19wYXRoXCI6XCJAUk9PVEAvZXN0YXRlXCIsXCJjb21taXRcIjpcIjUwMzk1NjJhNDY3OWE2Yjg3ZjkxNWQ2OTIxNzE5NzY5YjRiNGU3M2FcIixcInByb2plY3RfcGF0aFwiOlwiYXBpXCIsXCJkZXB0aFwiOlwic3RhbmRhcmRcIixcImFzX29mXCI6XCIyMDI2LTA2LTMwXCJ9LFwicnVubmVyXCI6e1wia2luZFwiOm51bGwsXCJpZFwiOm51bGx9LFwidmVyZGljdFwiOlwiZmFpbFwiLFwiZmluZGluZ3NcIjpbe1wiaWRcIjpcImRvY3M6Y29tbWFuZDphcGkvUkVBRE1FLm1kOm5wbS1ydW4tZ29uZS05NzhkNDNcIixcInNldmVyaXR5XCI6XCJoaWdoXCIsXCJ0aXRsZVwiOlwiUkVBRE1FLm1kIHNheXMgXFxcIm5wbSBydW4gZ29uZVxcXCIsIGJ1dCBwYWNrYWdlLmpzb24gaGFzIG5vIHNjcmlwdCBnb25lXCIsXCJldmlkZW5jZVwiOlwiYXBpL1JFQURNRS5tZDoyXCIsXCJyZWNvbW1lbmRhdGlvblwiOlwiQ29ycmVjdCB0aGUgZG9jcyBvciB0aGUgY29kZS5cIn1dLFwidW5jaGVja2VkXCI6W10sXCJjb3VudHNcIjp7XCJob2xkc1wiOjAsXCJkcmlmdGVkXCI6MSxcIm5vdF9jaGVja2FibGVcIjowLFwiYnlfc2V2ZXJpdHlcIjp7XCJoaWdoXCI6MSxcIm1lZGl1bVwiOjAsXCJsb3dcIjowfSxcImJ5X3R5cGVcIjp7XCJjb21tYW5kXCI6MSxcImVudHJ5X3BvaW50XCI6MCxcInNlcnZpY2VcIjowLFwiZGVwZW5kZW5jeVwiOjAsXCJlbnZfdmFyXCI6MCxcImxpbmtcIjowfX0sXCJkcmlmdFwiOm51bGwsXCJjaGVja3NcIjpbe1wibmFtZVwiOlwiY29tbWFuZF9jbGFpbXNcIixcInBhc3NlZFwiOmZhbHNlLFwic2tpcHBlZFwiOmZhbHNlLFwiZGV0YWlsc1wiOlwiMCBvZiAxIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImVudHJ5X3BvaW50X2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJzZXJ2aWNlX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJkZXBlbmRlbmN5X2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJlbnZfdmFyX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJsaW5rX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJmcmVlemVfZmxvb3JcIixcInBhc3NlZFwiOmZhbHNlLFwic2tpcHBlZFwiOnRydWUsXCJkZXRhaWxzXCI6XCJObyBlYXJsaWVyIHJlc3VsdCB0byBjb21wYXJlIHdpdGguXCJ9XSxcImFzc2Vzc21lbnRzXCI6W10sXCJhcnRpZmFjdHNcIjp7XCJyZXBvcnRcIjpcImV2aWRlbmNlL2RvY3MtY3VycmVuY3ktcmVwb3J0Lm1kXCIsXCJmaW5kaW5nc1wiOlwiZXZpZGVuY2UvZmluZGluZ3MuanNvblwiLFwiaW52ZW50b3J5XCI6XCJldmlkZW5jZS9pbnZlbnRvcnkuanNvblwiLFwicmVnaXN0ZXJcIjpcImV2aWRlbmNlL2NsYWltcy1yZWdpc3Rlci5tZFwifSxcInByb2plY3RcIjp7XCJwYXRoXCI6XCJhcGlcIixcImRvY3VtZW50c1wiOlt7XCJwYXRoXCI6XCJhcGkvUkVBRE1FLm1kXCIsXCJsaW5lc1wiOjMsXCJyZWFkXCI6dHJ1ZX1dfSxcImNsYWltc1wiOlt7XCJpZFwiOlwiZG9jczpjb21tYW5kOmFwaS9SRUFETUUubWQ6bnBtLXJ1bi1nb25lLTk3OGQ0M1wiLFwidHlwZVwiOlwiY29tbWFuZFwiLFwiY2xhaW1cIjpcIm5wbSBydW4gZ29uZVwiLFwiZG9jXCI6XCJhcGkvUkVBRE1FLm1kOjJcIixcInN0YXR1c1wiOlwiZHJpZnRlZFwiLFwiY29kZV9zaG93c1wiOlwicGFja2FnZS5qc29uIGhhcyBubyBzY3JpcHQgZ29uZVwiLFwiZXZpZGVuY2VcIjpcImFwaS9wYWNrYWdlLmpzb246MVwiLFwic2VhcmNoXCI6e1wicGF0dGVyblwiOlwiZ29uZVwiLFwic2NvcGVcIjpcImFwaVwiLFwibWF0Y2hlc1wiOltdfSxcInNldmVyaXR5XCI6XCJoaWdoXCIsXCJyZWFzb25cIjpudWxsfV0sXCJjb3ZlcmFnZVwiOntcImRvY3VtZW50c190b3RhbFwiOjEsXCJkb2N1bWVudHNfcmVhZFwiOjEsXCJwbGFuX2NvbXBsZXRlZFwiOnRydWUsXCJjbGFpbXNfZXh0cmFjdGVkXCI6MSxcInVuc3VwcG9ydGVkX3N0YXRlbWVudHNfc2tpcHBlZFwiOjAsXCJub3RfcmV2aWV3ZWRcIjpbXX0sXCJkaXNjbGFpbWVyXCI6XCJUaGlzIGlzIGFuIGF1dG9tYXRlZCByZXZpZXcgb2Ygd2hhdCB0aGUgcmVwb3NpdG9yeSBzaG93cy4gSXQgaXMgbm90IGEgY2VydGlmaWNhdGlvbiwgYW5kIG5vdCBsZWdhbCBhZHZpY2UuXCJ9LFwicmVmdXNhbFwiOlwiXCIsXCJjb2RlXCI6XCJcIn0iLCJzdGF0dXMiOjAsImNvZGUiOiIiLCJkZXRhaWwiOiIifZQu',NULL,NULL,1798700233681,1798700235083,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('e4d13d03973046d0',4,'wait for the children','gASV6QsAAAAAAABY4gsAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJjaGlsZHJlblwiOlt7XCJleGVjdXRpb25faWRcIjpcImZkNGNkYzMyODc2ZmMxMTlcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJsYWJlbFwiOlwiYXBpfGRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0ZVwiOlwiU1VDQ0VFREVEXCIsXCJyZWFzb25cIjpcIlwiLFwiZGV0YWlsXCI6XCJcIixcImNvc3RfdXNkXCI6MC4wLFwicmVzdWx0XCI6e1wic2NoZW1hXCI6XCJwcmVsb29wLnJldmlldy5kb2NzY3VycmVuY3kvdjFcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0dXNcIjpcInN1Y2Nlc3NcIixcInJ1bl9hdFwiOlwiMjAyNi0wNi0zMFQwMDowMDowMFpcIixcImdpdFwiOntcInJlbW90ZVwiOm51bGwsXCJjb21taXRcIjpcIjUwMzk1NjJhNDY3OWE2Yjg3ZjkxNWQ2OTIxNzE5NzY5YjRiNGU3M2FcIixcImJyYW5jaFwiOm51bGwsXCJkaXJ0eVwiOmZhbHNlfSxcInByb2plY3RfcGF0aFwiOlwiYXBpXCIsXCJ0b29sX3ZlcnNpb25zXCI6e1wicHJvdG9hZ2VudFwiOlwiMC4xLjBcIixcIm1hcmtkb3duLWl0LXB5XCI6XCI0LjQuMFwifSxcImlucHV0c19kZWNsYXJlZFwiOntcInRhcmdldF9yZXBvX3BhdGhcIjpcIkBST09UQC9lc3RhdGVcIixcImNvbW1pdFwiOlwiNTAzOTU2MmE0Njc5YTZiODdmOTE1ZDY5MjE3MTk3NjliNGI0ZTczYVwiLFwicHJvamVjdF9wYXRoXCI6XCJhcGlcIixcImRlcHRoXCI6XCJzdGFuZGFyZFwiLFwiYXNfb2ZcIjpcIjIwMjYtMDYtMzBcIn0sXCJydW5uZXJcIjp7XCJraW5kXCI6bnVsbCxcImlkXCI6bnVsbH0sXCJ2ZXJkaWN0XCI6XCJmYWlsXCIsXCJmaW5kaW5nc1wiOlt7XCJpZFwiOlwiZG9jczpjb21tYW5kOmFwaS9SRUFETUUubWQ6bnBtLXJ1bi1nb25lLTk3OGQ0M1wiLFwic2V2ZXJpdHlcIjpcImhpZ2hcIixcInRpdGxlXCI6XCJSRUFETUUubWQgc2F5cyBcXFwibnBtIHJ1biBnb25lXFxcIiwgYnV0IHBhY2thZ2UuanNvbiBoYXMgbm8gc2NyaXB0IGdvbmVcIixcImV2aWRlbmNlXCI6XCJhcGkvUkVBRE1FLm1kOjJcIixcInJlY29tbWVuZGF0aW9uXCI6XCJDb3JyZWN0IHRoZSBkb2NzIG9yIHRoZSBjb2RlLlwifV0sXCJ1bmNoZWNrZWRcIjpbXSxcImNvdW50c1wiOntcImhvbGRzXCI6MCxcImRyaWZ0ZWRcIjoxLFwibm90X2NoZWNrYWJsZVwiOjAsXCJieV9zZXZlcml0eVwiOntcImhpZ2hcIjoxLFwibWVkaXVtXCI6MCxcImxvd1wiOjB9LFwiYnlfdHlwZVwiOntcImNvbW1hbmRcIjoxLFwiZW50cnlfcG9pbnRcIjowLFwic2VydmljZVwiOjAsXCJkZXBlbmRlbmN5XCI6MCxcImVudl92YXJcIjowLFwibGlua1wiOjB9fSxcImRyaWZ0XCI6bnVsbCxcImNoZWNrc1wiOlt7XCJuYW1lXCI6XCJjb21tYW5kX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6ZmFsc2UsXCJkZXRhaWxzXCI6XCIwIG9mIDEgaG9sZC5cIn0se1wibmFtZVwiOlwiZW50cnlfcG9pbnRfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcInNlcnZpY2VfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImRlcGVuZGVuY3lfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImVudl92YXJfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImxpbmtfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImZyZWV6ZV9mbG9vclwiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIk5vIGVhcmxpZXIgcmVzdWx0IHRvIGNvbXBhcmUgd2l0aC5cIn1dLFwiYXNzZXNzbWVudHNcIjpbXSxcImFydGlmYWN0c1wiOntcInJlcG9ydFwiOlwiZXZpZGVuY2UvZG9jcy1jdXJyZW5jeS1yZXBvcnQubWRcIixcImZpbmRpbmdzXCI6XCJldmlkZW5jZS9maW5kaW5ncy5qc29uXCIsXCJpbnZlbnRvcnlcIjpcImV2aWRlbmNlL2ludmVudG9yeS5qc29uXCIsXCJyZWdpc3RlclwiOlwiZXZpZGVuY2UvY2xhaW1zLXJlZ2lzdGVyLm1kXCJ9LFwicHJvamVjdFwiOntcInBhdGhcIjpcImFwaVwiLFwiZG9jdW1lbnRzXCI6W3tcInBhdGhcIjpcImFwaS9SRUFETUUubWRcIixcImxpbmVzXCI6MyxcInJlYWRcIjp0cnVlfV19LFwiY2xhaW1zXCI6W3tcImlkXCI6XCJkb2NzOmNvbW1hbmQ6YXBpL1JFQURNRS5tZDpucG0tcnVuLWdvbmUtOTc4ZDQzXCIsXCJ0eXBlXCI6XCJjb21tYW5kXCIsXCJjbGFpbVwiOlwibnBtIHJ1biBnb25lXCIsXCJkb2NcIjpcImFwaS9SRUFETUUubWQ6MlwiLFwic3RhdHVzXCI6XCJkcmlmdGVkXCIsXCJjb2RlX3Nob3dzXCI6XCJwYWNrYWdlLmpzb24gaGFzIG5vIHNjcmlwdCBnb25lXCIsXCJldmlkZW5jZVwiOlwiYXBpL3BhY2thZ2UuanNvbjoxXCIsXCJzZWFyY2hcIjp7XCJwYXR0ZXJuXCI6XCJnb25lXCIsXCJzY29wZVwiOlwiYXBpXCIsXCJtYXRjaGVzXCI6W119LFwic2V2ZXJpdHlcIjpcImhpZ2hcIixcInJlYXNvblwiOm51bGx9XSxcImNvdmVyYWdlXCI6e1wiZG9jdW1lbnRzX3RvdGFsXCI6MSxcImRvY3VtZW50c19yZWFkXCI6MSxcInBsYW5fY29tcGxldGVkXCI6dHJ1ZSxcImNsYWltc19leHRyYWN0ZWRcIjoxLFwidW5zdXBwb3J0ZWRfc3RhdGVtZW50c19za2lwcGVkXCI6MCxcIm5vdF9yZXZpZXdlZFwiOltdfSxcImRpc2NsYWltZXJcIjpcIlRoaXMgaXMgYW4gYXV0b21hdGVkIHJldmlldyBvZiB3aGF0IHRoZSByZXBvc2l0b3J5IHNob3dzLiBJdCBpcyBub3QgYSBjZXJ0aWZpY2F0aW9uLCBhbmQgbm90IGxlZ2FsIGFkdmljZS5cIn19XX0iLCJzdGF0dXMiOjAsImNvZGUiOiIiLCJkZXRhaWwiOiIifZQu',NULL,NULL,1798700233682,1798700235139,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('e4d13d03973046d0',5,'deadline of follow_ups','gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjA1NC0wNS0yMVQwNjo1NzoxNS4xOTY3NTBaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700235194,1798700235197,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('a1ec91726fed073e',1,'parent','gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700235332,1798700235339,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('a1ec91726fed073e',2,'add a cost','gASVSgAAAAAAAACMRnsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJ1c2RcIjowLjB9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700235359,1798700235372,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('a1ec91726fed073e',3,'start worker','gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjA2MzIwZWI5YmI0Zjg1YjRcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700235414,1798700235447,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('a1ec91726fed073e',4,'start worker','gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcImVjYjgzOTgxYzY3MjFkMGJcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700235465,1798700235477,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('06320eb9bb4f85b4',1,'w0','gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700235484,1798700235494,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('a1ec91726fed073e',5,'start worker','gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjIwNjgxYTY2YWU2YmQzYmVcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700235491,1798700235509,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('06320eb9bb4f85b4',2,'add a cost','gASVSgAAAAAAAACMRnsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJ1c2RcIjowLjB9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700235504,1798700235526,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('ecb83981c6721d0b',1,'w1','gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700235567,1798700235578,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('a1ec91726fed073e',6,'start worker','gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcImNiNTYwNTljNGZkZjJjOGFcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700235555,1798700235588,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('ecb83981c6721d0b',2,'add a cost','gASVSgAAAAAAAACMRnsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJ1c2RcIjowLjB9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700235591,1798700235611,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('a1ec91726fed073e',7,'start worker','gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjQ0MmMxODA5OTEzYTZhYmJcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700235608,1798700235625,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('06320eb9bb4f85b4',3,'work','gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700235572,1798700235578,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('a1ec91726fed073e',8,'start worker','gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjYzYWFlNDM3MThkZDNlYjZcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700235639,1798700235669,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('20681a66ae6bd3be',1,'w2','gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798700235711,1798700235719,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('a1ec91726fed073e',9,'deadline of the children','gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjA1NC0wNS0xOFQxMjo1NzoxNS43MjU1OTFaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700235717,1798700235725,'py_pickle','protoagent',1798700235000);
INSERT INTO "operation_outputs" VALUES('20681a66ae6bd3be',2,'add a cost','gASVSgAAAAAAAACMRnsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJ1c2RcIjowLjB9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798700235729,1798700235736,'py_pickle','protoagent',1798700235000);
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
INSERT INTO "workflow_input" VALUES('9ac507a6729221a6','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBA5YWM1MDdhNjcyOTIyMWE2lIWUjAZrd2FyZ3OUfZR1Lg==',1798700232000);
INSERT INTO "workflow_input" VALUES('b122a8df9a27334a','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBiMTIyYThkZjlhMjczMzRhlIWUjAZrd2FyZ3OUfZR1Lg==',1798700232000);
INSERT INTO "workflow_input" VALUES('e4d13d03973046d0','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBlNGQxM2QwMzk3MzA0NmQwlIWUjAZrd2FyZ3OUfZR1Lg==',1798700233000);
INSERT INTO "workflow_input" VALUES('fd4cdc32876fc119','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBmZDRjZGMzMjg3NmZjMTE5lIWUjAZrd2FyZ3OUfZR1Lg==',1798700233000);
INSERT INTO "workflow_input" VALUES('a1ec91726fed073e','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBhMWVjOTE3MjZmZWQwNzNllIWUjAZrd2FyZ3OUfZR1Lg==',1798700235000);
INSERT INTO "workflow_input" VALUES('06320eb9bb4f85b4','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBAwNjMyMGViOWJiNGY4NWI0lIWUjAZrd2FyZ3OUfZR1Lg==',1798700235000);
INSERT INTO "workflow_input" VALUES('ecb83981c6721d0b','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBlY2I4Mzk4MWM2NzIxZDBilIWUjAZrd2FyZ3OUfZR1Lg==',1798700235000);
INSERT INTO "workflow_input" VALUES('20681a66ae6bd3be','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBAyMDY4MWE2NmFlNmJkM2JllIWUjAZrd2FyZ3OUfZR1Lg==',1798700235000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('fd4cdc32876fc119','gAROLg==',NULL,1798700235000);
INSERT INTO "workflow_output" VALUES('06320eb9bb4f85b4','gAROLg==',NULL,1798700235000);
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
INSERT INTO "workflow_status" VALUES('9ac507a6729221a6','PENDING','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700232000,1798700232000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'d1f7aaea-9448-449f-9ec6-9e102da4312f',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'protoagent','d1f7aaea-9448-449f-9ec6-9e102da4312f',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('b122a8df9a27334a','PENDING','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700232000,1798700232000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'41093be1-6066-43f2-8d2d-ebaa282c2705',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'protoagent','41093be1-6066-43f2-8d2d-ebaa282c2705',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('e4d13d03973046d0','PENDING','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700233000,1798700233000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'a26f657e-8c99-4f5c-b031-a3a90cd53424',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'protoagent','a26f657e-8c99-4f5c-b031-a3a90cd53424',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('fd4cdc32876fc119','SUCCESS','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700233000,1798700235000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798700235000,'null',NULL,NULL,0,'protoagent','6eaf51a3-fc68-4d90-90db-9140c278fba9',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('a1ec91726fed073e','PENDING','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700235000,1798700235000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'9e54c15f-5e37-4a06-a6e0-b471496a6513',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'protoagent','9e54c15f-5e37-4a06-a6e0-b471496a6513',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('06320eb9bb4f85b4','SUCCESS','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700235000,1798700235000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798700235000,'null',NULL,NULL,0,'protoagent','4517001b-aeff-4144-bc14-63fedb01d165',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('ecb83981c6721d0b','PENDING','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700235000,1798700235000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'c617734a-7ffd-4a3e-90e8-4d140395c4f7',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'protoagent','c617734a-7ffd-4a3e-90e8-4d140395c4f7',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('20681a66ae6bd3be','PENDING','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798700235000,1798700235000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'5a3c3a02-8868-4611-af12-c333288ed24b',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'protoagent','5a3c3a02-8868-4611-af12-c333288ed24b',NULL,NULL,NULL,NULL,NULL);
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
