#include "compat/exporter_values.h"

#include <cmath>

#include "compat/device_ids.h"

namespace gauger::compat {
namespace {

using enum CounterField::Kind;
using Values = std::vector<LabelledValue>;
using views::Labels;

constexpr std::uint64_t kWarn = 10;
constexpr std::uint64_t kFail = 20;
constexpr std::uint64_t kNoPeerAccess = 5;

// DCGM's PMU and MCU watches check nothing, and always pass.
constexpr std::array<std::pair<std::string_view, std::optional<System>>, 10> kWatches{{
    {"PCIE", System::kPcie},
    {"NVLINK", System::kNvlink},
    {"PMU", std::nullopt},
    {"MCU", std::nullopt},
    {"MEM", System::kMemory},
    {"SM", System::kCompute},
    {"INFOROM", System::kInforom},
    {"THERMAL", System::kThermal},
    {"POWER", System::kPower},
    {"DRIVER", System::kDriver},
}};

// DCGM's names for those health rules that it has too.
constexpr auto kErrorCodes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"xid", "DCGM_FR_XID_ERROR"},
    {"lost", "DCGM_FR_FALLEN_OFF_BUS"},
    {"reset_required", "DCGM_FR_GPU_RECOVERY_RESET"},
    {"double_bit_ecc", "DCGM_FR_VOLATILE_DBE_DETECTED"},
    {"retirement_pending", "DCGM_FR_PENDING_PAGE_RETIREMENTS"},
    {"retired_pages", "DCGM_FR_RETIRED_PAGES_LIMIT"},
    {"retiring_fast", "DCGM_FR_RETIRED_PAGES_DBE_LIMIT"},
    {"remap_pending", "DCGM_FR_PENDING_ROW_REMAP"},
    {"remap_failed", "DCGM_FR_ROW_REMAP_FAILURE"},
    {"remapped_rows", "DCGM_FR_UNCORRECTABLE_ROW_REMAP"},
    {"memory_unrepairable", "DCGM_FR_FAULTY_MEMORY"},
    {"pcie_replays", "DCGM_FR_PCI_REPLAY_RATE"},
    {"nvlink_down", "DCGM_FR_NVLINK_DOWN"},
    {"nvlink_crc", "DCGM_FR_NVLINK_ERROR_THRESHOLD"},
    {"nvlink_errors", "DCGM_FR_NVLINK_ERROR_CRITICAL"},
    {"nvlink5_errors", "DCGM_FR_NVLINK_ERROR_CRITICAL"},
    {"inforom", "DCGM_FR_CORRUPT_INFOROM"},
    {"thermal_slowdown", "DCGM_FR_CLOCK_THROTTLE_THERMAL"},
    {"power_cap", "DCGM_FR_CLOCK_THROTTLE_POWER"},
    {"power_unreadable", "DCGM_FR_POWER_UNREADABLE"},
});

std::string_view error_code_of(const Incident& incident) {
  for (const auto& [rule, code] : kErrorCodes) {
    if (rule == incident.rule) return code;
  }
  return "DCGM_FR_UNKNOWN";
}

Values health_values(const Device& board) {
  Values values;
  for (const auto& [watch, system] : kWatches) {
    const auto worst = std::ranges::find(board.incidents, system, &Incident::system);
    const bool passes = worst == board.incidents.end();
    const std::uint64_t result = passes ? 0 : worst->severity == Health::kFailure ? kFail : kWarn;
    values.push_back(
        {Labels{}.add("health_error_code", passes ? "DCGM_FR_OK" : error_code_of(*worst)).add("health_watch", watch),
         result});
  }
  return values;
}

Values peer_values(const Snapshot& snapshot, const Device& board) {
  Values values;
  for (const Link& link : board.facts.links) {
    const Device* peer = find_device(snapshot, link.peer_uuid);
    const bool is_direct = link.direct_links > 0;
    if (peer == nullptr || peer->info.vendor != board.info.vendor || (!is_direct && link.path == Path::kUnknown))
      continue;
    values.push_back({Labels{}
                          .add("link_status", is_direct ? "OK" : "NotSupported")
                          .add("peer_gpu", std::to_string(device_id(snapshot, peer->info))),
                      is_direct ? 0 : kNoPeerAccess});
  }
  return values;
}

Values ailing_xid_of(const Device& board, const BoardHistory& history) {
  const int code = history.ailing_xid(board);
  std::string_view meaning = code == 0 ? "No Error" : "Unknown Error";
  for (const XidTally& tally : *board.xid_tallies) {
    if (tally.code == code && !tally.meaning.empty()) meaning = tally.meaning;
  }
  return {{Labels{}.add("err_code", std::to_string(code)).add("err_msg", meaning), static_cast<std::uint64_t>(code)}};
}

Labels window_label(Labels labels, Duration window) {
  return labels.add("window_size_in_ms", std::to_string(window.count()));
}

// An empty window has one series of 0 that names no code.
Values or_zero(Values values, Duration window) {
  if (values.empty()) values.push_back({window_label({}, window), 0});
  return values;
}

Values xid_counts(const BoardHistory& history, Duration window) {
  Values values;
  for (const auto& [code, xid] : history.xids) {
    if (xid.recent.count() == 0) continue;
    values.push_back({window_label({}, window).add("xid", std::to_string(code)), xid.recent.count()});
  }
  return or_zero(std::move(values), window);
}

Values xid_totals(const Device& board) {
  Values values;
  for (const XidTally& tally : *board.xid_tallies) {
    values.push_back({Labels{}.add("xid", std::to_string(tally.code)), tally.count});
  }
  return values;
}

Labels clock_event_label(std::size_t bit) { return Labels{}.add("clock_event", views::kClockEventNames.at(bit)); }

Values clock_event_counts(const BoardHistory& history, Duration window) {
  Values values;
  for (const auto& [bit, event] : history.clock_events) {
    if (event.recent.count() > 0)
      values.push_back({window_label(clock_event_label(bit), window), event.recent.count()});
  }
  return or_zero(std::move(values), window);
}

Values clock_event_totals(const BoardHistory& history) {
  Values values;
  for (const auto& [bit, event] : history.clock_events) values.push_back({clock_event_label(bit), event.onsets});
  return values;
}

}  // namespace

Figure figure_of(const CounterField& field, const Entity& entity) {
  const Device& device = field.kind == kOfSlice ? *entity.own : *entity.board;
  if (device.silent || entity.board->silent || entity.board->symptoms.lost) return std::nullopt;
  const Figure figure = field.read(device);
  return figure && std::isfinite(*figure) ? figure : std::nullopt;
}

std::optional<Values> labelled_values(const CounterField& field, const Snapshot& snapshot, const Device& board,
                                      const History& history) {
  const BoardHistory& past = history.of(board);
  const bool has_xids = board.xid_tallies.has_value();
  const bool has_clock_events = board.telemetry.clock_event_reasons.has_value();
  if (field.kind == kXid && has_xids) return ailing_xid_of(board, past);
  if (field.kind == kXidCount && has_xids) return xid_counts(past, history.windows().xids);
  if (field.kind == kXidTotal && has_xids) return xid_totals(board);
  if (field.kind == kClockEventCount && has_clock_events)
    return clock_event_counts(past, history.windows().clock_events);
  if (field.kind == kClockEventTotal && has_clock_events) return clock_event_totals(past);
  if (field.kind == kHealth && verdict_of(board) != Health::kUnknown) return health_values(board);
  if (field.kind == kPeers && !board.silent && !board.symptoms.lost) return peer_values(snapshot, board);
  return std::nullopt;
}

bool is_of_boards_only(const CounterField& field) {
  return field.kind == kHealth || field.kind == kPeers || field.kind == kClockEventTotal;
}

}  // namespace gauger::compat
