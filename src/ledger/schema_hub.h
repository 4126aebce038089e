#pragma once

#include <string_view>

// A part of format 3, to be moved into schema.cpp.
namespace gauger::ledger {

inline constexpr std::string_view kFormat3Hub = R"sql(
-- The latest snapshot of each node that ships to a hub. Its times are epoch milliseconds: `taken` by the node's clock,
-- and the others by the hub's.
CREATE TABLE snapshots (
  node TEXT PRIMARY KEY, taken BIGINT NOT NULL, received BIGINT NOT NULL, silent_from BIGINT NOT NULL,
  troubled INTEGER NOT NULL,  -- a device or a collector has something wrong
  digest TEXT NOT NULL,       -- JSON of what the whole cluster's views need
  whole BLOB NOT NULL         -- the JSON that was shipped, in gzip
);

-- A hub numbers the events in the order in which they reach it, for its stream.
ALTER TABLE events ADD arrival BIGINT;
CREATE INDEX events_by_arrival ON events (arrival);
CREATE TABLE event_arrivals (newest BIGINT NOT NULL);
INSERT INTO event_arrivals VALUES (0);
)sql";

}  // namespace gauger::ledger
