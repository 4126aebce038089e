#include <cstdio>

#include "base/text.h"
#include "health/checks.h"
#include "health/wording.h"

namespace gauger::health::checks {
namespace {

// DCGM's limits. The first is replays in a minute on 100 lanes, from Gen1 to Gen6.
constexpr std::array kMostReplays{15, 30, 48, 96, 192, 384};
constexpr double kFailingCrcErrorsPerSecond = 100;
constexpr double kMostEffectiveErrorRate = 1e-12;
constexpr double kMostSymbolErrorRateBeforeBlackwell = 15e-255;
constexpr double kMostSymbolErrorRate = 15e-238;

struct Kind {
  Figure Telemetry::* figure;
  std::string_view noun;
};

constexpr Kind kFlitCrc{&Telemetry::nvlink_flit_crc_errors, "NVLink flit CRC error"};
constexpr Kind kDataCrc{&Telemetry::nvlink_data_crc_errors, "NVLink data CRC error"};
constexpr Kind kReplay{&Telemetry::nvlink_replay_errors, "NVLink replay error"};
constexpr Kind kRecovery{&Telemetry::nvlink_recovery_errors, "NVLink recovery error"};
constexpr Kind kNvlink5{&Telemetry::nvlink5_errors, "NVLink 5 error"};

bool is_before_blackwell(const Subject& subject) {
  constexpr std::array<std::string_view, 6> kEarlier{"pascal", "volta", "turing", "ampere", "ada", "hopper"};
  return std::ranges::count(kEarlier, subject.device.facts.architecture) > 0;
}

std::string gained(const Rise& rise, std::string_view noun) {
  return count_of(whole(rise.amount), noun) + " in the last " + format_duration(rise.over) + " (" +
         whole_text(rise.total) + " in all)";
}

// For a rule with several figures, of which a device may have only some: the missing one may be the bad one.
Verdict well_if_read(const Subject& subject, std::initializer_list<Kind> kinds) {
  const auto is_read = [&](const Kind& kind) { return (subject.figures.*kind.figure).has_value(); };
  const auto is_missing = [&](const Kind& kind) { return subject.counters[kind.figure].is_missing(); };
  return std::ranges::any_of(kinds, is_read) && std::ranges::none_of(kinds, is_missing) ? well() : std::nullopt;
}

// A failure if any of these counters rose by `failing` in the window, and a warning if one rose by less.
Verdict judge_rises(const Subject& subject, std::initializer_list<Kind> kinds, double failing = 0) {
  bool known = false;
  double most = 0;
  std::vector<std::string> evidence;
  for (const Kind& kind : kinds) {
    const auto rise = subject.counters[kind.figure].rise();
    known = known || rise;
    if (!rise || rise->amount == 0) continue;
    most = std::max(most, rise->in_window);
    evidence.push_back(gained(*rise, kind.noun));
  }
  if (evidence.empty()) return known ? well_if_read(subject, kinds) : std::nullopt;
  return most >= failing ? fail(join(evidence, ", ")) : warn(join(evidence, ", "), "Check the link if this goes on.");
}

// The driver gives a rate as digits and a power of ten, so one that is at the limit may be rounded past it.
bool is_above(const Figure& rate, double limit) { return rate > limit * (1 + 1e-9); }

Verdict fail_rate(const char* kind, double rate, double limit) {
  std::array<char, 96> text{};
  std::snprintf(text.data(), text.size(), "the NVLink %s bit error rate is %g; the limit is %g", kind, rate, limit);
  return fail(text.data());
}

}  // namespace

Verdict pcie_replays(const Subject& subject) {
  const auto rise = subject.counters[&Telemetry::pcie_replays].rise();
  if (rise && rise->amount == 0) return well();
  const std::int64_t generation = whole(subject.figures.pcie_generation.value_or(0));
  const std::int64_t lanes = std::min<std::int64_t>(whole(subject.figures.pcie_width.value_or(0)), 32);
  if (!rise || generation < 1 || lanes < 1) return std::nullopt;
  const std::int64_t limit = (kMostReplays[std::min(generation, std::ssize(kMostReplays)) - 1] * lanes + 99) / 100;
  if (rise->in_window <= static_cast<double>(limit)) return well();
  return warn(gained(*rise, "PCIe replay") + "; the limit for Gen" + std::to_string(generation) + " x" +
              std::to_string(lanes) + " is " + std::to_string(limit) + " a minute");
}

Verdict nvlink_down(const Subject& subject) {
  // With MIG on, NVML shows every link as down.
  if (subject.has_slices) return well();
  const Figure& links = subject.figures.nvlinks_down;
  if (!links) return std::nullopt;
  return *links == 0 ? well() : fail(count_of(whole(*links), "NVLink") + " down");
}

Verdict nvlink_crc(const Subject& subject) {
  return judge_rises(subject, {kFlitCrc, kDataCrc}, kFailingCrcErrorsPerSecond * in_seconds(kRiseWindow));
}

Verdict nvlink_errors(const Subject& subject) { return judge_rises(subject, {kReplay, kRecovery}); }

Verdict nvlink5_errors(const Subject& subject) { return judge_rises(subject, {kNvlink5}); }

Verdict nvlink_past_errors(const Subject& subject) {
  if (!is_before_blackwell(subject)) return std::nullopt;
  const auto kinds = {kFlitCrc, kDataCrc, kReplay, kRecovery};
  std::vector<std::string> evidence;
  for (const Kind& kind : kinds) {
    const auto rise = subject.counters[kind.figure].rise();
    // While errors are coming, the rules for their rise tell of them.
    if (rise && rise->amount > 0) return std::nullopt;
    const Figure& total = subject.figures.*kind.figure;
    if (total > 0.0) evidence.push_back(count_of(whole(*total), kind.noun));
  }
  if (evidence.empty()) return well_if_read(subject, kinds);
  return warn(join(evidence, ", ") + " since the last reset");
}

Verdict nvlink_bit_errors(const Subject& subject) {
  const Figure& effective = subject.figures.nvlink_effective_bit_error_rate;
  const Figure& symbol = subject.figures.nvlink_symbol_bit_error_rate;
  const double most_symbol = is_before_blackwell(subject) ? kMostSymbolErrorRateBeforeBlackwell : kMostSymbolErrorRate;
  if (is_above(effective, kMostEffectiveErrorRate)) return fail_rate("effective", *effective, kMostEffectiveErrorRate);
  if (is_above(symbol, most_symbol)) return fail_rate("symbol", *symbol, most_symbol);
  return well_if_read(subject,
                      {{&Telemetry::nvlink_effective_bit_error_rate}, {&Telemetry::nvlink_symbol_bit_error_rate}});
}

Verdict nvlink_recoveries(const Subject& subject) {
  const Figure& failed = subject.figures.nvlink_recoveries_failed;
  const Figure& done = subject.figures.nvlink_recoveries_done;
  if (failed > 0.0) return fail("an NVLink failed to recover " + count_of(whole(*failed), "time"));
  if (done > 0.0) {
    return warn("an NVLink went down and recovered " + count_of(whole(*done), "time"),
                "Check the link if the count grows.");
  }
  return well_if_read(subject, {{&Telemetry::nvlink_recoveries_failed}, {&Telemetry::nvlink_recoveries_done}});
}

Verdict fabric_manager(const Subject& subject) {
  switch (subject.device.symptoms.fabric) {
    case Symptoms::Fabric::kStarting:
      return warn("the GPU is still joining the NVLink fabric", "Wait; if this lasts, see the fabric manager's log.");
    case Symptoms::Fabric::kNotStarted:
      return fail("the GPU has not begun to join the NVLink fabric");
    case Symptoms::Fabric::kFailed:
      return fail("the GPU failed to join the NVLink fabric");
    case Symptoms::Fabric::kReady:
      return well();
    case Symptoms::Fabric::kNone:
      break;
  }
  // A GPU does not leave its fabric, so one that had a fault there has only not been read.
  return std::nullopt;
}

Verdict fabric_health(const Subject& subject) {
  const Symptoms& symptoms = subject.device.symptoms;
  if (!symptoms.fabric_faults.empty()) return fail("the NVLink fabric reports: " + join(symptoms.fabric_faults, ", "));
  return symptoms.fabric == Symptoms::Fabric::kNone ? std::nullopt : well();
}

}  // namespace gauger::health::checks
