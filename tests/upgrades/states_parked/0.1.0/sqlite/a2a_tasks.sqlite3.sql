BEGIN TRANSACTION;
CREATE TABLE push_configs (
        task_id TEXT NOT NULL, id TEXT NOT NULL, version TEXT NOT NULL, config BLOB NOT NULL,
        PRIMARY KEY (task_id, id));
CREATE TABLE tasks (
        saved INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, context_id TEXT NOT NULL,
        state INTEGER NOT NULL, updated_ns INTEGER NOT NULL, task BLOB NOT NULL, narrow INTEGER NOT NULL DEFAULT 0);
CREATE TRIGGER prune_push_configs AFTER DELETE ON tasks
        BEGIN DELETE FROM push_configs WHERE task_id = OLD.id; END;
DELETE FROM "sqlite_sequence";
COMMIT;
PRAGMA user_version = 3;
