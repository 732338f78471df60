-- From version 1 to 2. No summary is rewritten. This file never changes.

ALTER TABLE summaries ADD COLUMN cohort INTEGER;
ALTER TABLE summaries ADD COLUMN age_ms INTEGER;

-- The register of each app's distinct labels and timings: see admission.rs. Version 1 counted all
-- apps together, so only its names are carried over.
CREATE TABLE labels (
  id INTEGER PRIMARY KEY,
  app TEXT NOT NULL,
  name TEXT NOT NULL,
  day INTEGER NOT NULL
) STRICT;
CREATE INDEX labels_by_name ON labels (app, name);

-- The distinct names in the register, which every request reads.
CREATE TABLE names (name TEXT PRIMARY KEY, day INTEGER NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO names SELECT name, (SELECT ifnull(max(last_day), 0) FROM label_sets) FROM dimensions;
DROP TABLE dimensions;
DROP TABLE dimension_values;

-- A cache of the summaries from first_row to last_row, by column: see blocks/mod.rs.
CREATE TABLE blocks (
  last_row INTEGER PRIMARY KEY,
  first_row INTEGER NOT NULL,
  first_ms INTEGER NOT NULL,
  last_ms INTEGER NOT NULL
) STRICT;

CREATE TABLE block_columns (
  block INTEGER NOT NULL,
  name TEXT NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (block, name)
) STRICT;

-- A block never outlives a change to one of its rows, whichever program makes it.
CREATE TRIGGER summary_deleted AFTER DELETE ON summaries BEGIN
  DELETE FROM blocks WHERE first_row <= old.rowid
    AND last_row = (SELECT min(last_row) FROM blocks WHERE last_row >= old.rowid);
END;

CREATE TRIGGER summary_changed AFTER UPDATE ON summaries BEGIN
  DELETE FROM blocks WHERE first_row <= old.rowid
    AND last_row = (SELECT min(last_row) FROM blocks WHERE last_row >= old.rowid);
END;

CREATE TRIGGER block_deleted AFTER DELETE ON blocks BEGIN
  DELETE FROM block_columns WHERE block = old.last_row;
END;

-- The blocks know the times and the evidence of their rows.
DROP INDEX evidence_by_time;

CREATE TABLE source_maps (
  app TEXT NOT NULL,
  version TEXT NOT NULL,
  script TEXT NOT NULL,
  debug_id TEXT NOT NULL,
  uploaded_ms INTEGER NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (app, version, script, debug_id)
) STRICT;
