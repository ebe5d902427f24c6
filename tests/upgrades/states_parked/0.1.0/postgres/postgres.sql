SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA dbos;
CREATE SCHEMA protoagent;
CREATE FUNCTION dbos.enqueue_workflow(workflow_name text, queue_name text, positional_args json[] DEFAULT ARRAY[]::json[], named_args json DEFAULT '{}'::json, class_name text DEFAULT NULL::text, config_name text DEFAULT NULL::text, workflow_id text DEFAULT NULL::text, app_version text DEFAULT NULL::text, timeout_ms bigint DEFAULT NULL::bigint, deadline_epoch_ms bigint DEFAULT NULL::bigint, deduplication_id text DEFAULT NULL::text, priority integer DEFAULT NULL::integer, queue_partition_key text DEFAULT NULL::text, authenticated_user text DEFAULT NULL::text, authenticated_roles text DEFAULT NULL::text, delay_until_epoch_ms bigint DEFAULT NULL::bigint, application_name text DEFAULT NULL::text, object_name text DEFAULT NULL::text, object_id text DEFAULT NULL::text) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    v_workflow_id TEXT;
    v_serialized_inputs TEXT;
    v_owner_xid TEXT;
    v_recovery_attempts INT4 := 0;
    v_priority INT4;
    v_status TEXT;
BEGIN
    -- Validate required parameters
    IF workflow_name IS NULL OR workflow_name = '' THEN
        RAISE EXCEPTION 'Workflow name cannot be null or empty';
    END IF;
    IF queue_name IS NULL OR queue_name = '' THEN
        RAISE EXCEPTION 'Queue name cannot be null or empty';
    END IF;
    IF named_args IS NOT NULL AND jsonb_typeof(named_args::jsonb) != 'object' THEN
        RAISE EXCEPTION 'Named args must be a JSON object';
    END IF;
    IF workflow_id IS NOT NULL AND workflow_id = '' THEN
        RAISE EXCEPTION 'Workflow ID cannot be an empty string if provided.';
    END IF;
    IF delay_until_epoch_ms IS NOT NULL AND delay_until_epoch_ms < 0 THEN
        RAISE EXCEPTION 'delay_until_epoch_ms must be >= 0';
    END IF;
    IF (object_name IS NULL) != (object_id IS NULL) THEN
        RAISE EXCEPTION 'object_name and object_id must be given together';
    END IF;
    IF object_name = '' OR object_id = '' THEN
        RAISE EXCEPTION 'object_name and object_id cannot be empty strings';
    END IF;
    IF object_name IS NOT NULL AND (class_name IS NOT NULL OR config_name IS NOT NULL) THEN
        RAISE EXCEPTION 'object_name and object_id cannot be combined with class_name or config_name';
    END IF;
    v_workflow_id := COALESCE(workflow_id, gen_random_uuid()::TEXT);
    v_owner_xid := gen_random_uuid()::TEXT;
    v_priority := COALESCE(priority, 0);
    v_serialized_inputs := json_build_object(
        'positionalArgs', positional_args,
        'namedArgs', named_args
    )::TEXT;
    v_status := CASE WHEN delay_until_epoch_ms IS NULL THEN 'ENQUEUED' ELSE 'DELAYED' END;
    INSERT INTO "dbos".workflow_status (
        workflow_uuid, status,
        name, class_name, config_name,
        queue_name, deduplication_id, priority, queue_partition_key,
        application_version,
        recovery_attempts,
        workflow_timeout_ms, workflow_deadline_epoch_ms,
        parent_workflow_id, owner_xid, serialization,
        authenticated_user, authenticated_roles,
        delay_until_epoch_ms, application_name,
        object_name, object_id
    ) VALUES (
        v_workflow_id, v_status,
        workflow_name, class_name, config_name,
        queue_name, deduplication_id, v_priority, queue_partition_key,
        app_version,
        v_recovery_attempts,
        timeout_ms, deadline_epoch_ms,
        NULL, v_owner_xid, 'portable_json',
        authenticated_user, authenticated_roles,
        delay_until_epoch_ms, application_name,
        object_name, object_id
    )
    ON CONFLICT (workflow_uuid)
    DO UPDATE SET
        updated_at = EXCLUDED.updated_at;
    INSERT INTO "dbos".workflow_input (
        workflow_uuid, inputs
    ) VALUES (
        v_workflow_id, v_serialized_inputs
    )
    ON CONFLICT (workflow_uuid) DO NOTHING;
    RETURN v_workflow_id;
EXCEPTION
    WHEN unique_violation THEN
        RAISE EXCEPTION 'DBOS queue duplicated'
            USING DETAIL = format('Workflow %s with queue %s and deduplication ID %s already exists', v_workflow_id, queue_name, deduplication_id),
                ERRCODE = 'unique_violation';
END;
$$;
CREATE FUNCTION dbos.notifications_function() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    payload text := NEW.destination_uuid || '::' || NEW.topic;
BEGIN
    PERFORM pg_notify('dbos_notifications_channel', payload);
    RETURN NEW;
END;
$$;
CREATE FUNCTION dbos.send_message(destination_id text, message json, topic text DEFAULT NULL::text, message_id text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    v_topic TEXT := COALESCE(topic, '__null__topic__');
    v_message_id TEXT := COALESCE(message_id, gen_random_uuid()::TEXT);
BEGIN
    INSERT INTO "dbos".notifications (
        destination_uuid, topic, message, message_uuid, serialization
    ) VALUES (
        destination_id, v_topic, message, v_message_id, 'portable_json'
    )
    ON CONFLICT (message_uuid) DO NOTHING;
    UPDATE "dbos".workflow_status
    -- Status is tested in SET, not WHERE, so the planner cannot scan idx_workflow_status_suspended.
    SET delay_until_epoch_ms = CASE WHEN status = 'SUSPENDED' THEN 0 ELSE delay_until_epoch_ms END
    WHERE workflow_uuid = destination_id
        AND suspend_key = v_topic;
EXCEPTION
    WHEN foreign_key_violation THEN
        RAISE EXCEPTION 'DBOS non-existent workflow'
            USING DETAIL = format('Destination workflow %s does not exist', destination_id),
                ERRCODE = 'foreign_key_violation';
END;
$$;
CREATE FUNCTION protoagent.announce() RETURNS trigger
    LANGUAGE plpgsql
    AS $$BEGIN PERFORM pg_notify('protoagent', NEW.root_id); RETURN NULL; END$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE dbos.application_versions (
    version_id text NOT NULL,
    version_name text NOT NULL,
    version_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    application_name text
);
CREATE TABLE dbos.dbos_migrations (
    version bigint NOT NULL
);
CREATE TABLE dbos.durable_object_state (
    application_name text NOT NULL,
    object_name text NOT NULL,
    object_id text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.event_dispatch_kv (
    service_name text NOT NULL,
    workflow_fn_name text NOT NULL,
    key text NOT NULL,
    value text,
    update_seq numeric(38,0),
    update_time numeric(38,15)
);
CREATE TABLE dbos.external_objects (
    object_key text NOT NULL,
    store_id text NOT NULL,
    workflow_uuid text NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE dbos.notifications (
    message_uuid text DEFAULT gen_random_uuid() NOT NULL,
    destination_uuid text NOT NULL,
    topic text,
    message text NOT NULL,
    created_at_epoch_ms bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    serialization text,
    consumed boolean DEFAULT false NOT NULL,
    consumed_by_function_id integer
);
CREATE TABLE dbos.operation_outputs (
    workflow_uuid text NOT NULL,
    function_id integer NOT NULL,
    function_name text DEFAULT ''::text NOT NULL,
    output text,
    error text,
    child_workflow_id text,
    started_at_epoch_ms bigint,
    completed_at_epoch_ms bigint,
    serialization text,
    application_name text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.queues (
    queue_id text DEFAULT (gen_random_uuid())::text NOT NULL,
    name text NOT NULL,
    concurrency integer,
    worker_concurrency integer,
    rate_limit_max integer,
    rate_limit_period_sec double precision,
    priority_enabled boolean DEFAULT false NOT NULL,
    partition_queue boolean DEFAULT false NOT NULL,
    polling_interval_sec double precision DEFAULT 1.0 NOT NULL,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    application_name text,
    partition_concurrency integer,
    partition_worker_concurrency integer,
    partition_rate_limit_max integer,
    partition_rate_limit_period_sec double precision
);
CREATE TABLE dbos.streams (
    workflow_uuid text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    "offset" integer NOT NULL,
    function_id integer DEFAULT 0 NOT NULL,
    serialization text
);
CREATE TABLE dbos.workflow_events (
    workflow_uuid text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text
);
CREATE TABLE dbos.workflow_events_history (
    workflow_uuid text NOT NULL,
    function_id integer NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text
);
CREATE TABLE dbos.workflow_input (
    workflow_uuid text NOT NULL,
    inputs text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.workflow_output (
    workflow_uuid text NOT NULL,
    output text,
    error text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.workflow_schedules (
    schedule_id text NOT NULL,
    schedule_name text NOT NULL,
    workflow_name text NOT NULL,
    workflow_class_name text,
    schedule text NOT NULL,
    status text DEFAULT 'ACTIVE'::text NOT NULL,
    context text NOT NULL,
    last_fired_at text,
    automatic_backfill boolean DEFAULT false NOT NULL,
    cron_timezone text,
    queue_name text,
    application_name text,
    object_name text,
    object_id text,
    queue_partition_key text
);
CREATE TABLE dbos.workflow_status (
    workflow_uuid text NOT NULL,
    status text,
    name text,
    authenticated_user text,
    assumed_role text,
    authenticated_roles text,
    request text,
    output text,
    error text,
    executor_id text,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL,
    application_version text,
    application_id text,
    class_name character varying(255) DEFAULT NULL::character varying,
    config_name character varying(255) DEFAULT NULL::character varying,
    recovery_attempts bigint DEFAULT 0,
    queue_name text,
    workflow_timeout_ms bigint,
    workflow_deadline_epoch_ms bigint,
    inputs text,
    started_at_epoch_ms bigint,
    deduplication_id text,
    priority integer DEFAULT 0 NOT NULL,
    queue_partition_key text,
    forked_from text,
    owner_xid text,
    parent_workflow_id text,
    serialization text,
    delay_until_epoch_ms bigint,
    was_forked_from boolean DEFAULT false NOT NULL,
    rate_limited boolean DEFAULT false NOT NULL,
    completed_at bigint,
    attributes jsonb,
    schedule_name text,
    debounce_deadline_epoch_ms bigint,
    is_debounced boolean DEFAULT false NOT NULL,
    application_name text,
    creator_xid text,
    suspend_key text,
    archive_pending boolean,
    result_waiter_ids text[],
    object_name text,
    object_id text
);
CREATE TABLE protoagent.executions (
    number bigint NOT NULL,
    id text NOT NULL,
    root_id text NOT NULL,
    flow text NOT NULL,
    state text NOT NULL,
    settled integer NOT NULL,
    body text NOT NULL
);
ALTER TABLE protoagent.executions ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME protoagent.executions_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE protoagent.files (
    execution text NOT NULL,
    path text NOT NULL,
    content bytea NOT NULL
);
CREATE TABLE protoagent.formats (
    part text NOT NULL,
    version integer NOT NULL
);
CREATE TABLE protoagent.leases (
    worker text NOT NULL,
    lease text NOT NULL,
    beats bigint NOT NULL
);
CREATE TABLE protoagent.progress (
    number bigint NOT NULL,
    execution text NOT NULL,
    key text NOT NULL,
    text text NOT NULL
);
ALTER TABLE protoagent.progress ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME protoagent.progress_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE protoagent.questions (
    execution text NOT NULL,
    key text NOT NULL,
    question text NOT NULL,
    answer text
);
CREATE TABLE protoagent.tries (
    execution text NOT NULL,
    lease text NOT NULL
);
INSERT INTO dbos.application_versions VALUES ('14f5640f-5883-424f-861c-b27503badead', '1', 1798700242097, 1798700242097, 'protoagent');
INSERT INTO dbos.dbos_migrations VALUES (142);
INSERT INTO dbos.operation_outputs VALUES ('e0b72dde31aeef69', 1, 'parent', 'gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=', NULL, NULL, 1798700243383, 1798700243405, 'py_pickle', 'protoagent', 1798700243413);
INSERT INTO dbos.operation_outputs VALUES ('e0b72dde31aeef69', 2, 'deadline of pick', 'gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjA1NC0wNS0xOFQwNzowNzoyMy40NTE4NDZaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==', NULL, NULL, 1798700243431, 1798700243455, 'py_pickle', 'protoagent', 1798700243460);
INSERT INTO dbos.operation_outputs VALUES ('c8833f750663674b', 1, 'inventory', 'gASVWwkAAAAAAABYVAkAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJydW5fYXRcIjpcIjIwNTQtMDUtMThUMDY6NTc6MjNaXCIsXCJwaW5uZWRcIjp7XCJzb3VyY2VcIjpcIkBST09UQC9lc3RhdGVcIixcImNvbW1pdFwiOlwiNTAzOTU2MmE0Njc5YTZiODdmOTE1ZDY5MjE3MTk3NjliNGI0ZTczYVwiLFwicmVtb3RlXCI6bnVsbCxcImJyYW5jaFwiOlwibWFpblwiLFwiZGlydHlcIjpmYWxzZSxcImhhc19oaXN0b3J5XCI6dHJ1ZX0sXCJnaXRfdmVyc2lvblwiOlwiMi4zOS41XCIsXCJpbnZlbnRvcnlcIjp7XCJyb290XCI6XCIuXCIsXCJkZXB0aF9jYXBcIjozLFwiZGVwdGhfY2FwX2hpdFwiOmZhbHNlLFwiZGlyc190cnVuY2F0ZWRfYXRfY2FwXCI6W10sXCJkZXRlY3RvcnNfbWF0Y2hlZFwiOltcInBhY2thZ2UuanNvblwiXSxcImV4Y2x1ZGVkX2RpcnNcIjpbXSxcImluY2x1ZGVfcGF0aHNfbWlzc2luZ1wiOltdLFwiZXhjbHVkZV9wYXRoc19taXNzaW5nXCI6W10sXCJlb2xfdGFibGVcIjpudWxsLFwiY291bnRcIjozLFwiYXNfb2ZcIjpcIjIwMjYtMDYtMzBcIixcImhpc3RvcnlcIjpcIndob2xlXCIsXCJyb290X2hhc19tYW5pZmVzdFwiOmZhbHNlLFwic3VibW9kdWxlc1wiOltdLFwicHJvamVjdHNcIjpbe1wicGF0aFwiOlwiYXBpXCIsXCJyYW5rXCI6MSxcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJhcGkvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJhcGkvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcImFwaS9wYWNrYWdlLmpzb25cIn0se1wicGF0aFwiOlwiY2xpXCIsXCJyYW5rXCI6MixcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJjbGkvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJjbGkvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcImNsaS9wYWNrYWdlLmpzb25cIn0se1wicGF0aFwiOlwid2ViXCIsXCJyYW5rXCI6MyxcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJ3ZWIvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJ3ZWIvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcIndlYi9wYWNrYWdlLmpzb25cIn1dfX0iLCJzdGF0dXMiOjAsImNvZGUiOiIiLCJkZXRhaWwiOiIifZQu', NULL, NULL, 1798700243393, 1798700243782, 'py_pickle', 'protoagent', 1798700243788);
INSERT INTO dbos.operation_outputs VALUES ('fcd7cb23a13005dc', 1, 'inventory', 'gASVWwkAAAAAAABYVAkAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJydW5fYXRcIjpcIjIwNTQtMDUtMThUMDY6NTc6MjNaXCIsXCJwaW5uZWRcIjp7XCJzb3VyY2VcIjpcIkBST09UQC9lc3RhdGVcIixcImNvbW1pdFwiOlwiNTAzOTU2MmE0Njc5YTZiODdmOTE1ZDY5MjE3MTk3NjliNGI0ZTczYVwiLFwicmVtb3RlXCI6bnVsbCxcImJyYW5jaFwiOlwibWFpblwiLFwiZGlydHlcIjpmYWxzZSxcImhhc19oaXN0b3J5XCI6dHJ1ZX0sXCJnaXRfdmVyc2lvblwiOlwiMi4zOS41XCIsXCJpbnZlbnRvcnlcIjp7XCJyb290XCI6XCIuXCIsXCJkZXB0aF9jYXBcIjozLFwiZGVwdGhfY2FwX2hpdFwiOmZhbHNlLFwiZGlyc190cnVuY2F0ZWRfYXRfY2FwXCI6W10sXCJkZXRlY3RvcnNfbWF0Y2hlZFwiOltcInBhY2thZ2UuanNvblwiXSxcImV4Y2x1ZGVkX2RpcnNcIjpbXSxcImluY2x1ZGVfcGF0aHNfbWlzc2luZ1wiOltdLFwiZXhjbHVkZV9wYXRoc19taXNzaW5nXCI6W10sXCJlb2xfdGFibGVcIjpudWxsLFwiY291bnRcIjozLFwiYXNfb2ZcIjpcIjIwMjYtMDYtMzBcIixcImhpc3RvcnlcIjpcIndob2xlXCIsXCJyb290X2hhc19tYW5pZmVzdFwiOmZhbHNlLFwic3VibW9kdWxlc1wiOltdLFwicHJvamVjdHNcIjpbe1wicGF0aFwiOlwiYXBpXCIsXCJyYW5rXCI6MSxcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJhcGkvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJhcGkvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcImFwaS9wYWNrYWdlLmpzb25cIn0se1wicGF0aFwiOlwiY2xpXCIsXCJyYW5rXCI6MixcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJjbGkvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJjbGkvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcImNsaS9wYWNrYWdlLmpzb25cIn0se1wicGF0aFwiOlwid2ViXCIsXCJyYW5rXCI6MyxcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJ3ZWIvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJ3ZWIvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcIndlYi9wYWNrYWdlLmpzb25cIn1dfX0iLCJzdGF0dXMiOjAsImNvZGUiOiIiLCJkZXRhaWwiOiIifZQu', NULL, NULL, 1798700243389, 1798700243801, 'py_pickle', 'protoagent', 1798700243815);
INSERT INTO dbos.operation_outputs VALUES ('fcd7cb23a13005dc', 2, 'deadline of selection', 'gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjA1NC0wNS0yMVQwNjo1NzoyMy44Mzg1MTlaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==', NULL, NULL, 1798700243820, 1798700243838, 'py_pickle', 'protoagent', 1798700243840);
INSERT INTO dbos.operation_outputs VALUES ('c8833f750663674b', 2, 'start docs-currency-review', 'gASVBwEAAAAAAABYAAEAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjI1YWE2OGNmYTM5NWM4ZWJcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJsYWJlbFwiOlwiYXBpfGRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0ZVwiOlwiUEVORElOR1wiLFwicmVhc29uXCI6XCJcIixcImRldGFpbFwiOlwiXCIsXCJjb3N0X3VzZFwiOjAuMCxcInJlc3VsdFwiOm51bGx9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==', NULL, NULL, 1798700243810, 1798700243902, 'py_pickle', 'protoagent', 1798700243907);
INSERT INTO dbos.operation_outputs VALUES ('c8833f750663674b', 3, 'deadline of the children', 'gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjA1NC0wNS0xOFQxMjo1NzoyMy45MzA2MDNaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==', NULL, NULL, 1798700243913, 1798700243933, 'py_pickle', 'protoagent', 1798700243935);
INSERT INTO dbos.operation_outputs VALUES ('25aa68cfa395c8eb', 1, 'analyse', 'gASVQQsAAAAAAABYOgsAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJlbnZlbG9wZVwiOntcInNjaGVtYVwiOlwicHJlbG9vcC5yZXZpZXcuZG9jc2N1cnJlbmN5L3YxXCIsXCJmbG93XCI6XCJkb2NzLWN1cnJlbmN5LXJldmlld1wiLFwic3RhdHVzXCI6XCJzdWNjZXNzXCIsXCJydW5fYXRcIjpcIjIwMjYtMDYtMzBUMDA6MDA6MDBaXCIsXCJnaXRcIjp7XCJyZW1vdGVcIjpudWxsLFwiY29tbWl0XCI6XCI1MDM5NTYyYTQ2NzlhNmI4N2Y5MTVkNjkyMTcxOTc2OWI0YjRlNzNhXCIsXCJicmFuY2hcIjpudWxsLFwiZGlydHlcIjpmYWxzZX0sXCJwcm9qZWN0X3BhdGhcIjpcImFwaVwiLFwidG9vbF92ZXJzaW9uc1wiOntcInByb3RvYWdlbnRcIjpcIjAuMS4wXCIsXCJtYXJrZG93bi1pdC1weVwiOlwiNC40LjBcIn0sXCJpbnB1dHNfZGVjbGFyZWRcIjp7XCJ0YXJnZXRfcmVwb19wYXRoXCI6XCJAUk9PVEAvZXN0YXRlXCIsXCJjb21taXRcIjpcIjUwMzk1NjJhNDY3OWE2Yjg3ZjkxNWQ2OTIxNzE5NzY5YjRiNGU3M2FcIixcInByb2plY3RfcGF0aFwiOlwiYXBpXCIsXCJkZXB0aFwiOlwic3RhbmRhcmRcIixcImFzX29mXCI6XCIyMDI2LTA2LTMwXCJ9LFwicnVubmVyXCI6e1wia2luZFwiOm51bGwsXCJpZFwiOm51bGx9LFwidmVyZGljdFwiOlwiZmFpbFwiLFwiZmluZGluZ3NcIjpbe1wiaWRcIjpcImRvY3M6Y29tbWFuZDphcGkvUkVBRE1FLm1kOm5wbS1ydW4tZ29uZS05NzhkNDNcIixcInNldmVyaXR5XCI6XCJoaWdoXCIsXCJ0aXRsZVwiOlwiUkVBRE1FLm1kIHNheXMgXFxcIm5wbSBydW4gZ29uZVxcXCIsIGJ1dCBwYWNrYWdlLmpzb24gaGFzIG5vIHNjcmlwdCBnb25lXCIsXCJldmlkZW5jZVwiOlwiYXBpL1JFQURNRS5tZDoyXCIsXCJyZWNvbW1lbmRhdGlvblwiOlwiQ29ycmVjdCB0aGUgZG9jcyBvciB0aGUgY29kZS5cIn1dLFwidW5jaGVja2VkXCI6W10sXCJjb3VudHNcIjp7XCJob2xkc1wiOjAsXCJkcmlmdGVkXCI6MSxcIm5vdF9jaGVja2FibGVcIjowLFwiYnlfc2V2ZXJpdHlcIjp7XCJoaWdoXCI6MSxcIm1lZGl1bVwiOjAsXCJsb3dcIjowfSxcImJ5X3R5cGVcIjp7XCJjb21tYW5kXCI6MSxcImVudHJ5X3BvaW50XCI6MCxcInNlcnZpY2VcIjowLFwiZGVwZW5kZW5jeVwiOjAsXCJlbnZfdmFyXCI6MCxcImxpbmtcIjowfX0sXCJkcmlmdFwiOm51bGwsXCJjaGVja3NcIjpbe1wibmFtZVwiOlwiY29tbWFuZF9jbGFpbXNcIixcInBhc3NlZFwiOmZhbHNlLFwic2tpcHBlZFwiOmZhbHNlLFwiZGV0YWlsc1wiOlwiMCBvZiAxIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImVudHJ5X3BvaW50X2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJzZXJ2aWNlX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJkZXBlbmRlbmN5X2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJlbnZfdmFyX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJsaW5rX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIjAgb2YgMCBob2xkLlwifSx7XCJuYW1lXCI6XCJmcmVlemVfZmxvb3JcIixcInBhc3NlZFwiOmZhbHNlLFwic2tpcHBlZFwiOnRydWUsXCJkZXRhaWxzXCI6XCJObyBlYXJsaWVyIHJlc3VsdCB0byBjb21wYXJlIHdpdGguXCJ9XSxcImFzc2Vzc21lbnRzXCI6W10sXCJhcnRpZmFjdHNcIjp7XCJyZXBvcnRcIjpcImV2aWRlbmNlL2RvY3MtY3VycmVuY3ktcmVwb3J0Lm1kXCIsXCJmaW5kaW5nc1wiOlwiZXZpZGVuY2UvZmluZGluZ3MuanNvblwiLFwiaW52ZW50b3J5XCI6XCJldmlkZW5jZS9pbnZlbnRvcnkuanNvblwiLFwicmVnaXN0ZXJcIjpcImV2aWRlbmNlL2NsYWltcy1yZWdpc3Rlci5tZFwifSxcInByb2plY3RcIjp7XCJwYXRoXCI6XCJhcGlcIixcImRvY3VtZW50c1wiOlt7XCJwYXRoXCI6XCJhcGkvUkVBRE1FLm1kXCIsXCJsaW5lc1wiOjMsXCJyZWFkXCI6dHJ1ZX1dfSxcImNsYWltc1wiOlt7XCJpZFwiOlwiZG9jczpjb21tYW5kOmFwaS9SRUFETUUubWQ6bnBtLXJ1bi1nb25lLTk3OGQ0M1wiLFwidHlwZVwiOlwiY29tbWFuZFwiLFwiY2xhaW1cIjpcIm5wbSBydW4gZ29uZVwiLFwiZG9jXCI6XCJhcGkvUkVBRE1FLm1kOjJcIixcInN0YXR1c1wiOlwiZHJpZnRlZFwiLFwiY29kZV9zaG93c1wiOlwicGFja2FnZS5qc29uIGhhcyBubyBzY3JpcHQgZ29uZVwiLFwiZXZpZGVuY2VcIjpcImFwaS9wYWNrYWdlLmpzb246MVwiLFwic2VhcmNoXCI6e1wicGF0dGVyblwiOlwiZ29uZVwiLFwic2NvcGVcIjpcImFwaVwiLFwibWF0Y2hlc1wiOltdfSxcInNldmVyaXR5XCI6XCJoaWdoXCIsXCJyZWFzb25cIjpudWxsfV0sXCJjb3ZlcmFnZVwiOntcImRvY3VtZW50c190b3RhbFwiOjEsXCJkb2N1bWVudHNfcmVhZFwiOjEsXCJwbGFuX2NvbXBsZXRlZFwiOnRydWUsXCJjbGFpbXNfZXh0cmFjdGVkXCI6MSxcInVuc3VwcG9ydGVkX3N0YXRlbWVudHNfc2tpcHBlZFwiOjAsXCJub3RfcmV2aWV3ZWRcIjpbXX0sXCJkaXNjbGFpbWVyXCI6XCJUaGlzIGlzIGFuIGF1dG9tYXRlZCByZXZpZXcgb2Ygd2hhdCB0aGUgcmVwb3NpdG9yeSBzaG93cy4gSXQgaXMgbm90IGEgY2VydGlmaWNhdGlvbiwgYW5kIG5vdCBsZWdhbCBhZHZpY2UuXCJ9LFwicmVmdXNhbFwiOlwiXCIsXCJjb2RlXCI6XCJcIn0iLCJzdGF0dXMiOjAsImNvZGUiOiIiLCJkZXRhaWwiOiIifZQu', NULL, NULL, 1798700244181, 1798700245163, 'py_pickle', 'protoagent', 1798700245168);
INSERT INTO dbos.operation_outputs VALUES ('c8833f750663674b', 4, 'wait for the children', 'gASV6QsAAAAAAABY4gsAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJjaGlsZHJlblwiOlt7XCJleGVjdXRpb25faWRcIjpcIjI1YWE2OGNmYTM5NWM4ZWJcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJsYWJlbFwiOlwiYXBpfGRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0ZVwiOlwiU1VDQ0VFREVEXCIsXCJyZWFzb25cIjpcIlwiLFwiZGV0YWlsXCI6XCJcIixcImNvc3RfdXNkXCI6MC4wLFwicmVzdWx0XCI6e1wic2NoZW1hXCI6XCJwcmVsb29wLnJldmlldy5kb2NzY3VycmVuY3kvdjFcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0dXNcIjpcInN1Y2Nlc3NcIixcInJ1bl9hdFwiOlwiMjAyNi0wNi0zMFQwMDowMDowMFpcIixcImdpdFwiOntcInJlbW90ZVwiOm51bGwsXCJjb21taXRcIjpcIjUwMzk1NjJhNDY3OWE2Yjg3ZjkxNWQ2OTIxNzE5NzY5YjRiNGU3M2FcIixcImJyYW5jaFwiOm51bGwsXCJkaXJ0eVwiOmZhbHNlfSxcInByb2plY3RfcGF0aFwiOlwiYXBpXCIsXCJ0b29sX3ZlcnNpb25zXCI6e1wicHJvdG9hZ2VudFwiOlwiMC4xLjBcIixcIm1hcmtkb3duLWl0LXB5XCI6XCI0LjQuMFwifSxcImlucHV0c19kZWNsYXJlZFwiOntcInRhcmdldF9yZXBvX3BhdGhcIjpcIkBST09UQC9lc3RhdGVcIixcImNvbW1pdFwiOlwiNTAzOTU2MmE0Njc5YTZiODdmOTE1ZDY5MjE3MTk3NjliNGI0ZTczYVwiLFwicHJvamVjdF9wYXRoXCI6XCJhcGlcIixcImRlcHRoXCI6XCJzdGFuZGFyZFwiLFwiYXNfb2ZcIjpcIjIwMjYtMDYtMzBcIn0sXCJydW5uZXJcIjp7XCJraW5kXCI6bnVsbCxcImlkXCI6bnVsbH0sXCJ2ZXJkaWN0XCI6XCJmYWlsXCIsXCJmaW5kaW5nc1wiOlt7XCJpZFwiOlwiZG9jczpjb21tYW5kOmFwaS9SRUFETUUubWQ6bnBtLXJ1bi1nb25lLTk3OGQ0M1wiLFwic2V2ZXJpdHlcIjpcImhpZ2hcIixcInRpdGxlXCI6XCJSRUFETUUubWQgc2F5cyBcXFwibnBtIHJ1biBnb25lXFxcIiwgYnV0IHBhY2thZ2UuanNvbiBoYXMgbm8gc2NyaXB0IGdvbmVcIixcImV2aWRlbmNlXCI6XCJhcGkvUkVBRE1FLm1kOjJcIixcInJlY29tbWVuZGF0aW9uXCI6XCJDb3JyZWN0IHRoZSBkb2NzIG9yIHRoZSBjb2RlLlwifV0sXCJ1bmNoZWNrZWRcIjpbXSxcImNvdW50c1wiOntcImhvbGRzXCI6MCxcImRyaWZ0ZWRcIjoxLFwibm90X2NoZWNrYWJsZVwiOjAsXCJieV9zZXZlcml0eVwiOntcImhpZ2hcIjoxLFwibWVkaXVtXCI6MCxcImxvd1wiOjB9LFwiYnlfdHlwZVwiOntcImNvbW1hbmRcIjoxLFwiZW50cnlfcG9pbnRcIjowLFwic2VydmljZVwiOjAsXCJkZXBlbmRlbmN5XCI6MCxcImVudl92YXJcIjowLFwibGlua1wiOjB9fSxcImRyaWZ0XCI6bnVsbCxcImNoZWNrc1wiOlt7XCJuYW1lXCI6XCJjb21tYW5kX2NsYWltc1wiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6ZmFsc2UsXCJkZXRhaWxzXCI6XCIwIG9mIDEgaG9sZC5cIn0se1wibmFtZVwiOlwiZW50cnlfcG9pbnRfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcInNlcnZpY2VfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImRlcGVuZGVuY3lfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImVudl92YXJfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImxpbmtfY2xhaW1zXCIsXCJwYXNzZWRcIjpmYWxzZSxcInNraXBwZWRcIjp0cnVlLFwiZGV0YWlsc1wiOlwiMCBvZiAwIGhvbGQuXCJ9LHtcIm5hbWVcIjpcImZyZWV6ZV9mbG9vclwiLFwicGFzc2VkXCI6ZmFsc2UsXCJza2lwcGVkXCI6dHJ1ZSxcImRldGFpbHNcIjpcIk5vIGVhcmxpZXIgcmVzdWx0IHRvIGNvbXBhcmUgd2l0aC5cIn1dLFwiYXNzZXNzbWVudHNcIjpbXSxcImFydGlmYWN0c1wiOntcInJlcG9ydFwiOlwiZXZpZGVuY2UvZG9jcy1jdXJyZW5jeS1yZXBvcnQubWRcIixcImZpbmRpbmdzXCI6XCJldmlkZW5jZS9maW5kaW5ncy5qc29uXCIsXCJpbnZlbnRvcnlcIjpcImV2aWRlbmNlL2ludmVudG9yeS5qc29uXCIsXCJyZWdpc3RlclwiOlwiZXZpZGVuY2UvY2xhaW1zLXJlZ2lzdGVyLm1kXCJ9LFwicHJvamVjdFwiOntcInBhdGhcIjpcImFwaVwiLFwiZG9jdW1lbnRzXCI6W3tcInBhdGhcIjpcImFwaS9SRUFETUUubWRcIixcImxpbmVzXCI6MyxcInJlYWRcIjp0cnVlfV19LFwiY2xhaW1zXCI6W3tcImlkXCI6XCJkb2NzOmNvbW1hbmQ6YXBpL1JFQURNRS5tZDpucG0tcnVuLWdvbmUtOTc4ZDQzXCIsXCJ0eXBlXCI6XCJjb21tYW5kXCIsXCJjbGFpbVwiOlwibnBtIHJ1biBnb25lXCIsXCJkb2NcIjpcImFwaS9SRUFETUUubWQ6MlwiLFwic3RhdHVzXCI6XCJkcmlmdGVkXCIsXCJjb2RlX3Nob3dzXCI6XCJwYWNrYWdlLmpzb24gaGFzIG5vIHNjcmlwdCBnb25lXCIsXCJldmlkZW5jZVwiOlwiYXBpL3BhY2thZ2UuanNvbjoxXCIsXCJzZWFyY2hcIjp7XCJwYXR0ZXJuXCI6XCJnb25lXCIsXCJzY29wZVwiOlwiYXBpXCIsXCJtYXRjaGVzXCI6W119LFwic2V2ZXJpdHlcIjpcImhpZ2hcIixcInJlYXNvblwiOm51bGx9XSxcImNvdmVyYWdlXCI6e1wiZG9jdW1lbnRzX3RvdGFsXCI6MSxcImRvY3VtZW50c19yZWFkXCI6MSxcInBsYW5fY29tcGxldGVkXCI6dHJ1ZSxcImNsYWltc19leHRyYWN0ZWRcIjoxLFwidW5zdXBwb3J0ZWRfc3RhdGVtZW50c19za2lwcGVkXCI6MCxcIm5vdF9yZXZpZXdlZFwiOltdfSxcImRpc2NsYWltZXJcIjpcIlRoaXMgaXMgYW4gYXV0b21hdGVkIHJldmlldyBvZiB3aGF0IHRoZSByZXBvc2l0b3J5IHNob3dzLiBJdCBpcyBub3QgYSBjZXJ0aWZpY2F0aW9uLCBhbmQgbm90IGxlZ2FsIGFkdmljZS5cIn19XX0iLCJzdGF0dXMiOjAsImNvZGUiOiIiLCJkZXRhaWwiOiIifZQu', NULL, NULL, 1798700243939, 1798700245201, 'py_pickle', 'protoagent', 1798700245207);
INSERT INTO dbos.operation_outputs VALUES ('c8833f750663674b', 5, 'deadline of follow_ups', 'gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjA1NC0wNS0yMVQwNjo1NzoyNS4yNDI2MDBaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==', NULL, NULL, 1798700245225, 1798700245242, 'py_pickle', 'protoagent', 1798700245243);
INSERT INTO dbos.operation_outputs VALUES ('d7ce2278b84b70c8', 1, 'parent', 'gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=', NULL, NULL, 1798700245466, 1798700245470, 'py_pickle', 'protoagent', 1798700245472);
INSERT INTO dbos.operation_outputs VALUES ('d7ce2278b84b70c8', 2, 'add a cost', 'gASVSgAAAAAAAACMRnsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJ1c2RcIjowLjB9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==', NULL, NULL, 1798700245474, 1798700245485, 'py_pickle', 'protoagent', 1798700245487);
INSERT INTO dbos.operation_outputs VALUES ('d7ce2278b84b70c8', 3, 'start worker', 'gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcImJmYWQ5NDZmNWFmZGM5MDlcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=', NULL, NULL, 1798700245490, 1798700245502, 'py_pickle', 'protoagent', 1798700245504);
INSERT INTO dbos.operation_outputs VALUES ('d7ce2278b84b70c8', 4, 'start worker', 'gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjdiOTk1YTNhZTE3ODE2MzhcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=', NULL, NULL, 1798700245506, 1798700245523, 'py_pickle', 'protoagent', 1798700245524);
INSERT INTO dbos.operation_outputs VALUES ('d7ce2278b84b70c8', 5, 'start worker', 'gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjgyOTE0MTQyNTRmNTQ1NGRcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=', NULL, NULL, 1798700245527, 1798700245566, 'py_pickle', 'protoagent', 1798700245570);
INSERT INTO dbos.operation_outputs VALUES ('d7ce2278b84b70c8', 6, 'start worker', 'gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjRhZTI2MTI1NzdkYWEwN2VcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=', NULL, NULL, 1798700245572, 1798700245589, 'py_pickle', 'protoagent', 1798700245591);
INSERT INTO dbos.operation_outputs VALUES ('d7ce2278b84b70c8', 7, 'start worker', 'gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcImNkNDA1NjExMzVjM2U5ZGVcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=', NULL, NULL, 1798700245592, 1798700245610, 'py_pickle', 'protoagent', 1798700245611);
INSERT INTO dbos.operation_outputs VALUES ('d7ce2278b84b70c8', 9, 'deadline of the children', 'gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjA1NC0wNS0xOFQxMjo1NzoyNS42MzcxNThaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==', NULL, NULL, 1798700245633, 1798700245637, 'py_pickle', 'protoagent', 1798700245640);
INSERT INTO dbos.operation_outputs VALUES ('d7ce2278b84b70c8', 8, 'start worker', 'gASV3gAAAAAAAACM2nsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjU2YjYyNDZmMjFiYjMyOTBcIixcImZsb3dcIjpcIndvcmtlclwiLFwibGFiZWxcIjpcIlwiLFwic3RhdGVcIjpcIlBFTkRJTkdcIixcInJlYXNvblwiOlwiXCIsXCJkZXRhaWxcIjpcIlwiLFwiY29zdF91c2RcIjowLjAsXCJyZXN1bHRcIjpudWxsfSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=', NULL, NULL, 1798700245613, 1798700245625, 'py_pickle', 'protoagent', 1798700245629);
INSERT INTO dbos.operation_outputs VALUES ('7e57ecd166cc5997', 2, 'start docs-currency-review', 'gASVBwEAAAAAAABYAAEAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcImM2NTM5NDQ0OWJhZGJhOTBcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJsYWJlbFwiOlwiYXBpfGRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0ZVwiOlwiUEVORElOR1wiLFwicmVhc29uXCI6XCJcIixcImRldGFpbFwiOlwiXCIsXCJjb3N0X3VzZFwiOjAuMCxcInJlc3VsdFwiOm51bGx9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==', NULL, NULL, 1798700246084, 1798700246111, 'py_pickle', 'protoagent', 1798700246118);
INSERT INTO dbos.operation_outputs VALUES ('bfad946f5afdc909', 1, 'w0', 'gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=', NULL, NULL, 1798700245688, 1798700245706, 'py_pickle', 'protoagent', 1798700245708);
INSERT INTO dbos.operation_outputs VALUES ('7b995a3ae1781638', 1, 'w1', 'gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=', NULL, NULL, 1798700245695, 1798700245707, 'py_pickle', 'protoagent', 1798700245720);
INSERT INTO dbos.operation_outputs VALUES ('bfad946f5afdc909', 2, 'add a cost', 'gASVSgAAAAAAAACMRnsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJ1c2RcIjowLjB9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==', NULL, NULL, 1798700245719, 1798700245739, 'py_pickle', 'protoagent', 1798700245742);
INSERT INTO dbos.operation_outputs VALUES ('7b995a3ae1781638', 2, 'add a cost', 'gASVSgAAAAAAAACMRnsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJ1c2RcIjowLjB9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==', NULL, NULL, 1798700245726, 1798700245749, 'py_pickle', 'protoagent', 1798700245751);
INSERT INTO dbos.operation_outputs VALUES ('bfad946f5afdc909', 3, 'work', 'gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=', NULL, NULL, 1798700245746, 1798700245757, 'py_pickle', 'protoagent', 1798700245758);
INSERT INTO dbos.operation_outputs VALUES ('8291414254f5454d', 1, 'w2', 'gASVPwAAAAAAAACMO3sidmVyc2lvbiI6MSwidmFsdWUiOiJ7fSIsInN0YXR1cyI6MCwiY29kZSI6IiIsImRldGFpbCI6IiJ9lC4=', NULL, NULL, 1798700245904, 1798700245911, 'py_pickle', 'protoagent', 1798700245913);
INSERT INTO dbos.operation_outputs VALUES ('8291414254f5454d', 2, 'add a cost', 'gASVSgAAAAAAAACMRnsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJ1c2RcIjowLjB9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==', NULL, NULL, 1798700245914, 1798700245927, 'py_pickle', 'protoagent', 1798700245928);
INSERT INTO dbos.operation_outputs VALUES ('7e57ecd166cc5997', 1, 'inventory', 'gASVWwkAAAAAAABYVAkAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJydW5fYXRcIjpcIjIwNTQtMDUtMThUMDY6NTc6MjVaXCIsXCJwaW5uZWRcIjp7XCJzb3VyY2VcIjpcIkBST09UQC9lc3RhdGVcIixcImNvbW1pdFwiOlwiNTAzOTU2MmE0Njc5YTZiODdmOTE1ZDY5MjE3MTk3NjliNGI0ZTczYVwiLFwicmVtb3RlXCI6bnVsbCxcImJyYW5jaFwiOlwibWFpblwiLFwiZGlydHlcIjpmYWxzZSxcImhhc19oaXN0b3J5XCI6dHJ1ZX0sXCJnaXRfdmVyc2lvblwiOlwiMi4zOS41XCIsXCJpbnZlbnRvcnlcIjp7XCJyb290XCI6XCIuXCIsXCJkZXB0aF9jYXBcIjozLFwiZGVwdGhfY2FwX2hpdFwiOmZhbHNlLFwiZGlyc190cnVuY2F0ZWRfYXRfY2FwXCI6W10sXCJkZXRlY3RvcnNfbWF0Y2hlZFwiOltcInBhY2thZ2UuanNvblwiXSxcImV4Y2x1ZGVkX2RpcnNcIjpbXSxcImluY2x1ZGVfcGF0aHNfbWlzc2luZ1wiOltdLFwiZXhjbHVkZV9wYXRoc19taXNzaW5nXCI6W10sXCJlb2xfdGFibGVcIjpudWxsLFwiY291bnRcIjozLFwiYXNfb2ZcIjpcIjIwMjYtMDYtMzBcIixcImhpc3RvcnlcIjpcIndob2xlXCIsXCJyb290X2hhc19tYW5pZmVzdFwiOmZhbHNlLFwic3VibW9kdWxlc1wiOltdLFwicHJvamVjdHNcIjpbe1wicGF0aFwiOlwiYXBpXCIsXCJyYW5rXCI6MSxcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJhcGkvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJhcGkvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcImFwaS9wYWNrYWdlLmpzb25cIn0se1wicGF0aFwiOlwiY2xpXCIsXCJyYW5rXCI6MixcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJjbGkvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJjbGkvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcImNsaS9wYWNrYWdlLmpzb25cIn0se1wicGF0aFwiOlwid2ViXCIsXCJyYW5rXCI6MyxcInN0YWNrc1wiOltcIm5vZGVcIl0sXCJtYW5pZmVzdHNcIjpbXCJ3ZWIvcGFja2FnZS5qc29uXCJdLFwicnVudGltZXNcIjpbXSxcInNvdXJjZVwiOlwiZGV0ZWN0b3JcIixcImxhc3RfY29tbWl0X2RhdGVcIjpcIjIwMjYtMDYtMDFcIixcImNvbW1pdHNfMTJtXCI6MSxcImZpbGVfY291bnRcIjoyLFwiaGFzX3JlYWRtZVwiOnRydWUsXCJoYXNfYXJjaGl0ZWN0dXJlX2RvY1wiOmZhbHNlLFwiaGFzX2NpXCI6ZmFsc2UsXCJoYXNfdGVzdHNfZGlyXCI6ZmFsc2UsXCJoYXNfbGljZW5jZVwiOmZhbHNlLFwic2JvbV9wYXRoc1wiOltdLFwiaGFzX3Nib21cIjpmYWxzZSxcInRyaWFnZVwiOntcInNjb3JlXCI6NCxcImJhbmRcIjpcIm1lZGl1bVwiLFwicmVhc29uc1wiOltcIm5vX2FyY2hpdGVjdHVyZV9kb2NcIixcIm5vX2NpXCIsXCJub190ZXN0c19kaXJcIixcIm5vX2xpY2VuY2VcIl19LFwiZm91bmRfYXRcIjp7XCJoYXNfcmVhZG1lXCI6XCJ3ZWIvUkVBRE1FLm1kXCJ9LFwibmVzdGVkX3Byb2plY3RzXCI6MCxcInBvaW50ZXJcIjpcIndlYi9wYWNrYWdlLmpzb25cIn1dfX0iLCJzdGF0dXMiOjAsImNvZGUiOiIiLCJkZXRhaWwiOiIifZQu', NULL, NULL, 1798700245989, 1798700246081, 'py_pickle', 'protoagent', 1798700246082);
INSERT INTO dbos.operation_outputs VALUES ('7e57ecd166cc5997', 5, 'deadline of the children', 'gASVZQAAAAAAAACMYXsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJhdFwiOlwiMjA1NC0wNS0xOFQxMjo1NzoyNi4xNzQ1MTRaXCJ9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==', NULL, NULL, 1798700246169, 1798700246174, 'py_pickle', 'protoagent', 1798700246180);
INSERT INTO dbos.operation_outputs VALUES ('7e57ecd166cc5997', 3, 'start docs-currency-review', 'gASVBwEAAAAAAABYAAEAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcImYzYmYyNzA5MTBkNmFhZmRcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJsYWJlbFwiOlwiY2xpfGRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0ZVwiOlwiUEVORElOR1wiLFwicmVhc29uXCI6XCJcIixcImRldGFpbFwiOlwiXCIsXCJjb3N0X3VzZFwiOjAuMCxcInJlc3VsdFwiOm51bGx9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==', NULL, NULL, 1798700246120, 1798700246133, 'py_pickle', 'protoagent', 1798700246138);
INSERT INTO dbos.operation_outputs VALUES ('7e57ecd166cc5997', 4, 'start docs-currency-review', 'gASVBwEAAAAAAABYAAEAAHsidmVyc2lvbiI6MSwidmFsdWUiOiJ7XCJleGVjdXRpb25faWRcIjpcIjEzMDIzZjZkYTJhZTYyN2ZcIixcImZsb3dcIjpcImRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJsYWJlbFwiOlwid2VifGRvY3MtY3VycmVuY3ktcmV2aWV3XCIsXCJzdGF0ZVwiOlwiUEVORElOR1wiLFwicmVhc29uXCI6XCJcIixcImRldGFpbFwiOlwiXCIsXCJjb3N0X3VzZFwiOjAuMCxcInJlc3VsdFwiOm51bGx9Iiwic3RhdHVzIjowLCJjb2RlIjoiIiwiZGV0YWlsIjoiIn2ULg==', NULL, NULL, 1798700246139, 1798700246160, 'py_pickle', 'protoagent', 1798700246165);
INSERT INTO dbos.queues VALUES ('05b50b16-2c47-444a-8695-213ae5f6ca49', 'parents', NULL, NULL, NULL, NULL, true, false, 1, 1798700242258, 1798700242170, 'protoagent', NULL, NULL, NULL, NULL);
INSERT INTO dbos.queues VALUES ('a32f6a42-6ac6-46c6-8d22-a574f8e06375', 'children', NULL, 2, NULL, NULL, true, false, 0.2, 1798700242351, 1798700242349, 'protoagent', NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_input VALUES ('e0b72dde31aeef69', 'gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBlMGI3MmRkZTMxYWVlZjY5lIWUjAZrd2FyZ3OUfZR1Lg==', 1798700243146);
INSERT INTO dbos.workflow_input VALUES ('fcd7cb23a13005dc', 'gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBmY2Q3Y2IyM2ExMzAwNWRjlIWUjAZrd2FyZ3OUfZR1Lg==', 1798700243207);
INSERT INTO dbos.workflow_input VALUES ('c8833f750663674b', 'gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBjODgzM2Y3NTA2NjM2NzRilIWUjAZrd2FyZ3OUfZR1Lg==', 1798700243282);
INSERT INTO dbos.workflow_input VALUES ('25aa68cfa395c8eb', 'gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBAyNWFhNjhjZmEzOTVjOGVilIWUjAZrd2FyZ3OUfZR1Lg==', 1798700243921);
INSERT INTO dbos.workflow_input VALUES ('d7ce2278b84b70c8', 'gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBkN2NlMjI3OGI4NGI3MGM4lIWUjAZrd2FyZ3OUfZR1Lg==', 1798700245434);
INSERT INTO dbos.workflow_input VALUES ('bfad946f5afdc909', 'gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBiZmFkOTQ2ZjVhZmRjOTA5lIWUjAZrd2FyZ3OUfZR1Lg==', 1798700245517);
INSERT INTO dbos.workflow_input VALUES ('7b995a3ae1781638', 'gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBA3Yjk5NWEzYWUxNzgxNjM4lIWUjAZrd2FyZ3OUfZR1Lg==', 1798700245536);
INSERT INTO dbos.workflow_input VALUES ('8291414254f5454d', 'gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBA4MjkxNDE0MjU0ZjU0NTRklIWUjAZrd2FyZ3OUfZR1Lg==', 1798700245790);
INSERT INTO dbos.workflow_input VALUES ('7e57ecd166cc5997', 'gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBA3ZTU3ZWNkMTY2Y2M1OTk3lIWUjAZrd2FyZ3OUfZR1Lg==', 1798700245962);
INSERT INTO dbos.workflow_input VALUES ('c65394449badba90', 'gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBjNjUzOTQ0NDliYWRiYTkwlIWUjAZrd2FyZ3OUfZR1Lg==', 1798700246126);
INSERT INTO dbos.workflow_input VALUES ('f3bf270910d6aafd', 'gASVLAAAAAAAAAB9lCiMBGFyZ3OUjBBmM2JmMjcwOTEwZDZhYWZklIWUjAZrd2FyZ3OUfZR1Lg==', 1798700246143);
INSERT INTO dbos.workflow_output VALUES ('25aa68cfa395c8eb', 'gAROLg==', NULL, 1798700245185);
INSERT INTO dbos.workflow_output VALUES ('bfad946f5afdc909', 'gAROLg==', NULL, 1798700245775);
INSERT INTO dbos.workflow_status VALUES ('e0b72dde31aeef69', 'PENDING', 'execution', NULL, NULL, NULL, NULL, NULL, NULL, 'daemon', 1798700243137, 1798700243309, '1', '', NULL, NULL, 1, 'parents', NULL, NULL, NULL, 1798700243309, NULL, 0, NULL, NULL, 'e1f4a94c-08d3-44a6-9875-7ec78abd5c0e', NULL, 'py_pickle', NULL, false, false, NULL, 'null', NULL, NULL, false, 'protoagent', '004e029c-a1cf-4632-af66-0bcca5d65a5f', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('fcd7cb23a13005dc', 'PENDING', 'execution', NULL, NULL, NULL, NULL, NULL, NULL, 'daemon', 1798700243204, 1798700243309, '1', '', NULL, NULL, 1, 'parents', NULL, NULL, NULL, 1798700243309, NULL, 0, NULL, NULL, 'e1f4a94c-08d3-44a6-9875-7ec78abd5c0e', NULL, 'py_pickle', NULL, false, false, NULL, 'null', NULL, NULL, false, 'protoagent', '53d8fae9-73a5-47ad-b9a7-2e8719a5fca6', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('c8833f750663674b', 'PENDING', 'execution', NULL, NULL, NULL, NULL, NULL, NULL, 'daemon', 1798700243274, 1798700243309, '1', '', NULL, NULL, 1, 'parents', NULL, NULL, NULL, 1798700243309, NULL, 0, NULL, NULL, 'e1f4a94c-08d3-44a6-9875-7ec78abd5c0e', NULL, 'py_pickle', NULL, false, false, NULL, 'null', NULL, NULL, false, 'protoagent', 'a4dbc3a5-90f5-4a94-a40e-7aec2c3ef78e', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('25aa68cfa395c8eb', 'SUCCESS', 'execution', NULL, NULL, NULL, NULL, NULL, NULL, 'worker-a', 1798700243921, 1798700245185, '1', '', NULL, NULL, 1, 'children', NULL, NULL, NULL, 1798700244103, NULL, 0, NULL, NULL, NULL, NULL, 'py_pickle', NULL, false, false, 1798700245185, 'null', NULL, NULL, false, 'protoagent', '3e65c029-291c-4e08-83f5-554fc6462830', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('d7ce2278b84b70c8', 'PENDING', 'execution', NULL, NULL, NULL, NULL, NULL, NULL, 'daemon', 1798700245433, 1798700245441, '1', '', NULL, NULL, 1, 'parents', NULL, NULL, NULL, 1798700245441, NULL, 0, NULL, NULL, 'f9f3eb37-ca67-475b-8703-61450ddd0f32', NULL, 'py_pickle', NULL, false, false, NULL, 'null', NULL, NULL, false, 'protoagent', 'b74f618c-233a-44da-a2b7-573b1dfc109a', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('7b995a3ae1781638', 'PENDING', 'execution', NULL, NULL, NULL, NULL, NULL, NULL, 'worker-a', 1798700245534, 1798700245626, '1', '', NULL, NULL, 1, 'children', NULL, NULL, NULL, 1798700245626, NULL, 0, NULL, NULL, '06893da6-9ef7-471e-9c6f-2c3d700cf98c', NULL, 'py_pickle', NULL, false, false, NULL, 'null', NULL, NULL, false, 'protoagent', 'e747ac10-c9c4-4f58-81f7-d45bb4dab93c', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('bfad946f5afdc909', 'SUCCESS', 'execution', NULL, NULL, NULL, NULL, NULL, NULL, 'worker-a', 1798700245516, 1798700245775, '1', '', NULL, NULL, 1, 'children', NULL, NULL, NULL, 1798700245626, NULL, 0, NULL, NULL, NULL, NULL, 'py_pickle', NULL, false, false, 1798700245775, 'null', NULL, NULL, false, 'protoagent', '055de922-d722-48d9-9b03-6a0b2246c572', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('8291414254f5454d', 'PENDING', 'execution', NULL, NULL, NULL, NULL, NULL, NULL, 'worker-a', 1798700245784, 1798700245870, '1', '', NULL, NULL, 1, 'children', NULL, NULL, NULL, 1798700245870, NULL, 0, NULL, NULL, 'c89c4681-2af0-4f2b-8791-435a3a25b3ab', NULL, 'py_pickle', NULL, false, false, NULL, 'null', NULL, NULL, false, 'protoagent', '75e02752-92f9-4350-b135-e03642c2e7f2', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('7e57ecd166cc5997', 'PENDING', 'execution', NULL, NULL, NULL, NULL, NULL, NULL, 'daemon', 1798700245962, 1798700245967, '1', '', NULL, NULL, 1, 'parents', NULL, NULL, NULL, 1798700245967, NULL, 0, NULL, NULL, '2aaeb4c3-72fb-4b58-a97c-ebeb2c9bf5f5', NULL, 'py_pickle', NULL, false, false, NULL, 'null', NULL, NULL, false, 'protoagent', '0220651c-939e-47f2-8dfc-52371409bcfc', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('c65394449badba90', 'ENQUEUED', 'execution', NULL, NULL, NULL, NULL, NULL, NULL, 'daemon', 1798700246124, 1798700246124, '1', '', NULL, NULL, 0, 'children', NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 'py_pickle', NULL, false, false, NULL, 'null', NULL, NULL, false, 'protoagent', '109f8535-815e-4c9d-a80d-43c1772e3eca', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('f3bf270910d6aafd', 'ENQUEUED', 'execution', NULL, NULL, NULL, NULL, NULL, NULL, 'daemon', 1798700246142, 1798700246142, '1', '', NULL, NULL, 0, 'children', NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 'py_pickle', NULL, false, false, NULL, 'null', NULL, NULL, false, 'protoagent', '268ee7c1-9510-41bc-a852-4ae645555f1d', NULL, NULL, NULL, NULL, NULL);
INSERT INTO protoagent.executions OVERRIDING SYSTEM VALUE VALUES (1, 'e0b72dde31aeef69', 'e0b72dde31aeef69', 'parent', 'WAITING_FOR_ANSWER', 0, '{"state":"WAITING_FOR_ANSWER","reason":"","detail":"","result":null,"id":"e0b72dde31aeef69","root_id":"e0b72dde31aeef69","parent_id":null,"depth":0,"flow":"parent","definition":{"slug":"parent","name":"Parent","description":"","timeout_seconds":3600.0,"callable_flows":[{"flow":"worker","max_children":30,"max_usd_per_child":2.0},{"flow":"parent","max_children":2,"max_usd_per_child":null},{"flow":"ghost","max_children":null,"max_usd_per_child":null}],"config":{"git_clone_config":{"branch":"main","depth":1}},"id":"parent","preset":"parent"},"label":"","payload":{"ask":600,"log":"@ROOT@/log","calls":[{"payload":{"log":"@ROOT@/log","name":"w9","costs":[1]}}]},"max_cost_usd":null,"seconds_left":3599.8542225930005,"max_tries":3,"max_tree_usd":null,"costs":{},"questions":["a125dde612761fd5"],"created_at":"2054-05-18T06:57:23.096707Z","ended_at":null}');
INSERT INTO protoagent.executions OVERRIDING SYSTEM VALUE VALUES (2, 'fcd7cb23a13005dc', 'fcd7cb23a13005dc', 'portfolio-review', 'WAITING_FOR_ANSWER', 0, '{"state":"WAITING_FOR_ANSWER","reason":"","detail":"","result":null,"id":"fcd7cb23a13005dc","root_id":"fcd7cb23a13005dc","parent_id":null,"depth":0,"flow":"portfolio-review","definition":{"slug":"portfolio-review","name":"Portfolio Review","description":"Finds the projects in one repository, runs lenses on those you choose, and reports which are a liability.","timeout_seconds":691200.0,"callable_flows":[{"flow":"docs-currency-review","max_children":12,"max_usd_per_child":2.0},{"flow":"repo-code-health-review","max_children":12,"max_usd_per_child":3.0},{"flow":"release-security-audit","max_children":12,"max_usd_per_child":3.0}],"config":{"git_clone_config":{"create_pull_request":true,"report_publication":{"enabled":false},"follow_up_filing":{"enabled":false}}},"id":"portfolio-review","preset":"portfolio-review"},"label":"","payload":{"target_repo_path":"@ROOT@/estate","as_of":"2026-06-30"},"max_cost_usd":null,"seconds_left":691199.500102804,"max_tries":3,"max_tree_usd":null,"costs":{},"questions":["343a03526280759d"],"created_at":"2054-05-18T06:57:23.182965Z","ended_at":null}');
INSERT INTO protoagent.executions OVERRIDING SYSTEM VALUE VALUES (5, 'd7ce2278b84b70c8', 'd7ce2278b84b70c8', 'parent', 'WAITING_FOR_CHILDREN', 0, '{"state":"WAITING_FOR_CHILDREN","reason":"","detail":"","result":null,"id":"d7ce2278b84b70c8","root_id":"d7ce2278b84b70c8","parent_id":null,"depth":0,"flow":"parent","definition":{"slug":"parent","name":"Parent","description":"","timeout_seconds":3600.0,"callable_flows":[{"flow":"worker","max_children":30,"max_usd_per_child":2.0},{"flow":"parent","max_children":2,"max_usd_per_child":null},{"flow":"ghost","max_children":null,"max_usd_per_child":null}],"config":{"git_clone_config":{"branch":"main","depth":1}},"id":"parent","preset":"parent"},"label":"","payload":{"calls":[{"payload":{"log":"@ROOT@/log","name":"w0","costs":[1]}},{"payload":{"log":"@ROOT@/log","name":"w1","costs":[1],"until":"@ROOT@/gate1"}},{"payload":{"log":"@ROOT@/log","name":"w2","costs":[1],"until":"@ROOT@/gate2"}},{"payload":{"log":"@ROOT@/log","name":"w3","costs":[1],"until":"@ROOT@/gate3"}},{"payload":{"log":"@ROOT@/log","name":"w4","costs":[1],"until":"@ROOT@/gate4"}},{"payload":{"log":"@ROOT@/log","name":"w5","costs":[1],"until":"@ROOT@/gate5"}}]},"max_cost_usd":null,"seconds_left":3599.818720246999,"max_tries":3,"max_tree_usd":null,"costs":{"0":0.0},"questions":[],"created_at":"2054-05-18T06:57:25.423885Z","ended_at":null}');
INSERT INTO protoagent.executions OVERRIDING SYSTEM VALUE VALUES (3, 'c8833f750663674b', 'c8833f750663674b', 'portfolio-review', 'WAITING_FOR_ANSWER', 0, '{"state":"WAITING_FOR_ANSWER","reason":"","detail":"","result":null,"id":"c8833f750663674b","root_id":"c8833f750663674b","parent_id":null,"depth":0,"flow":"portfolio-review","definition":{"slug":"portfolio-review","name":"Portfolio Review","description":"Finds the projects in one repository, runs lenses on those you choose, and reports which are a liability.","timeout_seconds":691200.0,"callable_flows":[{"flow":"docs-currency-review","max_children":12,"max_usd_per_child":2.0},{"flow":"repo-code-health-review","max_children":12,"max_usd_per_child":3.0},{"flow":"release-security-audit","max_children":12,"max_usd_per_child":3.0}],"config":{"git_clone_config":{"create_pull_request":true,"report_publication":{"enabled":false},"follow_up_filing":{"enabled":false}}},"id":"portfolio-review","preset":"portfolio-review"},"label":"","payload":{"target_repo_path":"@ROOT@/estate","as_of":"2026-06-30","projects":["api"]},"max_cost_usd":null,"seconds_left":691199.366591145,"max_tries":3,"max_tree_usd":null,"costs":{},"questions":["23ca1c36445374bb"],"created_at":"2054-05-18T06:57:23.223865Z","ended_at":null}');
INSERT INTO protoagent.executions OVERRIDING SYSTEM VALUE VALUES (10, 'cd40561135c3e9de', 'd7ce2278b84b70c8', 'worker', 'PENDING', 0, '{"state":"PENDING","reason":"","detail":"","result":null,"id":"cd40561135c3e9de","root_id":"d7ce2278b84b70c8","parent_id":"d7ce2278b84b70c8","depth":1,"flow":"worker","definition":{"slug":"worker","name":"Worker","description":"","timeout_seconds":3600.0,"callable_flows":[],"config":{"colour":"red"},"id":"worker","preset":"worker"},"label":"","payload":{"log":"@ROOT@/log","name":"w4","costs":[1],"until":"@ROOT@/gate4"},"max_cost_usd":2.0,"seconds_left":3599.8698746769996,"max_tries":3,"max_tree_usd":50.0,"costs":{},"questions":[],"created_at":"2054-05-18T06:57:25.606447Z","ended_at":null}');
INSERT INTO protoagent.executions OVERRIDING SYSTEM VALUE VALUES (9, '4ae2612577daa07e', 'd7ce2278b84b70c8', 'worker', 'PENDING', 0, '{"state":"PENDING","reason":"","detail":"","result":null,"id":"4ae2612577daa07e","root_id":"d7ce2278b84b70c8","parent_id":"d7ce2278b84b70c8","depth":1,"flow":"worker","definition":{"slug":"worker","name":"Worker","description":"","timeout_seconds":3600.0,"callable_flows":[],"config":{"colour":"red"},"id":"worker","preset":"worker"},"label":"","payload":{"log":"@ROOT@/log","name":"w3","costs":[1],"until":"@ROOT@/gate3"},"max_cost_usd":2.0,"seconds_left":3599.8903325499996,"max_tries":3,"max_tree_usd":50.0,"costs":{},"questions":[],"created_at":"2054-05-18T06:57:25.580190Z","ended_at":null}');
INSERT INTO protoagent.executions OVERRIDING SYSTEM VALUE VALUES (4, '25aa68cfa395c8eb', 'c8833f750663674b', 'docs-currency-review', 'SUCCEEDED', 1, '{"state":"SUCCEEDED","reason":"","detail":"","result":{"schema":"preloop.review.docscurrency/v1","flow":"docs-currency-review","status":"success","run_at":"2026-06-30T00:00:00Z","git":{"remote":null,"commit":"5039562a4679a6b87f915d6921719769b4b4e73a","branch":null,"dirty":false},"project_path":"api","tool_versions":{"protoagent":"0.1.0","markdown-it-py":"4.4.0"},"inputs_declared":{"target_repo_path":"@ROOT@/estate","commit":"5039562a4679a6b87f915d6921719769b4b4e73a","project_path":"api","depth":"standard","as_of":"2026-06-30"},"runner":{"kind":null,"id":null},"verdict":"fail","findings":[{"id":"docs:command:api/README.md:npm-run-gone-978d43","severity":"high","title":"README.md says \"npm run gone\", but package.json has no script gone","evidence":"api/README.md:2","recommendation":"Correct the docs or the code."}],"unchecked":[],"counts":{"holds":0,"drifted":1,"not_checkable":0,"by_severity":{"high":1,"medium":0,"low":0},"by_type":{"command":1,"entry_point":0,"service":0,"dependency":0,"env_var":0,"link":0}},"drift":null,"checks":[{"name":"command_claims","passed":false,"skipped":false,"details":"0 of 1 hold."},{"name":"entry_point_claims","passed":false,"skipped":true,"details":"0 of 0 hold."},{"name":"service_claims","passed":false,"skipped":true,"details":"0 of 0 hold."},{"name":"dependency_claims","passed":false,"skipped":true,"details":"0 of 0 hold."},{"name":"env_var_claims","passed":false,"skipped":true,"details":"0 of 0 hold."},{"name":"link_claims","passed":false,"skipped":true,"details":"0 of 0 hold."},{"name":"freeze_floor","passed":false,"skipped":true,"details":"No earlier result to compare with."}],"assessments":[],"artifacts":{"report":"evidence/docs-currency-report.md","findings":"evidence/findings.json","inventory":"evidence/inventory.json","register":"evidence/claims-register.md"},"project":{"path":"api","documents":[{"path":"api/README.md","lines":3,"read":true}]},"claims":[{"id":"docs:command:api/README.md:npm-run-gone-978d43","type":"command","claim":"npm run gone","doc":"api/README.md:2","status":"drifted","code_shows":"package.json has no script gone","evidence":"api/package.json:1","search":{"pattern":"gone","scope":"api","matches":[]},"severity":"high","reason":null}],"coverage":{"documents_total":1,"documents_read":1,"plan_completed":true,"claims_extracted":1,"unsupported_statements_skipped":0,"not_reviewed":[]},"disclaimer":"This is an automated review of what the repository shows. It is not a certification, and not legal advice."},"id":"25aa68cfa395c8eb","root_id":"c8833f750663674b","parent_id":"c8833f750663674b","depth":1,"flow":"docs-currency-review","definition":{"slug":"docs-currency-review","name":"Docs Currency Review","description":"Checks the commands, entry points, services, dependencies, variables and links in a project''s docs.","timeout_seconds":3600.0,"callable_flows":[],"config":{"lens":"docs-currency-review"},"id":"docs-currency-review","preset":"docs-currency-review"},"label":"api|docs-currency-review","payload":{"target_repo_path":"@ROOT@/estate","commit":"5039562a4679a6b87f915d6921719769b4b4e73a","project_path":"api","depth":"standard","as_of":"2026-06-30"},"max_cost_usd":2.0,"seconds_left":3600.0,"max_tries":3,"max_tree_usd":50.0,"costs":{},"questions":[],"created_at":"2054-05-18T06:57:23.854437Z","ended_at":"2054-05-18T06:57:25.177481Z"}');
INSERT INTO protoagent.executions OVERRIDING SYSTEM VALUE VALUES (11, '56b6246f21bb3290', 'd7ce2278b84b70c8', 'worker', 'PENDING', 0, '{"state":"PENDING","reason":"","detail":"","result":null,"id":"56b6246f21bb3290","root_id":"d7ce2278b84b70c8","parent_id":"d7ce2278b84b70c8","depth":1,"flow":"worker","definition":{"slug":"worker","name":"Worker","description":"","timeout_seconds":3600.0,"callable_flows":[],"config":{"colour":"red"},"id":"worker","preset":"worker"},"label":"","payload":{"log":"@ROOT@/log","name":"w5","costs":[1],"until":"@ROOT@/gate5"},"max_cost_usd":2.0,"seconds_left":3599.8488635449994,"max_tries":3,"max_tree_usd":50.0,"costs":{},"questions":[],"created_at":"2054-05-18T06:57:25.621932Z","ended_at":null}');
INSERT INTO protoagent.executions OVERRIDING SYSTEM VALUE VALUES (6, 'bfad946f5afdc909', 'd7ce2278b84b70c8', 'worker', 'SUCCEEDED', 1, '{"state":"SUCCEEDED","reason":"","detail":"","result":{"flow":"worker","ceiling":2.0,"colour":"red"},"id":"bfad946f5afdc909","root_id":"d7ce2278b84b70c8","parent_id":"d7ce2278b84b70c8","depth":1,"flow":"worker","definition":{"slug":"worker","name":"Worker","description":"","timeout_seconds":3600.0,"callable_flows":[],"config":{"colour":"red"},"id":"worker","preset":"worker"},"label":"","payload":{"log":"@ROOT@/log","name":"w0","costs":[1]},"max_cost_usd":2.0,"seconds_left":3599.972001730999,"max_tries":3,"max_tree_usd":50.0,"costs":{"0":1.0},"questions":[],"created_at":"2054-05-18T06:57:25.499199Z","ended_at":"2054-05-18T06:57:25.766606Z"}');
INSERT INTO protoagent.executions OVERRIDING SYSTEM VALUE VALUES (7, '7b995a3ae1781638', 'd7ce2278b84b70c8', 'worker', 'RUNNING', 0, '{"state":"RUNNING","reason":"","detail":"","result":null,"id":"7b995a3ae1781638","root_id":"d7ce2278b84b70c8","parent_id":"d7ce2278b84b70c8","depth":1,"flow":"worker","definition":{"slug":"worker","name":"Worker","description":"","timeout_seconds":3600.0,"callable_flows":[],"config":{"colour":"red"},"id":"worker","preset":"worker"},"label":"","payload":{"log":"@ROOT@/log","name":"w1","costs":[1],"until":"@ROOT@/gate1"},"max_cost_usd":2.0,"seconds_left":3599.956001618999,"max_tries":3,"max_tree_usd":50.0,"costs":{"0":1.0},"questions":[],"created_at":"2054-05-18T06:57:25.518783Z","ended_at":null}');
INSERT INTO protoagent.executions OVERRIDING SYSTEM VALUE VALUES (8, '8291414254f5454d', 'd7ce2278b84b70c8', 'worker', 'RUNNING', 0, '{"state":"RUNNING","reason":"","detail":"","result":null,"id":"8291414254f5454d","root_id":"d7ce2278b84b70c8","parent_id":"d7ce2278b84b70c8","depth":1,"flow":"worker","definition":{"slug":"worker","name":"Worker","description":"","timeout_seconds":3600.0,"callable_flows":[],"config":{"colour":"red"},"id":"worker","preset":"worker"},"label":"","payload":{"log":"@ROOT@/log","name":"w2","costs":[1],"until":"@ROOT@/gate2"},"max_cost_usd":2.0,"seconds_left":3599.9343807349996,"max_tries":3,"max_tree_usd":50.0,"costs":{"0":1.0},"questions":[],"created_at":"2054-05-18T06:57:25.554812Z","ended_at":null}');
INSERT INTO protoagent.executions OVERRIDING SYSTEM VALUE VALUES (13, 'c65394449badba90', '7e57ecd166cc5997', 'docs-currency-review', 'PENDING', 0, '{"state":"PENDING","reason":"","detail":"","result":null,"id":"c65394449badba90","root_id":"7e57ecd166cc5997","parent_id":"7e57ecd166cc5997","depth":1,"flow":"docs-currency-review","definition":{"slug":"docs-currency-review","name":"Docs Currency Review","description":"Checks the commands, entry points, services, dependencies, variables and links in a project''s docs.","timeout_seconds":3600.0,"callable_flows":[],"config":{"lens":"docs-currency-review"},"id":"docs-currency-review","preset":"docs-currency-review"},"label":"api|docs-currency-review","payload":{"target_repo_path":"@ROOT@/estate","commit":"5039562a4679a6b87f915d6921719769b4b4e73a","project_path":"api","depth":"standard","as_of":"2026-06-30"},"max_cost_usd":2.0,"seconds_left":3600.0,"max_tries":3,"max_tree_usd":50.0,"costs":{},"questions":[],"created_at":"2054-05-18T06:57:26.105367Z","ended_at":null}');
INSERT INTO protoagent.executions OVERRIDING SYSTEM VALUE VALUES (14, 'f3bf270910d6aafd', '7e57ecd166cc5997', 'docs-currency-review', 'PENDING', 0, '{"state":"PENDING","reason":"","detail":"","result":null,"id":"f3bf270910d6aafd","root_id":"7e57ecd166cc5997","parent_id":"7e57ecd166cc5997","depth":1,"flow":"docs-currency-review","definition":{"slug":"docs-currency-review","name":"Docs Currency Review","description":"Checks the commands, entry points, services, dependencies, variables and links in a project''s docs.","timeout_seconds":3600.0,"callable_flows":[],"config":{"lens":"docs-currency-review"},"id":"docs-currency-review","preset":"docs-currency-review"},"label":"cli|docs-currency-review","payload":{"target_repo_path":"@ROOT@/estate","commit":"5039562a4679a6b87f915d6921719769b4b4e73a","project_path":"cli","depth":"standard","as_of":"2026-06-30"},"max_cost_usd":2.0,"seconds_left":3600.0,"max_tries":3,"max_tree_usd":50.0,"costs":{},"questions":[],"created_at":"2054-05-18T06:57:26.130418Z","ended_at":null}');
INSERT INTO protoagent.executions OVERRIDING SYSTEM VALUE VALUES (15, '13023f6da2ae627f', '7e57ecd166cc5997', 'docs-currency-review', 'PENDING', 0, '{"state":"PENDING","reason":"","detail":"","result":null,"id":"13023f6da2ae627f","root_id":"7e57ecd166cc5997","parent_id":"7e57ecd166cc5997","depth":1,"flow":"docs-currency-review","definition":{"slug":"docs-currency-review","name":"Docs Currency Review","description":"Checks the commands, entry points, services, dependencies, variables and links in a project''s docs.","timeout_seconds":3600.0,"callable_flows":[],"config":{"lens":"docs-currency-review"},"id":"docs-currency-review","preset":"docs-currency-review"},"label":"web|docs-currency-review","payload":{"target_repo_path":"@ROOT@/estate","commit":"5039562a4679a6b87f915d6921719769b4b4e73a","project_path":"web","depth":"standard","as_of":"2026-06-30"},"max_cost_usd":2.0,"seconds_left":3600.0,"max_tries":3,"max_tree_usd":50.0,"costs":{},"questions":[],"created_at":"2054-05-18T06:57:26.155102Z","ended_at":null}');
INSERT INTO protoagent.executions OVERRIDING SYSTEM VALUE VALUES (12, '7e57ecd166cc5997', '7e57ecd166cc5997', 'portfolio-review', 'WAITING_FOR_CHILDREN', 0, '{"state":"WAITING_FOR_CHILDREN","reason":"","detail":"","result":null,"id":"7e57ecd166cc5997","root_id":"7e57ecd166cc5997","parent_id":null,"depth":0,"flow":"portfolio-review","definition":{"slug":"portfolio-review","name":"Portfolio Review","description":"Finds the projects in one repository, runs lenses on those you choose, and reports which are a liability.","timeout_seconds":691200.0,"callable_flows":[{"flow":"docs-currency-review","max_children":12,"max_usd_per_child":2.0},{"flow":"repo-code-health-review","max_children":12,"max_usd_per_child":3.0},{"flow":"release-security-audit","max_children":12,"max_usd_per_child":3.0}],"config":{"git_clone_config":{"create_pull_request":true,"report_publication":{"enabled":false},"follow_up_filing":{"enabled":false}}},"id":"portfolio-review","preset":"portfolio-review"},"label":"","payload":{"target_repo_path":"@ROOT@/estate","as_of":"2026-06-30","projects":["api","cli","web"]},"max_cost_usd":null,"seconds_left":691199.8008656331,"max_tries":3,"max_tree_usd":null,"costs":{},"questions":[],"created_at":"2054-05-18T06:57:25.953191Z","ended_at":null}');
INSERT INTO protoagent.formats VALUES ('ledger', 1);
INSERT INTO protoagent.formats VALUES ('sharing', 1);
INSERT INTO protoagent.leases VALUES ('worker-a', 'a6bef12fe4074dd680267a2c491d0ee2', 6);
INSERT INTO protoagent.progress OVERRIDING SYSTEM VALUE VALUES (1, 'e0b72dde31aeef69', '0', 'Looking around.');
INSERT INTO protoagent.progress OVERRIDING SYSTEM VALUE VALUES (2, 'c8833f750663674b', '0', 'Found 3 projects in estate.');
INSERT INTO protoagent.progress OVERRIDING SYSTEM VALUE VALUES (3, 'fcd7cb23a13005dc', '0', 'Found 3 projects in estate.');
INSERT INTO protoagent.progress OVERRIDING SYSTEM VALUE VALUES (4, '25aa68cfa395c8eb', 'c0be2de2e990491c87aec6a9b24b9b87', 'Docs currency of api: fail');
INSERT INTO protoagent.progress OVERRIDING SYSTEM VALUE VALUES (5, 'd7ce2278b84b70c8', '0', 'Looking around.');
INSERT INTO protoagent.progress OVERRIDING SYSTEM VALUE VALUES (6, '7e57ecd166cc5997', '0', 'Found 3 projects in estate.');
INSERT INTO protoagent.tries VALUES ('25aa68cfa395c8eb', 'a6bef12fe4074dd680267a2c491d0ee2');
INSERT INTO protoagent.tries VALUES ('bfad946f5afdc909', 'a6bef12fe4074dd680267a2c491d0ee2');
INSERT INTO protoagent.tries VALUES ('7b995a3ae1781638', 'a6bef12fe4074dd680267a2c491d0ee2');
INSERT INTO protoagent.tries VALUES ('8291414254f5454d', 'a6bef12fe4074dd680267a2c491d0ee2');
SELECT pg_catalog.setval('protoagent.executions_number_seq', 15, true);
SELECT pg_catalog.setval('protoagent.progress_number_seq', 6, true);
ALTER TABLE ONLY dbos.application_versions
    ADD CONSTRAINT application_versions_pkey PRIMARY KEY (version_id);
ALTER TABLE ONLY dbos.application_versions
    ADD CONSTRAINT application_versions_version_name_key UNIQUE (version_name);
ALTER TABLE ONLY dbos.dbos_migrations
    ADD CONSTRAINT dbos_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY dbos.durable_object_state
    ADD CONSTRAINT durable_object_state_pkey PRIMARY KEY (application_name, object_name, object_id, key);
ALTER TABLE ONLY dbos.event_dispatch_kv
    ADD CONSTRAINT event_dispatch_kv_pkey PRIMARY KEY (service_name, workflow_fn_name, key);
ALTER TABLE ONLY dbos.external_objects
    ADD CONSTRAINT external_objects_pkey PRIMARY KEY (store_id, object_key);
ALTER TABLE ONLY dbos.notifications
    ADD CONSTRAINT notifications_pkey PRIMARY KEY (message_uuid);
ALTER TABLE ONLY dbos.operation_outputs
    ADD CONSTRAINT operation_outputs_pkey PRIMARY KEY (workflow_uuid, function_id);
ALTER TABLE ONLY dbos.queues
    ADD CONSTRAINT queues_name_key UNIQUE (name);
ALTER TABLE ONLY dbos.queues
    ADD CONSTRAINT queues_pkey PRIMARY KEY (queue_id);
ALTER TABLE ONLY dbos.streams
    ADD CONSTRAINT streams_pkey PRIMARY KEY (workflow_uuid, key, "offset");
ALTER TABLE ONLY dbos.workflow_events_history
    ADD CONSTRAINT workflow_events_history_pkey PRIMARY KEY (workflow_uuid, function_id, key);
ALTER TABLE ONLY dbos.workflow_events
    ADD CONSTRAINT workflow_events_pkey PRIMARY KEY (workflow_uuid, key);
ALTER TABLE ONLY dbos.workflow_input
    ADD CONSTRAINT workflow_input_pkey PRIMARY KEY (workflow_uuid);
ALTER TABLE ONLY dbos.workflow_output
    ADD CONSTRAINT workflow_output_pkey PRIMARY KEY (workflow_uuid);
ALTER TABLE ONLY dbos.workflow_schedules
    ADD CONSTRAINT workflow_schedules_pkey PRIMARY KEY (schedule_id);
ALTER TABLE ONLY dbos.workflow_schedules
    ADD CONSTRAINT workflow_schedules_schedule_name_key UNIQUE (schedule_name);
ALTER TABLE ONLY dbos.workflow_status
    ADD CONSTRAINT workflow_status_pkey PRIMARY KEY (workflow_uuid);
ALTER TABLE ONLY protoagent.executions
    ADD CONSTRAINT executions_id_key UNIQUE (id);
ALTER TABLE ONLY protoagent.executions
    ADD CONSTRAINT executions_pkey PRIMARY KEY (number);
ALTER TABLE ONLY protoagent.files
    ADD CONSTRAINT files_pkey PRIMARY KEY (execution, path);
ALTER TABLE ONLY protoagent.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (worker);
ALTER TABLE ONLY protoagent.progress
    ADD CONSTRAINT progress_execution_key_key UNIQUE (execution, key);
ALTER TABLE ONLY protoagent.progress
    ADD CONSTRAINT progress_pkey PRIMARY KEY (number);
ALTER TABLE ONLY protoagent.questions
    ADD CONSTRAINT questions_pkey PRIMARY KEY (execution, key);
ALTER TABLE ONLY protoagent.tries
    ADD CONSTRAINT tries_pkey PRIMARY KEY (execution, lease);
CREATE INDEX idx_application_versions_owner_timestamp ON dbos.application_versions USING btree (application_name, version_timestamp DESC);
CREATE INDEX idx_application_versions_timestamp ON dbos.application_versions USING btree (version_timestamp DESC);
CREATE INDEX idx_external_objects_store_created_at ON dbos.external_objects USING btree (store_id, created_at);
CREATE INDEX idx_operation_outputs_completed_at_function_name_v2 ON dbos.operation_outputs USING btree (completed_at_epoch_ms, function_name) INCLUDE (application_name);
CREATE INDEX idx_operation_outputs_retention ON dbos.operation_outputs USING btree (retention_timestamp);
CREATE INDEX idx_workflow_input_retention ON dbos.workflow_input USING btree (retention_timestamp);
CREATE INDEX idx_workflow_output_retention ON dbos.workflow_output USING btree (retention_timestamp);
CREATE INDEX idx_workflow_status_archive_pending ON dbos.workflow_status USING btree (application_name, completed_at, workflow_uuid) WHERE (archive_pending IS TRUE);
CREATE INDEX idx_workflow_status_attributes ON dbos.workflow_status USING gin (attributes) WHERE (attributes IS NOT NULL);
CREATE INDEX idx_workflow_status_completed_at ON dbos.workflow_status USING btree (completed_at) WHERE (completed_at IS NOT NULL);
CREATE INDEX idx_workflow_status_deadline_v2 ON dbos.workflow_status USING btree (workflow_deadline_epoch_ms) WHERE ((status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text, 'DELAYED'::text, 'SUSPENDED'::text])) AND (workflow_deadline_epoch_ms IS NOT NULL));
CREATE INDEX idx_workflow_status_delayed ON dbos.workflow_status USING btree (delay_until_epoch_ms) WHERE (status = 'DELAYED'::text);
CREATE INDEX idx_workflow_status_failed ON dbos.workflow_status USING btree (status, created_at) WHERE (status = ANY (ARRAY['ERROR'::text, 'CANCELLED'::text, 'MAX_RECOVERY_ATTEMPTS_EXCEEDED'::text]));
CREATE INDEX idx_workflow_status_forked_from ON dbos.workflow_status USING btree (forked_from) WHERE (forked_from IS NOT NULL);
CREATE INDEX idx_workflow_status_in_flight_v2 ON dbos.workflow_status USING btree (queue_name, status, priority, created_at) INCLUDE (application_name) WHERE (status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text]));
CREATE INDEX idx_workflow_status_object ON dbos.workflow_status USING btree (object_name, created_at) INCLUDE (application_name) WHERE (object_name IS NOT NULL);
CREATE INDEX idx_workflow_status_object_id ON dbos.workflow_status USING btree (object_id, created_at) INCLUDE (application_name) WHERE (object_id IS NOT NULL);
CREATE INDEX idx_workflow_status_parent_workflow_id ON dbos.workflow_status USING btree (parent_workflow_id) WHERE (parent_workflow_id IS NOT NULL);
CREATE INDEX idx_workflow_status_partition_dequeue_v3 ON dbos.workflow_status USING btree (queue_name, status, queue_partition_key, priority, created_at, workflow_uuid) INCLUDE (application_name) WHERE ((status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text])) AND (queue_partition_key IS NOT NULL));
CREATE INDEX idx_workflow_status_pending ON dbos.workflow_status USING btree (created_at) WHERE (status = 'PENDING'::text);
CREATE INDEX idx_workflow_status_rate_limited ON dbos.workflow_status USING btree (queue_name, started_at_epoch_ms) WHERE (rate_limited = true);
CREATE INDEX idx_workflow_status_schedule_name ON dbos.workflow_status USING btree (schedule_name) WHERE (schedule_name IS NOT NULL);
CREATE INDEX idx_workflow_status_started_at ON dbos.workflow_status USING btree (started_at_epoch_ms) WHERE (started_at_epoch_ms IS NOT NULL);
CREATE INDEX idx_workflow_status_suspended ON dbos.workflow_status USING btree (delay_until_epoch_ms) WHERE (status = 'SUSPENDED'::text);
CREATE INDEX idx_workflow_topic ON dbos.notifications USING btree (destination_uuid, topic);
CREATE UNIQUE INDEX uq_application_versions_owner_version ON dbos.application_versions USING btree (application_name, version_name) WHERE (application_name IS NOT NULL);
CREATE UNIQUE INDEX uq_application_versions_unclaimed_version ON dbos.application_versions USING btree (version_name) WHERE (application_name IS NULL);
CREATE UNIQUE INDEX uq_workflow_status_dedup_id ON dbos.workflow_status USING btree (queue_name, deduplication_id) WHERE (deduplication_id IS NOT NULL);
CREATE INDEX workflow_status_created_at_index ON dbos.workflow_status USING btree (created_at);
CREATE INDEX trees ON protoagent.executions USING btree (root_id);
CREATE INDEX unsettled ON protoagent.executions USING btree (number) WHERE (settled = 0);
CREATE TRIGGER dbos_notifications_trigger AFTER INSERT ON dbos.notifications FOR EACH ROW EXECUTE FUNCTION dbos.notifications_function();
CREATE TRIGGER changed AFTER INSERT OR UPDATE OF body ON protoagent.executions FOR EACH ROW EXECUTE FUNCTION protoagent.announce();
ALTER TABLE ONLY dbos.notifications
    ADD CONSTRAINT notifications_destination_uuid_fkey FOREIGN KEY (destination_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY dbos.streams
    ADD CONSTRAINT streams_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY dbos.workflow_events_history
    ADD CONSTRAINT workflow_events_history_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY dbos.workflow_events
    ADD CONSTRAINT workflow_events_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY protoagent.files
    ADD CONSTRAINT files_execution_fkey FOREIGN KEY (execution) REFERENCES protoagent.executions(id) ON DELETE CASCADE;
ALTER TABLE ONLY protoagent.questions
    ADD CONSTRAINT questions_execution_fkey FOREIGN KEY (execution) REFERENCES protoagent.executions(id) ON DELETE CASCADE;
ALTER TABLE ONLY protoagent.tries
    ADD CONSTRAINT tries_execution_fkey FOREIGN KEY (execution) REFERENCES protoagent.executions(id) ON DELETE CASCADE;
