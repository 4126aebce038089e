#pragma once

#include "engine/feed.h"
#include "http/message.h"
#include "settings/zone.h"

// The routes of go-dcgm's REST sample.
namespace gauger::compat {

inline constexpr std::string_view kRestPrefix = "/dcgm/";
// These may read the ledger. The others need only the newest snapshot.
inline constexpr std::string_view kRestProcessPrefix = "/dcgm/process/";

// `path` begins with kRestPrefix. A refusal is plain text, as the original's is.
http::Response answer_rest(engine::Feed& feed, std::string_view path, const settings::Zone& zone);

}  // namespace gauger::compat
