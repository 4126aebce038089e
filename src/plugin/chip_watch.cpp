#include "plugin/chip_watch.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/sleep.h"
#include "base/text.h"
#include "devices/driver.h"

namespace gauger::plugin {
namespace {

// One failed question does not take a chip from a pod that is being admitted.
constexpr int kMostSilences = 2;

std::string title_of(const devices::AscendChip& chip) {
  return "chip " + std::to_string(chip.physical_id) + " (" + chip.uuid + ")";
}

}  // namespace

ChipWatch::ChipWatch(const std::string& library, Config config, Pace pace)
    : driver_(library),
      config_(std::move(config)),
      pace_(pace),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

std::optional<Offer> ChipWatch::offer() const {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  std::optional<Offer> offer = offer_;
  const bool answers = of_hang_.attempt("offer any chip", [&] {
    if (busy_since_ && system_clock().uptime() - *busy_since_ > devices::kOverdue) {
      throw Error("the driver has given no answer in " + format_duration(devices::kOverdue));
    }
  });
  if (offer && !answers) std::ranges::for_each(offer->chips, [](Chip& chip) { chip.is_healthy = false; });
  return offer;
}

void ChipWatch::run(const std::stop_token& stop) {
  const auto mark = [this](std::optional<Duration> busy_since) {
    const std::lock_guard lock(mutex_);
    busy_since_ = busy_since;
  };
  try {
    for (Duration pause{}; sleep_for(pause, stop);) {
      mark(system_clock().uptime());
      // The library logs each failed start.
      pause = look() || model_ != nullptr ? pace_.health : std::min(10 * pace_.health, devices::kRetryPause);
      mark(std::nullopt);
    }
  } catch (const std::exception&) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
  }
}

bool ChipWatch::look() {
  const Duration now = system_clock().uptime();
  std::vector<devices::AscendChip> chips;
  const bool is_listed = of_driver_.attempt("list the chips", [&] { chips = driver_.list(now); });
  if (is_listed) take_in(chips);
  if (model_ == nullptr) return false;

  Offer offer{*model_, config_.slices_softly, config_.slots_of(*model_)};
  const bool sweeps = pace_.idle_vnpus > Duration::zero() && now >= next_sweep_;
  for (Watched& watched : watched_) {
    if (!is_listed) watched.chip.alarm_level.reset();
    judge(watched);
    offer.chips.push_back({watched.chip.uuid, watched.chip.physical_id, watched.is_healthy});
    if (!watched.chip.alarm_level) continue;
    if (config_.slices_softly && !watched.is_shared) share(watched);
    if (sweeps) destroy_idle_vnpus(watched);
  }
  if (sweeps) next_sweep_ = system_clock().uptime() + pace_.idle_vnpus;
  const std::lock_guard lock(mutex_);
  offer_ = std::move(offer);
  return is_listed;
}

void ChipWatch::take_in(const std::vector<devices::AscendChip>& chips) {
  if (model_ == nullptr) model_ = &model_for(config_, chips);
  std::vector<Watched> present;
  for (const devices::AscendChip& chip : chips) {
    const auto require_the_model = [&] {
      if (chip.name != model_->chip_name) throw Error("it is a " + quote(chip.name) + ", and a node offers one model");
    };
    if (is_withheld(config_, chip) || !strangers_[chip.uuid].attempt("offer " + title_of(chip), require_the_model)) {
      continue;
    }
    const auto known = std::ranges::find(watched_, chip.uuid, [](const Watched& one) { return one.chip.uuid; });
    // A newcomer is healthy until it is judged, which gives it no benefit of the doubt.
    present.push_back(known != watched_.end() ? *known : Watched{.is_healthy = true, .silences = kMostSilences});
    present.back().chip = chip;
  }
  watched_ = std::move(present);
}

void ChipWatch::judge(Watched& watched) {
  const auto level = watched.chip.alarm_level;
  watched.silences = level ? 0 : std::min(watched.silences, kMostSilences) + 1;
  if (!level) {
    // It may come back reset.
    watched.is_shared = false;
    watched.idle.clear();
    if (watched.silences <= kMostSilences) return;
  }
  if (std::exchange(watched.is_healthy, level == 0U) == (level == 0U)) return;
  const std::string cause = level ? "its alarm level is " + std::to_string(*level) : "it does not answer";
  log_line(title_of(watched.chip) + (watched.is_healthy ? " is healthy again" : " is unhealthy: " + cause));
}

void ChipWatch::share(Watched& watched) {
  const devices::AscendChip& chip = watched.chip;
  watched.is_shared = watched.of_sharing.attempt("let containers share " + title_of(chip), [&] {
    try {
      driver_.share(chip);
    } catch (const Error& error) {
      throw Error(error.what() +
                  ("; when it is idle, try `npu-smi set -t device-share -i " + std::to_string(chip.card)) + " -c " +
                  std::to_string(chip.place_on_card) + " -d 1`");
    }
  });
}

// One that the runtime has just made is idle too, for a moment.
void ChipWatch::destroy_idle_vnpus(Watched& watched) {
  const auto idle_before = std::exchange(watched.idle, {});
  watched.of_vnpus.attempt("clear the idle vNPUs of " + title_of(watched.chip), [&] {
    std::exception_ptr refusal;
    for (const devices::Vnpu& vnpu : driver_.idle_vnpus(watched.chip)) {
      watched.idle.push_back(vnpu);
      if (std::ranges::count(idle_before, vnpu) == 0) continue;
      try {
        driver_.destroy(watched.chip, vnpu);
        watched.idle.pop_back();
        log_line("destroyed the idle vNPU " + std::to_string(vnpu.id) + " of " + title_of(watched.chip));
      } catch (const Error&) {
        refusal = std::current_exception();
      }
    }
    if (refusal) std::rethrow_exception(refusal);
  });
}

}  // namespace gauger::plugin
