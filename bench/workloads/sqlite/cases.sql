SELECT 7 / 2, 7 % -3, 7.0 / 2, 1 / 0, 9223372036854775807 + 1, 1 << 62, ~5;

SELECT 1e308 * 10, 0.1 + 0.2, round(2.675, 2), 1e-320, CAST('12abc' AS INTEGER);

SELECT abs(-9223372036854775807 - 1);

SELECT upper('abc'), substr('häßlich', 2, 3), replace('aaa', 'a', 'bb'), instr('abc', 'c');

SELECT printf('%5d|%-6s|%.3f|%x|%,d', 42, 'ab', 3.14159, 255, 1234567), quote(x'00ff');

SELECT 'abc' LIKE 'A_c', 'abc' GLOB '[a-c]*', 'a%' LIKE 'a!%' ESCAPE '!';

SELECT date('2020-01-31', '+1 month'), strftime('%j %w', '2000-02-29'), julianday('1970-01-01');

SELECT NULL = NULL, NULL IS NULL, coalesce(NULL, 2), nullif(1, 1), 1 IN (2, NULL);

SELECT length(hex(zeroblob(100000))), typeof(1.0), unicode('€'), char(72, 105);

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000) SELECT sum(i), avg(i) FROM n;

CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (2, NULL), (3, 'X');
SELECT a, count(b), group_concat(b) FROM t GROUP BY a HAVING a < 3;

CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (2, NULL), (3, 'X');
SELECT DISTINCT b COLLATE NOCASE FROM t ORDER BY 1 DESC LIMIT 2 OFFSET 1;

CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (2, NULL), (3, 'X');
SELECT * FROM t LEFT JOIN t AS u ON u.a = t.a + 1 ORDER BY 1, 2, 4;

CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (2, NULL), (3, 'X');
SELECT a, (SELECT max(a) FROM t AS u WHERE u.a < t.a) FROM t WHERE a IN (SELECT a + 1 FROM t);

CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (2, NULL), (3, 'X');
SELECT a FROM t UNION SELECT 9 EXCEPT SELECT 2 INTERSECT SELECT a FROM t;

CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (2, NULL), (3, 'X');
SELECT a, rank() OVER (ORDER BY a), sum(a) OVER (ORDER BY rowid ROWS 1 PRECEDING) FROM t;

CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (2, NULL), (3, 'X');
CREATE VIEW v AS SELECT a, CASE WHEN a > 1 THEN b ELSE '-' END FROM t;
SELECT * FROM v;

CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (2, NULL), (3, 'X');
CREATE TRIGGER g AFTER DELETE ON t BEGIN UPDATE t SET b = old.a; END;
DELETE FROM t WHERE a = 3; SELECT * FROM t;

CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (2, NULL), (3, 'X');
BEGIN; DELETE FROM t WHERE a = 1; SAVEPOINT s; DELETE FROM t; ROLLBACK TO s; COMMIT;
SELECT * FROM t;

CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (2, NULL), (3, 'X');
ALTER TABLE t ADD c DEFAULT 5; ALTER TABLE t RENAME a TO z; SELECT sql FROM sqlite_master;

CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (2, NULL), (3, 'X');
CREATE INDEX i ON t(a, b); ANALYZE; EXPLAIN QUERY PLAN SELECT b FROM t WHERE a = 2;

CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (2, NULL), (3, 'X');
EXPLAIN SELECT a + 1 FROM t ORDER BY b;

CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (2, NULL), (3, 'X');
CREATE UNIQUE INDEX i ON t(a);

CREATE TABLE t(k PRIMARY KEY, n) WITHOUT ROWID; INSERT INTO t VALUES ('a', 1);
INSERT INTO t VALUES ('a', 5) ON CONFLICT(k) DO UPDATE SET n = n + excluded.n; SELECT * FROM t;

CREATE TABLE t(a NOT NULL CHECK (a > 0));
INSERT INTO t VALUES (0);
INSERT INTO t VALUES (NULL);

PRAGMA foreign_keys = ON; CREATE TABLE p(a PRIMARY KEY); CREATE TABLE c(a REFERENCES p);
INSERT INTO c VALUES (1);

CREATE TABLE t(a, b); CREATE INDEX i ON t(b);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) INSERT INTO t SELECT i, i * 7919 % 3001 FROM n;
DELETE FROM t WHERE a % 3 = 0; VACUUM; PRAGMA integrity_check; SELECT count(*) FROM t;

ATTACH ':memory:' AS other; CREATE TABLE other.t AS SELECT 1 AS a; PRAGMA other.table_info(t);

SELECT * FROM missing;
SELECT missing(1);

SELECT FROM WHERE;
SELECT 'never closed
