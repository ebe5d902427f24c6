BEGIN TRANSACTION;
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('6ac1a76c-a7ef-4105-bf4c-2282d7b8a880','1',1798551903000,1798551903000,'protoagent');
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
INSERT INTO "operation_outputs" VALUES('6479c2ee86e5af9f',1,'inventory','gASV3wQAAAAAAABY2AQAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJydW5fYXRcIjpcIjIwMjYtMTItMjlUMTM6NDU6MDNaXCIsXCJwaW5uZWRcIjp7XCJzb3VyY2VcIjpcInh4eHh4eHh4eHh4eHh4eHgvZXN0YXRlXCIsXCJjb21taXRcIjpcIjQ5YzNiZTlhMGQ4MTE2OWU4ZTQ2MWZkNGJkZGRlMzMyMGU3YzA4MThcIixcInJlbW90ZVwiOm51bGwsXCJicmFuY2hcIjpcIm1haW5cIixcImRpcnR5XCI6ZmFsc2UsXCJoYXNfaGlzdG9yeVwiOnRydWV9LFwiZ2l0X3ZlcnNpb25cIjpcIjIuMzkuNVwiLFwiaW52ZW50b3J5XCI6e1wicm9vdFwiOlwiLlwiLFwiZGVwdGhfY2FwXCI6MyxcImRlcHRoX2NhcF9oaXRcIjpmYWxzZSxcImRpcnNfdHJ1bmNhdGVkX2F0X2NhcFwiOltdLFwiZGV0ZWN0b3JzX21hdGNoZWRcIjpbXCJwYWNrYWdlLmpzb25cIl0sXCJleGNsdWRlZF9kaXJzXCI6W10sXCJpbmNsdWRlX3BhdGhzX21pc3NpbmdcIjpbXSxcImV4Y2x1ZGVfcGF0aHNfbWlzc2luZ1wiOltdLFwiZW9sX3RhYmxlXCI6bnVsbCxcImNvdW50XCI6MSxcImFzX29mXCI6XCIyMDI2LTEyLTI5XCIsXCJoaXN0b3J5XCI6XCJ3aG9sZVwiLFwicm9vdF9oYXNfbWFuaWZlc3RcIjpmYWxzZSxcInN1Ym1vZHVsZXNcIjpbXSxcInByb2plY3RzXCI6W3tcInBhdGhcIjpcIndlYlwiLFwicmFua1wiOjEsXCJzdGFja3NcIjpbXCJub2RlXCJdLFwibWFuaWZlc3RzXCI6W1wid2ViL3BhY2thZ2UuanNvblwiXSxcInJ1bnRpbWVzXCI6W10sXCJzb3VyY2VcIjpcImRldGVjdG9yXCIsXCJsYXN0X2NvbW1pdF9kYXRlXCI6XCIyMDI2LTEyLTI5XCIsXCJjb21taXRzXzEybVwiOjEsXCJmaWxlX2NvdW50XCI6MixcImhhc19yZWFkbWVcIjp0cnVlLFwiaGFzX2FyY2hpdGVjdHVyZV9kb2NcIjpmYWxzZSxcImhhc19jaVwiOmZhbHNlLFwiaGFzX3Rlc3RzX2RpclwiOmZhbHNlLFwiaGFzX2xpY2VuY2VcIjpmYWxzZSxcInNib21fcGF0aHNcIjpbXSxcImhhc19zYm9tXCI6ZmFsc2UsXCJ0cmlhZ2VcIjp7XCJzY29yZVwiOjQsXCJiYW5kXCI6XCJtZWRpdW1cIixcInJlYXNvbnNcIjpbXCJub19hcmNoaXRlY3R1cmVfZG9jXCIsXCJub19jaVwiLFwibm9fdGVzdHNfZGlyXCIsXCJub19saWNlbmNlXCJdfSxcImZvdW5kX2F0XCI6e1wiaGFzX3JlYWRtZVwiOlwid2ViL1JFQURNRS5tZFwifSxcIm5lc3RlZF9wcm9qZWN0c1wiOjAsXCJwb2ludGVyXCI6XCJ3ZWIvcGFja2FnZS5qc29uXCJ9XX19Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798551903501,1798551903554,'py_pickle','protoagent',1798551903000);
INSERT INTO "operation_outputs" VALUES('6479c2ee86e5af9f',2,'start docs-currency-review','gASVBwEAAAAAAABYAAEAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcImUyMjFiOTFjM2YyM2IyY2JcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJsYWJlbFwiOlwid2VifGRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0ZVwiOlwiUEVORElOR1wiLFwicmVhc29uXCI6XCJcIixcImRldGFpbFwiOlwiXCIsXCJjb3N0X3VzZFwiOjAuMCxcInJlc3VsdFwiOm51bGx9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798551903560,1798551903567,'py_pickle','protoagent',1798551903000);
INSERT INTO "operation_outputs" VALUES('6479c2ee86e5af9f',3,'deadline of the children','gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjAyNi0xMi0yOVQxOTo0NTowMy41NzI5NzlaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798551903570,1798551903574,'py_pickle','protoagent',1798551903000);
INSERT INTO "operation_outputs" VALUES('e221b91c3f23b2cb',1,'analyse','gASVUgsAAAAAAABYSwsAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJlbnZlbG9wZVwiOntcInNjaGVtYVwiOlwicHJlbG9vcC5yZXZpZXcuZG9jc2N1cnJlbmN5L3YxXCIsXCJmbG93XCI6XCJkb2NzLWN1cnJlbmN5LXJldmlld1wiLFwic3RhdHVzXCI6XCJzdWNjZXNzXCIsXCJydW5fYXRcIjpcIjIwMjYtMTItMjlUMDA6MDA6MDBaXCIsXCJnaXRcIjp7XCJyZW1vdGVcIjpudWxsLFwiY29tbWl0XCI6XCI0OWMzYmU5YTBkODExNjllOGU0NjFmZDRiZGRkZTMzMjBlN2MwODE4XCIsXCJicmFuY2hcIjpudWxsLFwiZGlydHlcIjpmYWxzZX0sXCJwcm9qZWN0X3BhdGhcIjpcIndlYlwiLFwidG9vbF92ZXJzaW9uc1wiOntcInByb3RvYWdlbnRcIjpcIjAuMi4wXCIsXCJtYXJrZG93bi1pdC1weVwiOlwiNC40LjBcIn0sXCJpbnB1dHNfZGVjbGFyZWRcIjp7XCJ0YXJnZXRfcmVwb19wYXRoXCI6XCJ4eHh4eHh4eHh4eHh4eHh4L2VzdGF0ZVwiLFwiY29tbWl0XCI6XCI0OWMzYmU5YTBkODExNjllOGU0NjFmZDRiZGRkZTMzMjBlN2MwODE4XCIsXCJwcm9qZWN0X3BhdGhcIjpcIndlYlwiLFwiZGVwdGhcIjpcInN0YW5kYXJkXCIsXCJhc19vZlwiOlwiMjAyNi0xMi0yOVwifSxcInJ1bm5lclwiOntcImtpbmRcIjpudWxsLFwiaWRcIjpudWxsfSxcInZlcmRpY3RcIjpcImZhaWxcIixcImZpbmRpbmdzXCI6W3tcImlkXCI6XCJkb2NzOmNvbW1hbmQ6d2ViL1JFQURNRS5tZDpucG0tcnVuLXNlcnZlLThiMjVlMlwiLFwic2V2ZXJpdHlcIjpcImhpZ2hcIixcInRpdGxlXCI6XCJSRUFETUUubWQgc2F5cyBcXFwibnBtIHJ1biBzZXJ2ZVxcXCIsIGJ1dCBwYWNrYWdlLmpzb24gaGFzIG5vIHNjcmlwdCBzZXJ2ZVwiLFwiZXZpZGVuY2VcIjpcIndlYi9SRUFETUUubWQ6NFwiLFwicmVjb21tZW5kYXRpb25cIjpcIkNvcnJlY3QgdGhlIGRvY3Mgb3IgdGhlIGNvZGUuXCJ9XSxcInVuY2hlY2tlZFwiOltdLFwiY291bnRzXCI6e1wiaG9sZHNcIjowLFwiZHJpZnRlZFwiOjEsXCJub3RfY2hlY2thYmxlXCI6MCxcImJ5X3NldmVyaXR5XCI6e1wiaGlnaFwiOjEsXCJtZWRpdW1cIjowLFwibG93XCI6MH0sXCJieV90eXBlXCI6e1wiY29tbWFuZFwiOjEsXCJlbnRyeV9wb2ludFwiOjAsXCJzZXJ2aWNlXCI6MCxcImRlcGVuZGVuY3lcIjowLFwiZW52X3ZhclwiOjAsXCJsaW5rXCI6MH19LFwiZHJpZnRcIjpudWxsLFwiY2hlY2tzXCI6W3tcIm5hbWVcIjpcImNvbW1hbmRfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjpmYWxzZSxcImRldGFpbHNcIjpcIjAgb2YgMSBob2xkLlwifSx7XCJuYW1lXCI6XCJlbnRyeV9wb2ludF9jbGFpbXNcIixcInBhc3NlZFwiOmZhbHNlLFwic2tpcHBlZFwiOnRydWUsXCJkZXRhaWxzXCI6XCIwIG9mIDAgaG9sZC5cIn0se1wibmFtZVwiOlwic2VydmljZV9jbGFpbXNcIixcInBhc3NlZFwiOmZhbHNlLFwic2tpcHBlZFwiOnRydWUsXCJkZXRhaWxzXCI6XCIwIG9mIDAgaG9sZC5cIn0se1wibmFtZVwiOlwiZGVwZW5kZW5jeV9jbGFpbXNcIixcInBhc3NlZFwiOmZhbHNlLFwic2tpcHBlZFwiOnRydWUsXCJkZXRhaWxzXCI6XCIwIG9mIDAgaG9sZC5cIn0se1wibmFtZVwiOlwiZW52X3Zhcl9jbGFpbXNcIixcInBhc3NlZFwiOmZhbHNlLFwic2tpcHBlZFwiOnRydWUsXCJkZXRhaWxzXCI6XCIwIG9mIDAgaG9sZC5cIn0se1wibmFtZVwiOlwibGlua19jbGFpbXNcIixcInBhc3NlZFwiOmZhbHNlLFwic2tpcHBlZFwiOnRydWUsXCJkZXRhaWxzXCI6XCIwIG9mIDAgaG9sZC5cIn0se1wibmFtZVwiOlwiZnJlZXplX2Zsb29yXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiTm8gZWFybGllciByZXN1bHQgdG8gY29tcGFyZSB3aXRoLlwifV0sXCJhc3Nlc3NtZW50c1wiOltdLFwiYXJ0aWZhY3RzXCI6e1wicmVwb3J0XCI6XCJldmlkZW5jZS9kb2NzLWN1cnJlbmN5LXJlcG9ydC5tZFwiLFwiZmluZGluZ3NcIjpcImV2aWRlbmNlL2ZpbmRpbmdzLmpzb25cIixcImludmVudG9yeVwiOlwiZXZpZGVuY2UvaW52ZW50b3J5Lmpzb25cIixcInJlZ2lzdGVyXCI6XCJldmlkZW5jZS9jbGFpbXMtcmVnaXN0ZXIubWRcIn0sXCJwcm9qZWN0XCI6e1wicGF0aFwiOlwid2ViXCIsXCJkb2N1bWVudHNcIjpbe1wicGF0aFwiOlwid2ViL1JFQURNRS5tZFwiLFwibGluZXNcIjo1LFwicmVhZFwiOnRydWV9XX0sXCJjbGFpbXNcIjpbe1wiaWRcIjpcImRvY3M6Y29tbWFuZDp3ZWIvUkVBRE1FLm1kOm5wbS1ydW4tc2VydmUtOGIyNWUyXCIsXCJ0eXBlXCI6XCJjb21tYW5kXCIsXCJjbGFpbVwiOlwibnBtIHJ1biBzZXJ2ZVwiLFwiZG9jXCI6XCJ3ZWIvUkVBRE1FLm1kOjRcIixcInN0YXR1c1wiOlwiZHJpZnRlZFwiLFwiY29kZV9zaG93c1wiOlwicGFja2FnZS5qc29uIGhhcyBubyBzY3JpcHQgc2VydmVcIixcImV2aWRlbmNlXCI6XCJ3ZWIvcGFja2FnZS5qc29uOjFcIixcInNlYXJjaFwiOntcInBhdHRlcm5cIjpcInNlcnZlXCIsXCJzY29wZVwiOlwid2ViXCIsXCJtYXRjaGVzXCI6W119LFwic2V2ZXJpdHlcIjpcImhpZ2hcIixcInJlYXNvblwiOm51bGx9XSxcImNvdmVyYWdlXCI6e1wiZG9jdW1lbnRzX3RvdGFsXCI6MSxcImRvY3VtZW50c19yZWFkXCI6MSxcInBsYW5fY29tcGxldGVkXCI6dHJ1ZSxcImNsYWltc19leHRyYWN0ZWRcIjoxLFwidW5zdXBwb3J0ZWRfc3RhdGVtZW50c19za2lwcGVkXCI6MCxcIm5vdF9yZXZpZXdlZFwiOltdfSxcImRpc2NsYWltZXJcIjpcIlRoaXMgaXMgYW4gYXV0b21hdGVkIHJldmlldyBvZiB3aGF0IHRoZSByZXBvc2l0b3J5IHNob3dzLiBJdCBpcyBub3QgYSBjZXJ0aWZpY2F0aW9uLCBhbmQgbm90IGxlZ2FsIGFkdmljZS5cIn0sXCJyZWZ1c2FsXCI6XCJcIixcImNvZGVcIjpcIlwifSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798551903583,1798551904112,'py_pickle','protoagent',1798551904000);
INSERT INTO "operation_outputs" VALUES('6479c2ee86e5af9f',4,'wait for the children','gASV+gsAAAAAAABY8wsAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJjaGlsZHJlblwiOlt7XCJleGVjdXRpb25faWRcIjpcImUyMjFiOTFjM2YyM2IyY2JcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJsYWJlbFwiOlwid2VifGRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0ZVwiOlwiU1VDQ0VFREVEXCIsXCJyZWFzb25cIjpcIlwiLFwiZGV0YWlsXCI6XCJcIixcImNvc3RfdXNkXCI6MC4wLFwicmVzdWx0XCI6e1wic2NoZW1hXCI6XCJwcmVsb29wLnJldmlldy5kb2NzY3VycmVuY3kvdjFcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0dXNcIjpcInN1Y2Nlc3NcIixcInJ1bl9hdFwiOlwiMjAyNi0xMi0yOVQwMDowMDowMFpcIixcImdpdFwiOntcInJlbW90ZVwiOm51bGwsXCJjb21taXRcIjpcIjQ5YzNiZTlhMGQ4MTE2OWU4ZTQ2MWZkNGJkZGRlMzMyMGU3YzA4MThcIixcImJyYW5jaFwiOm51bGwsXCJkaXJ0eVwiOmZhbHNlfSxcInByb2plY3RfcGF0aFwiOlwid2ViXCIsXCJ0b29sX3ZlcnNpb25zXCI6e1wicHJvdG9hZ2VudFwiOlwiMC4yLjBcIixcIm1hcmtkb3duLWl0LXB5XCI6XCI0LjQuMFwifSxcImlucHV0c19kZWNsYXJlZFwiOntcInRhcmdldF9yZXBvX3BhdGhcIjpcInh4eHh4eHh4eHh4eHh4eHgvZXN0YXRlXCIsXCJjb21taXRcIjpcIjQ5YzNiZTlhMGQ4MTE2OWU4ZTQ2MWZkNGJkZGRlMzMyMGU3YzA4MThcIixcInByb2plY3RfcGF0aFwiOlwid2ViXCIsXCJkZXB0aFwiOlwic3RhbmRhcmRcIixcImFzX29mXCI6XCIyMDI2LTEyLTI5XCJ9LFwicnVubmVyXCI6e1wia2luZFwiOm51bGwsXCJpZFwiOm51bGx9LFwidmVyZGljdFwiOlwiZmFpbFwiLFwiZmluZGluZ3NcIjpbe1wiaWRcIjpcImRvY3M6Y29tbWFuZDp3ZWIvUkVBRE1FLm1kOm5wbS1ydW4tc2VydmUtOGIyNWUyXCIsXCJzZXZlcml0eVwiOlwiaGlnaFwiLFwidGl0bGVcIjpcIlJFQURNRS5tZCBzYXlzIFxcXCJucG0gcnVuIHNlcnZlXFxcIiwgYnV0IHBhY2thZ2UuanNvbiBoYXMgbm8gc2NyaXB0IHNlcnZlXCIsXCJldmlkZW5jZVwiOlwid2ViL1JFQURNRS5tZDo0XCIsXCJyZWNvbW1lbmRhdGlvblwiOlwiQ29ycmVjdCB0aGUgZG9jcyBvciB0aGUgY29kZS5cIn1dLFwidW5jaGVja2VkXCI6W10sXCJjb3VudHNcIjp7XCJob2xkc1wiOjAsXCJkcmlmdGVkXCI6MSxcIm5vdF9jaGVja2FibGVcIjowLFwiYnlfc2V2ZXJpdHlcIjp7XCJoaWdoXCI6MSxcIm1lZGl1bVwiOjAsXCJsb3dcIjowfSxcImJ5X3R5cGVcIjp7XCJjb21tYW5kXCI6MSxcImVudHJ5X3BvaW50XCI6MCxcInNlcnZpY2VcIjowLFwiZGVwZW5kZW5jeVwiOjAsXCJlbnZfdmFyXCI6MCxcImxpbmtcIjowfX0sXCJkcmlmdFwiOm51bGwsXCJjaGVja3NcIjpbe1wibmFtZVwiOlwiY29tbWFuZF9jbGFpbXNcIixcInBhc3NlZFwiOmZhbHNlLFwic2tpcHBlZFwiOmZhbHNlLFwiZGV0YWlsc1wiOlwiMCBvZiAxIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImVudHJ5X3BvaW50X2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJzZXJ2aWNlX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJkZXBlbmRlbmN5X2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJlbnZfdmFyX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJsaW5rX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJmcmVlemVfZmxvb3JcIixcInBhc3NlZFwiOmZhbHNlLFwic2tpcHBlZFwiOnRydWUsXCJkZXRhaWxzXCI6XCJObyBlYXJsaWVyIHJlc3VsdCB0byBjb21wYXJlIHdpdGguXCJ9XSxcImFzc2Vzc21lbnRzXCI6W10sXCJhcnRpZmFjdHNcIjp7XCJyZXBvcnRcIjpcImV2aWRlbmNlL2RvY3MtY3VycmVuY3ktcmVwb3J0Lm1kXCIsXCJmaW5kaW5nc1wiOlwiZXZpZGVuY2UvZmluZGluZ3MuanNvblwiLFwiaW52ZW50b3J5XCI6XCJldmlkZW5jZS9pbnZlbnRvcnkuanNvblwiLFwicmVnaXN0ZXJcIjpcImV2aWRlbmNlL2NsYWltcy1yZWdpc3Rlci5tZFwifSxcInByb2plY3RcIjp7XCJwYXRoXCI6XCJ3ZWJcIixcImRvY3VtZW50c1wiOlt7XCJwYXRoXCI6XCJ3ZWIvUkVBRE1FLm1kXCIsXCJsaW5lc1wiOjUsXCJyZWFkXCI6dHJ1ZX1dfSxcImNsYWltc1wiOlt7XCJpZFwiOlwiZG9jczpjb21tYW5kOndlYi9SRUFETUUubWQ6bnBtLXJ1bi1zZXJ2ZS04YjI1ZTJcIixcInR5cGVcIjpcImNvbW1hbmRcIixcImNsYWltXCI6XCJucG0gcnVuIHNlcnZlXCIsXCJkb2NcIjpcIndlYi9SRUFETUUubWQ6NFwiLFwic3RhdHVzXCI6XCJkcmlmdGVkXCIsXCJjb2RlX3Nob3dzXCI6XCJwYWNrYWdlLmpzb24gaGFzIG5vIHNjcmlwdCBzZXJ2ZVwiLFwiZXZpZGVuY2VcIjpcIndlYi9wYWNrYWdlLmpzb246MVwiLFwic2VhcmNoXCI6e1wicGF0dGVyblwiOlwic2VydmVcIixcInNjb3BlXCI6XCJ3ZWJcIixcIm1hdGNoZXNcIjpbXX0sXCJzZXZlcml0eVwiOlwiaGlnaFwiLFwicmVhc29uXCI6bnVsbH1dLFwiY292ZXJhZ2VcIjp7XCJkb2N1bWVudHNfdG90YWxcIjoxLFwiZG9jdW1lbnRzX3JlYWRcIjoxLFwicGxhbl9jb21wbGV0ZWRcIjp0cnVlLFwiY2xhaW1zX2V4dHJhY3RlZFwiOjEsXCJ1bnN1cHBvcnRlZF9zdGF0ZW1lbnRzX3NraXBwZWRcIjowLFwibm90X3Jldmlld2VkXCI6W119LFwiZGlzY2xhaW1lclwiOlwiVGhpcyBpcyBhbiBhdXRvbWF0ZWQgcmV2aWV3IG9mIHdoYXQgdGhlIHJlcG9zaXRvcnkgc2hvd3MuIEl0IGlzIG5vdCBhIGNlcnRpZmljYXRpb24sIGFuZCBub3QgbGVnYWwgYWR2aWNlLlwifX1dfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=',NULL,NULL,1798551903585,1798551904122,'py_pickle','protoagent',1798551904000);
INSERT INTO "operation_outputs" VALUES('6479c2ee86e5af9f',5,'deadline of follow_ups','gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjAyNy0wMS0wMVQxMzo0NTowNC4xMzA1MThaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798551904129,1798551904130,'py_pickle','protoagent',1798551904000);
INSERT INTO "operation_outputs" VALUES('6479c2ee86e5af9f',6,'ask follow_ups','gASVhAEAAAAAAABYfQEAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJzdGF0dXNcIjpcImFuc3dlcmVkXCIsXCJhbnN3ZXJcIjp7XCJhcHByb3ZlZFwiOltcInBvcnRmb2xpbzp3ZWI6ZG9jcy1jb21tYW5kLXJlYWRtZS1tZC1ucG0tcnVuLXNlcnZlLThiMjVlMi03NmQxMmZcIl0sXCJhdXRob3JcIjpcInRva2VuXCIsXCJkYXRlXCI6XCIyMDI2LTEyLTI5XCJ9LFwicmVxdWVzdF9pZFwiOlwiNTUzZDcxOTZmZDllZjExN1wiLFwiZXhwaXJlc19hdFwiOlwiMjAyNy0wMS0wMVQxMzo0NTowNC4xMzQ0NzBaXCIsXCJhbnN3ZXJlZF9ieVwiOlwidG9rZW5cIixcImFuc3dlcmVkX2F0XCI6XCIyMDI2LTEyLTI5VDEzOjQ1OjA0LjE5MTc0M1pcIn0iLCJzdGF0dXMiOjAsImNvZGUiOiIiLCJkZXRhaWwiOiIifZQu',NULL,NULL,1798551904133,1798551904196,'py_pickle','protoagent',1798551904000);
INSERT INTO "operation_outputs" VALUES('6479c2ee86e5af9f',7,'file the follow-ups','gASViwEAAAAAAABYhAEAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJvdXRjb21lXCI6XCJmaWxlZFwiLFwicmVhc29uXCI6XCJcIixcImNvbnNpZGVyZWRcIjoxLFwiZmlsZWRcIjoxLFwiYWxyZWFkeV9maWxlZFwiOjAsXCJmYWlsZWRcIjowLFwibm90X2ZpbGVkXCI6MCxcInRyYWNrZXJcIjpcImJvYXJkXCIsXCJwcm9qZWN0XCI6XCJvbGRlclwiLFwicm93c1wiOlt7XCJpZFwiOlwicG9ydGZvbGlvOndlYjpkb2NzLWNvbW1hbmQtcmVhZG1lLW1kLW5wbS1ydW4tc2VydmUtOGIyNWUyLTc2ZDEyZlwiLFwib3V0Y29tZVwiOlwiZmlsZWRcIixcInJlYXNvblwiOlwiXCIsXCJpc3N1ZVwiOntcImtleVwiOlwidXAtMnhcIixcInVybFwiOm51bGx9fV19Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==',NULL,NULL,1798551904278,1798551904312,'py_pickle','protoagent',1798551904000);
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
INSERT INTO "workflow_input" VALUES('6479c2ee86e5af9f','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBA2NDc5YzJlZTg2ZTVhZjlmlIWUjAZrd2FyZ3OUfZR1Lg==',1798551903000);
INSERT INTO "workflow_input" VALUES('e221b91c3f23b2cb','gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBlMjIxYjkxYzNmMjNiMmNilIWUjAZrd2FyZ3OUfZR1Lg==',1798551903000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('e221b91c3f23b2cb','gAROLg==',NULL,1798551904000);
INSERT INTO "workflow_output" VALUES('6479c2ee86e5af9f','gAROLg==',NULL,1798551904000);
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
INSERT INTO "workflow_status" VALUES('6479c2ee86e5af9f','SUCCESS','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798551903000,1798551904000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798551904000,'null',NULL,NULL,0,'protoagent','1f0ff179-3404-4f73-aefa-e65ed44fffaa',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('e221b91c3f23b2cb','SUCCESS','execution',NULL,NULL,NULL,NULL,NULL,NULL,'daemon',1798551903000,1798551904000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798551904000,'null',NULL,NULL,0,'protoagent','f91c230e-784a-4616-9c33-8efecab346b7',NULL,NULL,NULL,NULL,NULL);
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
