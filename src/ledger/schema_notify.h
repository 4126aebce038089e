#pragma once

#include <string_view>

// UNBUILT: a part of format 3, to be moved into schema.cpp.
namespace gauger::ledger {

inline constexpr std::string_view kFormat3Notify = R"sql(
-- What `--send` has delivered. Notices have no window, so an owner has one row.
CREATE TABLE deliveries (
  topic TEXT NOT NULL, ended BIGINT NOT NULL, started BIGINT NOT NULL, destination TEXT NOT NULL,
  progress INTEGER NOT NULL,  -- 0 begun, 1 handed over but not confirmed, 2 sent
  changed BIGINT NOT NULL, idempotency_key TEXT NOT NULL,
  PRIMARY KEY (topic, ended, started, destination)
) {clustered};
)sql";

}  // namespace gauger::ledger
