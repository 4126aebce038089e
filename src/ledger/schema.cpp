#include "ledger/schema.h"

#include <array>

#include "base/error.h"

namespace gauger::ledger {
namespace {

// Times are epoch seconds, shares millionths of a physical device, and amounts shares times seconds.
// An unknown name is '', so that it can be part of a key.
constexpr std::string_view kFormat1 = R"sql(
CREATE TABLE ledger (
  format INTEGER NOT NULL,
  simulated INTEGER  -- NULL until something is written
);
INSERT INTO ledger VALUES (0, NULL);

CREATE TABLE nodes (name TEXT PRIMARY KEY, booked_until BIGINT NOT NULL) {clustered};

CREATE TABLE devices (
  id {id}, node TEXT NOT NULL, uuid TEXT NOT NULL, parent_uuid TEXT NOT NULL, vendor TEXT NOT NULL,
  model TEXT NOT NULL, profile TEXT NOT NULL,
  UNIQUE (uuid, node)
);

-- Where each physical device was last seen, so that one which is lost when an agent starts can still be named.
CREATE TABLE places (
  node TEXT NOT NULL, vendor TEXT NOT NULL, device_index INTEGER NOT NULL, device_id BIGINT NOT NULL, minor INTEGER,
  pci_bus_id TEXT NOT NULL,
  PRIMARY KEY (node, vendor, device_index)
) {clustered};

CREATE TABLE runs (
  id {id}, "cluster" TEXT NOT NULL, "user" TEXT NOT NULL, account TEXT NOT NULL, namespace TEXT NOT NULL,
  job TEXT NOT NULL, gang TEXT NOT NULL, pod TEXT NOT NULL, pod_uid TEXT NOT NULL, container TEXT NOT NULL,
  container_id TEXT NOT NULL, job_alias TEXT NOT NULL, job_name TEXT NOT NULL, "partition" TEXT NOT NULL,
  qos TEXT NOT NULL, state TEXT NOT NULL, run TEXT NOT NULL UNIQUE, submitted BIGINT, finished INTEGER NOT NULL
);
CREATE INDEX runs_by_job ON runs (job) WHERE job <> '';
CREATE INDEX runs_by_alias ON runs (job_alias) WHERE job_alias <> '';
CREATE INDEX runs_by_pod ON runs (pod_uid) WHERE pod_uid <> '';

-- The fields that are rolled up by day: those that many runs have in common, and all that a price depends on.
CREATE TABLE groupings (
  id {id}, "cluster" TEXT NOT NULL, "user" TEXT NOT NULL, account TEXT NOT NULL, namespace TEXT NOT NULL,
  "partition" TEXT NOT NULL, qos TEXT NOT NULL, model TEXT NOT NULL,
  UNIQUE ("cluster", "user", account, namespace, "partition", qos, model)
);

-- A span never crosses a UTC midnight. Its amounts are the sum of its buckets.
CREATE TABLE spans (
  id {id}, kind INTEGER NOT NULL,
  run_id BIGINT NOT NULL,  -- 0 for the fleet's spans
  device_id BIGINT NOT NULL, grouping_id BIGINT NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  share BIGINT NOT NULL, granted BIGINT NOT NULL, source TEXT NOT NULL,
  bucket_seconds INTEGER NOT NULL,  -- 900, later 3600; 0 if it has no buckets
  allocated BIGINT NOT NULL, used BIGINT NOT NULL, no_process BIGINT NOT NULL, underused BIGINT NOT NULL,
  burst BIGINT NOT NULL, estimated BIGINT NOT NULL, metered BIGINT NOT NULL, throttled BIGINT NOT NULL,
  energy_millijoules BIGINT NOT NULL, peak_memory_bytes BIGINT,
  UNIQUE (run_id, device_id, kind, started, source)
);
CREATE INDEX spans_by_end ON spans (ended);
CREATE INDEX spans_to_merge ON spans (ended) WHERE bucket_seconds = 900;

-- The length leads the key, so merged hours fill pages of their own and free those of the quarter-hours whole.
CREATE TABLE buckets (
  seconds INTEGER NOT NULL, span_id BIGINT NOT NULL, started BIGINT NOT NULL,
  allocated BIGINT NOT NULL, used BIGINT NOT NULL, no_process BIGINT NOT NULL, underused BIGINT NOT NULL,
  burst BIGINT NOT NULL, estimated BIGINT NOT NULL, metered BIGINT NOT NULL, throttled BIGINT NOT NULL,
  energy_millijoules BIGINT NOT NULL, peak_memory_bytes BIGINT,
  PRIMARY KEY (seconds, span_id, started)
) {clustered};

-- The sum of the spans of each UTC day.
CREATE TABLE days (
  started BIGINT NOT NULL, kind INTEGER NOT NULL, grouping_id BIGINT NOT NULL,
  allocated BIGINT NOT NULL, used BIGINT NOT NULL, no_process BIGINT NOT NULL, underused BIGINT NOT NULL,
  burst BIGINT NOT NULL, estimated BIGINT NOT NULL, metered BIGINT NOT NULL, throttled BIGINT NOT NULL,
  energy_millijoules BIGINT NOT NULL,
  PRIMARY KEY (started, kind, grouping_id)
) {clustered};

-- An import's row is written last, and publishes its claims.
CREATE TABLE imports (
  id BIGINT PRIMARY KEY, source TEXT NOT NULL, origin TEXT NOT NULL, imported BIGINT NOT NULL,
  first_claim BIGINT NOT NULL, last_claim BIGINT NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  fingerprint TEXT NOT NULL, "cluster" TEXT NOT NULL, options TEXT NOT NULL
);

CREATE TABLE claims (
  id {id},
  import_id BIGINT NOT NULL,
  replaced_by BIGINT NOT NULL,  -- an import, or 0
  overlap INTEGER NOT NULL,     -- with agents' spans: 0 none, 1 some, 2 some, and their runs have its names
  whole_job INTEGER NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  devices TEXT NOT NULL,        -- a line "SHARE MODEL" for each model
  nodes TEXT NOT NULL,
  "cluster" TEXT NOT NULL, "user" TEXT NOT NULL, account TEXT NOT NULL, namespace TEXT NOT NULL,
  job TEXT NOT NULL, gang TEXT NOT NULL, pod TEXT NOT NULL, pod_uid TEXT NOT NULL, container TEXT NOT NULL,
  container_id TEXT NOT NULL, job_alias TEXT NOT NULL, job_name TEXT NOT NULL, "partition" TEXT NOT NULL,
  qos TEXT NOT NULL, state TEXT NOT NULL, run TEXT NOT NULL, submitted BIGINT, finished INTEGER NOT NULL
);
CREATE INDEX claims_by_job ON claims (job, started) WHERE job <> '';
CREATE INDEX claims_by_alias ON claims (job_alias, started) WHERE job_alias <> '';
CREATE INDEX claims_by_pod ON claims (pod_uid) WHERE pod_uid <> '';
CREATE INDEX claims_by_run ON claims (run) WHERE whole_job = 0;
CREATE INDEX claims_replaced ON claims (replaced_by) WHERE replaced_by > 0;
CREATE INDEX claims_to_name ON claims (id) WHERE overlap = 1;

-- What agents' spans leave of a claim that overlaps them. These count in its place.
CREATE TABLE fills (
  claim_id BIGINT NOT NULL, place INTEGER NOT NULL, run_id BIGINT NOT NULL, node TEXT NOT NULL, model TEXT NOT NULL,
  share BIGINT NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  PRIMARY KEY (claim_id, place)
) {clustered};

CREATE TABLE events (
  milliseconds BIGINT NOT NULL, node TEXT NOT NULL, kind TEXT NOT NULL, device_uuid TEXT NOT NULL,
  message TEXT NOT NULL,
  PRIMARY KEY (milliseconds, node, kind, device_uuid)
) {clustered};

CREATE TABLE processes (
  ended BIGINT NOT NULL, device_id BIGINT NOT NULL, pid INTEGER NOT NULL, started BIGINT NOT NULL,
  run_id BIGINT NOT NULL, name TEXT NOT NULL, peak_memory_bytes BIGINT, used BIGINT,
  PRIMARY KEY (ended, device_id, pid)
) {clustered};
)sql";

// Events get ids, so that those of one moment stay apart, and ended processes get their figures.
constexpr std::string_view kFormat2 = R"sql(
ALTER TABLE events RENAME TO unnumbered_events;
CREATE TABLE events (
  milliseconds BIGINT NOT NULL,
  id BIGINT NOT NULL,  -- 0 for those of format 1
  node TEXT NOT NULL, kind TEXT NOT NULL, device_uuid TEXT NOT NULL, message TEXT NOT NULL,
  json TEXT NOT NULL,  -- all of it, as the API gives it; '' for those of format 1
  UNIQUE (milliseconds, id, node, kind, device_uuid)
);
INSERT INTO events SELECT milliseconds, 0, node, kind, device_uuid, message, '' FROM unnumbered_events;
DROP TABLE unnumbered_events;

ALTER TABLE processes ADD born BIGINT;
ALTER TABLE processes ADD device_index INTEGER;
ALTER TABLE processes ADD estimated INTEGER;
ALTER TABLE processes ADD xid_times TEXT NOT NULL DEFAULT '';
ALTER TABLE processes ADD energy_joules DOUBLE PRECISION;
ALTER TABLE processes ADD utilization_ratio DOUBLE PRECISION;
ALTER TABLE processes ADD memory_busy_ratio DOUBLE PRECISION;
ALTER TABLE processes ADD device_utilization_ratio DOUBLE PRECISION;
ALTER TABLE processes ADD device_memory_busy_ratio DOUBLE PRECISION;
ALTER TABLE processes ADD device_encoder_ratio DOUBLE PRECISION;
ALTER TABLE processes ADD device_decoder_ratio DOUBLE PRECISION;
ALTER TABLE processes ADD sm_clock_mhz DOUBLE PRECISION;
ALTER TABLE processes ADD memory_clock_mhz DOUBLE PRECISION;
ALTER TABLE processes ADD pcie_rx_bytes_per_second DOUBLE PRECISION;
ALTER TABLE processes ADD pcie_tx_bytes_per_second DOUBLE PRECISION;
ALTER TABLE processes ADD ecc_single_errors DOUBLE PRECISION;
ALTER TABLE processes ADD ecc_double_errors DOUBLE PRECISION;
ALTER TABLE processes ADD pcie_replays DOUBLE PRECISION;
ALTER TABLE processes ADD xid_errors DOUBLE PRECISION;
ALTER TABLE processes ADD power_slowdown_ratio DOUBLE PRECISION;
ALTER TABLE processes ADD thermal_slowdown_ratio DOUBLE PRECISION;
ALTER TABLE processes ADD reliability_slowdown_ratio DOUBLE PRECISION;
ALTER TABLE processes ADD board_limit_slowdown_ratio DOUBLE PRECISION;
ALTER TABLE processes ADD low_utilization_slowdown_ratio DOUBLE PRECISION;
ALTER TABLE processes ADD sync_boost_slowdown_ratio DOUBLE PRECISION;
ALTER TABLE processes ADD measured_seconds DOUBLE PRECISION;
)sql";

// Shipping, the hub, deliveries, history from Prometheus and closed months.
constexpr std::string_view kFormat3 = R"sql(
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

-- The latest snapshot of each node that ships to a hub. Its times are epoch milliseconds: `taken` by the node's clock,
-- and the others by the hub's.
CREATE TABLE snapshots (
  node TEXT PRIMARY KEY, taken BIGINT NOT NULL, received BIGINT NOT NULL, silent_from BIGINT NOT NULL,
  machine TEXT NOT NULL,      -- its first device's UUID, which tells two nodes of one name apart
  troubled INTEGER NOT NULL,  -- a device or a collector has something wrong
  digest TEXT NOT NULL,       -- JSON of what the whole cluster's views need
  whole BLOB NOT NULL         -- the JSON that was shipped, in gzip
);

-- A hub numbers the events in the order in which they reach it, for its stream.
ALTER TABLE events ADD arrival BIGINT;
CREATE INDEX events_by_arrival ON events (arrival);
CREATE TABLE event_arrivals (newest BIGINT NOT NULL);
INSERT INTO event_arrivals VALUES (1);  -- 0 is no id

-- What `--send` has delivered. Notices have no window, so an owner has one row.
CREATE TABLE deliveries (
  topic TEXT NOT NULL, ended BIGINT NOT NULL, started BIGINT NOT NULL, destination TEXT NOT NULL,
  progress INTEGER NOT NULL,  -- 0 begun, 1 handed over but not confirmed, 2 sent
  changed BIGINT NOT NULL, idempotency_key TEXT NOT NULL,
  PRIMARY KEY (topic, ended, started, destination)
) {clustered};

-- Prometheus's history gives way to what agents book, which finds it by these.
CREATE INDEX history_by_end ON spans (ended) WHERE source = 'prometheus';
CREATE INDEX history_by_device ON spans (device_id, ended) WHERE source = 'prometheus';
CREATE INDEX devices_by_parent ON devices (parent_uuid) WHERE parent_uuid <> '';

CREATE TABLE closings (
  started BIGINT PRIMARY KEY, ended BIGINT NOT NULL, month TEXT NOT NULL, currency TEXT NOT NULL,
  had_prices INTEGER NOT NULL, closed BIGINT NOT NULL
);

-- Closed months as they were billed, with the names and prices of that time. A row is never changed.
CREATE TABLE billed (
  for_month BIGINT NOT NULL,   -- the start of a closing
  billed_in BIGINT NOT NULL,   -- the same, or for an adjustment that of a later one
  rolled_up INTEGER NOT NULL,  -- 1 for the sums of the other rows, by the fields of `groupings`
  kind INTEGER NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL, source TEXT NOT NULL, per_hour BIGINT,
  "cluster" TEXT NOT NULL, "user" TEXT NOT NULL, account TEXT NOT NULL, namespace TEXT NOT NULL,
  job TEXT NOT NULL, gang TEXT NOT NULL, pod TEXT NOT NULL, pod_uid TEXT NOT NULL, container TEXT NOT NULL,
  container_id TEXT NOT NULL, job_alias TEXT NOT NULL, job_name TEXT NOT NULL, "partition" TEXT NOT NULL,
  qos TEXT NOT NULL, state TEXT NOT NULL, run TEXT NOT NULL, node TEXT NOT NULL, device TEXT NOT NULL,
  model TEXT NOT NULL,
  allocated BIGINT NOT NULL, used BIGINT NOT NULL, no_process BIGINT NOT NULL, underused BIGINT NOT NULL,
  burst BIGINT NOT NULL, estimated BIGINT NOT NULL, metered BIGINT NOT NULL, throttled BIGINT NOT NULL,
  energy_millijoules BIGINT NOT NULL, peak_memory_bytes BIGINT
);
CREATE INDEX billed_by_month ON billed (for_month, rolled_up, billed_in, ended);
)sql";

// What hubs have seen of gangs. A pod is known by its run's key, as its agent may ship the run much later, or never.
constexpr std::string_view kFormat4 = R"sql(
-- No two rows touch.
CREATE TABLE gangs_tracked (started BIGINT PRIMARY KEY, ended BIGINT NOT NULL);

-- When a pod had its node while its gang was short. A row never crosses a UTC midnight.
CREATE TABLE shortfalls (
  run TEXT NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  gang TEXT NOT NULL,  -- with its namespace; also that of a controller's pods
  PRIMARY KEY (run, started)
) {clustered};
CREATE INDEX shortfalls_by_end ON shortfalls (ended);

-- The `gang` of runs that the ledger does not have yet.
CREATE TABLE gang_names (run TEXT PRIMARY KEY, gang TEXT NOT NULL) {clustered};

-- It is not in the row's `no_process` and `underused`, and is NULL where gangs were not tracked.
ALTER TABLE billed ADD gang_wait BIGINT;
)sql";

// Step N makes format N from the one before. A step that has been released is never edited.
constexpr std::array<std::string_view, 4> kSteps{kFormat1, kFormat2, kFormat3, kFormat4};

}  // namespace

int newest_format() { return kSteps.size(); }

int format_of(Database& database) {
  const std::string file = database.file().string();
  if (database.has_no_tables()) return 0;
  if (!database.has_table("ledger") || !database.has_table("spans")) {
    throw Error(file + " is a database but not a gauger ledger; it was left as it is: name another with --ledger" +
                (database.is_postgres() ? ", or an empty schema by adding options=-csearch_path%3DNAME" : ""));
  }
  auto row = database.prepare("SELECT format FROM ledger");
  const auto format = row.next() ? row.integer() : 0;
  if (format < 1) throw Error("the ledger " + file + " is damaged (it has no format); restore a copy");
  if (format > newest_format()) {
    throw Error("the ledger " + file + " was written by a newer gauger (format " + std::to_string(format) +
                ", and this one knows " + std::to_string(newest_format()) + "); upgrade gauger");
  }
  return static_cast<int>(format);
}

void raise_format(Database& database, int format) {
  for (int reached = format_of(database); reached < format; ++reached) {
    database.execute(std::string(kSteps.at(reached)));
    database.prepare("UPDATE ledger SET format = ?").bind(reached + 1).run();
  }
}

void migrate(Database& database) {
  if (format_of(database) == newest_format()) return;
  Transaction transaction(database, Database::Access::kWrite);
  // This asks again under the lock, as another program may have come first.
  raise_format(database, newest_format());
  transaction.commit();
}

}  // namespace gauger::ledger
