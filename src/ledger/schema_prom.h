#pragma once

#include <string_view>

// UNBUILT: a part of format 3, to be moved into schema.cpp.
namespace gauger::ledger {

inline constexpr std::string_view kFormat3Prom = R"sql(
CREATE INDEX history_by_end ON spans (ended) WHERE source = 'prometheus';
CREATE INDEX history_by_device ON spans (device_id, ended) WHERE source = 'prometheus';
CREATE INDEX devices_by_parent ON devices (parent_uuid) WHERE parent_uuid <> '';
)sql";

}  // namespace gauger::ledger
