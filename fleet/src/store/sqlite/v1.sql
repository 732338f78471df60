-- Version 1 of the store. A later version adds a migration; this file never changes.

-- The distinct combinations of a summary's labels, and the distinct contexts, as JSON objects with sorted keys.
CREATE TABLE label_sets (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  json TEXT NOT NULL UNIQUE,
  -- The last epoch day that uses it, so that retention can drop it.
  last_day INTEGER NOT NULL
) STRICT;

-- What the limits on distinct values are checked against.
CREATE TABLE dimension_values (
  dimension TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (dimension, value)
) STRICT, WITHOUT ROWID;

CREATE TABLE dimensions (name TEXT PRIMARY KEY, value_count INTEGER NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE summaries (
  session TEXT NOT NULL,
  seq INTEGER NOT NULL,
  time_ms INTEGER NOT NULL,
  duration_ms INTEGER NOT NULL,
  label_set INTEGER NOT NULL,
  sample_interval_ms INTEGER NOT NULL,
  sample_rate REAL NOT NULL,
  clock_step_micros INTEGER NOT NULL,
  is_sessionless INTEGER NOT NULL,
  is_unclean INTEGER NOT NULL,
  errors INTEGER,
  dropped_hidden INTEGER NOT NULL,
  dropped_gaps INTEGER NOT NULL,
  dropped_gap_ms REAL NOT NULL,
  dropped_summaries INTEGER NOT NULL,
  -- See slices.rs.
  slices BLOB NOT NULL,
  evidence TEXT,
  UNIQUE (session, seq)
) STRICT;

CREATE INDEX summaries_by_time ON summaries (time_ms);
CREATE INDEX evidence_by_time ON summaries (time_ms) WHERE evidence IS NOT NULL;
CREATE INDEX unclean_sessions ON summaries (session) WHERE is_unclean;

-- Which insights each webhook has had. Its URL is a secret, so only a hash of it is here.
CREATE TABLE posted_insights (
  webhook TEXT NOT NULL,
  insight TEXT NOT NULL,
  PRIMARY KEY (webhook, insight)
) STRICT, WITHOUT ROWID;

-- How often label sets were dropped. A writer that sees it change forgets the ids that it has cached.
CREATE TABLE prunings (count INTEGER NOT NULL) STRICT;
INSERT INTO prunings VALUES (0);
