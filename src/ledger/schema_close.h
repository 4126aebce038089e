#pragma once

#include <string_view>

// UNBUILT: a part of format 3, to be moved into schema.cpp.
namespace gauger::ledger {

inline constexpr std::string_view kFormat3Close = R"sql(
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

}  // namespace gauger::ledger
