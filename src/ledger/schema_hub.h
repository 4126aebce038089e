#pragma once

#include <string_view>

// UNBUILT: a part of format 3, to be moved into schema.cpp.
namespace gauger::ledger {

inline constexpr std::string_view kFormat3Hub = R"sql(
)sql";

}  // namespace gauger::ledger
