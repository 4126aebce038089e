#pragma once

#include <string_view>

// UNBUILT: a part of format 3, to be moved into schema.cpp.
namespace gauger::ledger {

inline constexpr std::string_view kFormat3Ship = R"sql(
-- No row until the ledger's own rows are first given revisions, which a hub's never are.
CREATE TABLE lineage (name TEXT NOT NULL, revision BIGINT NOT NULL);
-- The revisions between these two were passed over when an agent started. A hub that has one had it from a copy.
CREATE TABLE skipped_revisions (before_skip BIGINT PRIMARY KEY, after_skip BIGINT NOT NULL);

-- A revision is 0 from a change until the row is given the next one, and -1 for a span that is never shipped.
ALTER TABLE runs ADD revision BIGINT NOT NULL DEFAULT 0;
ALTER TABLE spans ADD revision BIGINT NOT NULL DEFAULT 0;
ALTER TABLE events ADD revision BIGINT NOT NULL DEFAULT 0;
ALTER TABLE processes ADD revision BIGINT NOT NULL DEFAULT 0;
CREATE TABLE dropped_spans (id BIGINT PRIMARY KEY, revision BIGINT NOT NULL);
CREATE INDEX runs_by_revision ON runs (revision);
CREATE INDEX spans_by_revision ON spans (revision);
CREATE INDEX events_by_revision ON events (revision);
CREATE INDEX processes_by_revision ON processes (revision);
CREATE INDEX dropped_spans_by_revision ON dropped_spans (revision);
-- The revision at which it was made, or last changed other than by growing.
ALTER TABLE spans ADD rewritten BIGINT NOT NULL DEFAULT 0;

-- The ledgers that have been shipped or merged into this one, each with its cursor.
CREATE TABLE origins (
  id {id}, name TEXT NOT NULL UNIQUE, revision BIGINT NOT NULL, complete_revision BIGINT NOT NULL,
  complete_until BIGINT NOT NULL
);
-- Where a span came from, and its id there; 0 for the ledger's own.
ALTER TABLE spans ADD origin_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE spans ADD origin_span BIGINT NOT NULL DEFAULT 0;
CREATE INDEX spans_by_origin ON spans (origin_id, origin_span) WHERE origin_id > 0;
CREATE INDEX spans_unwatched ON spans (device_id, started) WHERE kind = 1;

CREATE INDEX devices_by_node ON devices (node);
CREATE INDEX processes_by_run ON processes (run_id);
CREATE INDEX events_of_faults ON events (milliseconds)
  WHERE kind IN ('device_down', 'device_up', 'incident_opened', 'incident_cleared');
)sql";

}  // namespace gauger::ledger
