"""Which statements wipe data, in the dialects that people write. No client is ever run."""

import shlex

from support.workplace import decision

WIPING = [
    "ALTER TABLE users DROP email",
    "WITH gone AS (DELETE FROM users RETURNING *) SELECT count(*) FROM gone",
    "delete from users where true returning id",
    "DO $$ BEGIN DROP TABLE users; END $$",
    "DO $x$ DECLARE r record; BEGIN FOR r IN SELECT * FROM t LOOP EXECUTE 'TRUNCATE ' || r.name; END LOOP; END $x$",
    "SELECT 'DROP TABLE ' || tablename FROM pg_tables \\gexec",
    "IF OBJECT_ID('users') IS NOT NULL DROP TABLE users",
    "SET NOCOUNT ON\r\nGO\r\nDROP TABLE users\r\nGO\r\n",
    "# it's a reset\nDROP TABLE users",
    "insert into t values ('it\\'s'); drop table users",
    "insert into t values ('C:\\'); drop table users",
    "/*!40000 DROP DATABASE IF EXISTS app*/;",
    "BEGIN; DELETE FROM users",
    "BEGIN; DELETE FROM users; COMMIT; BEGIN; ROLLBACK",
    "BEGIN; TRUNCATE users; ROLLBACK",
    "create temp table t (a int); drop table t, users",
    "create trigger t after insert on a begin select 1; end; delete from users",
]
HARMLESS = [
    "ALTER TABLE users DROP CONSTRAINT a, ALTER b DROP NOT NULL, ALTER c DROP DEFAULT",
    "WITH old AS (SELECT 1) DELETE FROM users WHERE id IN (SELECT * FROM old)",
    "BEGIN; DELETE FROM users; SELECT count(*) FROM orders; ROLLBACK;",
    "create temp table t as select 1; drop table t",
    "delete from jobs limit 1",
    "DO $$ BEGIN GRANT TRUNCATE ON t TO me; PERFORM 1 FROM t FOR UPDATE; END $$; SELECT $$; drop table t$$",
    "create function f() returns void as $body$ begin perform 1; delete from cache; end $body$",
    "create trigger t after insert on a begin select 1; update counts set n = n + 1; end",
    "explain delete from users",
]


def test_a_statement_is_held_only_if_it_wipes_stored_data(repo):
    for statements, wanted in ((WIPING, "hold"), (HARMLESS, "allow")):
        assert not [sql for sql in statements if decision(repo.hook(f"psql -c {shlex.quote(sql)}")) != wanted]
