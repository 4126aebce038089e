#include "notify/courier.h"

#include <fmt/format.h>

#include <map>
#include <random>
#include <thread>

#include "base/log.h"
#include "base/text.h"
#include "imports/fingerprint.h"
#include "notify/transfer.h"

namespace gauger::notify {
namespace {

using Progress = ledger::Delivery::Progress;

constexpr Duration kLongestPause = std::chrono::minutes{5};
constexpr std::size_t kDigestLength = 32;
constexpr std::string_view kUnsureCure = "; it may have arrived, so it is sent again only with --again";

std::string random_key() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

void advance(ledger::Ledger& ledger, Parcel& parcel, Progress progress) {
  parcel.record.progress = progress;
  parcel.record.changed = to_seconds(system_clock().now());
  ledger::record_delivery(ledger, parcel.record);
}

std::optional<Failure> attempt(ledger::Ledger& ledger, Parcel& parcel) {
  try {
    parcel.send(parcel.record.idempotency_key, [&] { advance(ledger, parcel, Progress::kHandedOver); });
  } catch (const Failure& failure) {
    const bool was_refused = parcel.record.progress == Progress::kHandedOver && failure.kind != Failure::Kind::kUnsure;
    if (was_refused) advance(ledger, parcel, Progress::kBegun);
    return failure;
  }
  log_line("sent " + parcel.name);
  advance(ledger, parcel, Progress::kSent);
  return std::nullopt;
}

std::string complaint_of(const Parcel& parcel, const Failure& failure, int attempts) {
  if (failure.kind == Failure::Kind::kUnsure) {
    return fmt::format("no confirmation of {}: {}{}", parcel.name, failure.what(), kUnsureCure);
  }
  return fmt::format("cannot send {}{}: {}", parcel.name, attempts > 1 ? " in " + count_of(attempts, "attempt") : "",
                     failure.what());
}

}  // namespace

bool deliver(ledger::Ledger& ledger, std::vector<Parcel> parcels, const settings::Sending& sending) {
  for (Parcel& parcel : parcels) {
    if (parcel.record.idempotency_key.empty()) parcel.record.idempotency_key = random_key();
    advance(ledger, parcel, Progress::kBegun);
  }
  bool all_sent = true;
  Duration backoff = sending.backoff;
  for (int round = 1; !parcels.empty(); ++round, backoff *= 2) {
    // A relay that is down is waited for once in a round, and not once for each recipient.
    std::map<std::string, Failure> failed_servers;
    std::vector<Parcel> left;
    Duration pause = backoff;
    for (Parcel& parcel : parcels) {
      const auto known = failed_servers.find(parcel.server);
      const auto failure = known == failed_servers.end() ? attempt(ledger, parcel) : known->second;
      if (!failure) continue;
      if (failure->is_servers) failed_servers.emplace(parcel.server, *failure);
      if (failure->kind == Failure::Kind::kPassing && round < sending.attempts) {
        pause = std::max(pause, failure->pause);
        left.push_back(std::move(parcel));
      } else {
        log_line(complaint_of(parcel, *failure, round));
        all_sent = false;
      }
    }
    parcels = std::move(left);
    if (parcels.empty()) break;
    pause = std::min(pause, kLongestPause);
    log_line(fmt::format("{} did not go through; trying again in {}", count_of(std::ssize(parcels), "message"),
                         format_duration(pause)));
    std::this_thread::sleep_for(pause);
  }
  return all_sent;
}

bool explain_skip(const std::string& name, const ledger::Delivery& earlier, const settings::Zone& zone,
                  const std::string& more) {
  const std::string time = zone.format_local(earlier.changed);
  if (earlier.progress == Progress::kSent) {
    log_line(fmt::format("skipped {}: sent at {}{}; --again sends it anyway", name, time, more));
    return true;
  }
  log_line(fmt::format("no confirmation of {}: the relay was given it at {}{}", name, time, kUnsureCure));
  return false;
}

std::string digest_of(std::string_view text) {
  imports::Fingerprint fingerprint;
  fingerprint.add(text);
  return fingerprint.finish().substr(0, kDigestLength);
}

}  // namespace gauger::notify
