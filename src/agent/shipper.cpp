#include "agent/shipper.h"

#include <curl/curl.h>
#include <unistd.h>

#include <random>

#include "base/sleep.h"
#include "base/text.h"
#include "http/address.h"
#include "ledger/courier.h"
#include "wire/cluster_json.h"

namespace gauger::agent {
namespace {

constexpr Duration kLedgerTimeout = std::chrono::minutes{2};
constexpr Duration kSnapshotTimeout = std::chrono::seconds{15};
constexpr Duration kPauseWhenBusy{250};
constexpr int kLastTries = 12;
constexpr int kShipperCacheMebibytes = 1;

class HubIsBusy : public Error {
 public:
  using Error::Error;
};

// Empty if it is no URL of HTTP's that a path can be added to.
std::string host_in(const std::string& text) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  char* host = nullptr;
  if (!(text.starts_with("https://") || text.starts_with("http://")) ||
      text.find_first_of("@?#") != std::string::npos ||
      curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK ||
      curl_url_get(url.get(), CURLUPART_HOST, &host, 0) != CURLUE_OK) {
    return {};
  }
  return std::unique_ptr<char, void (*)(void*)>(host, curl_free).get();
}

http::Peer hub_of(const settings::Settings& settings) {
  const std::string host = host_in(settings.hub);
  // The URL is not repeated, as it may hold a password.
  if (host.empty()) throw UsageError("--hub must be a URL such as https://HOST:9456, without a user or a query");
  if (settings.hub.starts_with("http://") && !http::is_this_machine(host) && !settings.ships_in_clear) {
    throw UsageError("the ship token would cross the network in clear; use https://, or set ship_tls to optional");
  }
  if (settings.ship_token_file.empty()) throw UsageError("--hub needs --ship-token-file, with the hub's ship token");
  const auto& authority = settings.tls_authority_file;
  if (!authority.empty() && ::access(authority.c_str(), R_OK) != 0)
    throw system_failure("cannot read " + authority.string());
  return {settings.hub, settings::read_token(settings.ship_token_file), authority};
}

// Once an interval, at a moment of its own, so that nodes which start together do not go on together.
class Beat {
 public:
  explicit Beat(Duration interval) : interval_(interval) {
    std::random_device random;
    next_ += Duration{std::uniform_int_distribution<Duration::rep>(1, interval.count())(random)};
  }

  bool wait(const std::stop_token& stop) {
    const auto late = std::chrono::steady_clock::now() - next_;
    if (late.count() > 0) next_ += (late / interval_ + 1) * interval_;
    return sleep_until(next_, stop);
  }

 private:
  Duration interval_;
  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now();
};

}  // namespace

Shipper::Shipper(const settings::Settings& settings)
    : hub_(hub_of(settings)), ship_interval_(settings.ship_interval), snapshot_interval_(settings.snapshot_interval) {}

void Shipper::start(const std::filesystem::path& ledger, SnapshotSource snapshot) {
  ledger_thread_ = std::jthread([this, ledger](const std::stop_token& stop) { ship_ledger(ledger, stop); });
  snapshot_thread_ = std::jthread([this, source = std::move(snapshot)](const std::stop_token& stop) {
    const auto ship = [&] {
      deliver("/api/v1/ship/snapshot", wire::shipped_snapshot_json(*source(), snapshot_interval_), kSnapshotTimeout);
    };
    Beat beat(snapshot_interval_);
    do {
      attempt(of_snapshots_, ship);
    } while (beat.wait(stop));
  });
}

void Shipper::ship_ledger(const std::filesystem::path& file, const std::stop_token& stop) {
  ledger::Courier courier([&](std::string_view body) { return deliver("/api/v1/ship/ledger", body, kLedgerTimeout); });
  std::optional<ledger::Ledger> books;
  const auto catch_up = [&] {
    if (!books) books.emplace(file, ledger::Ledger::Access::kRead).database().use_cache(kShipperCacheMebibytes);
    while (courier.ship_piece(*books)) attempt(of_ledger_, [] {});
  };
  Beat beat(ship_interval_);
  do {
    attempt(of_ledger_, catch_up);
  } while (beat.wait(stop));

  // A whole cluster may be stopping at once.
  Outcome last = attempt(of_ledger_, catch_up);
  for (int tries = 1; last.was_busy && tries < kLastTries; ++tries) {
    std::this_thread::sleep_for(kPauseWhenBusy);
    last = attempt(of_ledger_, catch_up);
  }
  last_failure_.set_value(last.failure);
}

std::optional<std::string> Shipper::finish(Duration patience) {
  snapshot_thread_.request_stop();
  ledger_thread_.request_stop();
  auto failure = last_failure_.get_future();
  if (failure.wait_for(patience) == std::future_status::ready) return failure.get();
  return "the hub did not take it within " + format_duration(patience);
}

CollectorStatus Shipper::status() const {
  using enum CollectorStatus::State;
  const std::lock_guard lock(mutex_);
  if (const auto& failure = of_ledger_.failure ? of_ledger_.failure : of_snapshots_.failure) {
    return {"hub", kFailing, *failure, errors_};
  }
  if (!of_ledger_.was_tried) return {"hub", kAbsent, hub_.address + " has not answered yet", errors_};
  return {"hub", kWorking, hub_.address, errors_};
}

std::string Shipper::deliver(std::string_view path, std::string_view body, Duration timeout) const {
  http::Peer hub = hub_;
  hub.timeout = timeout;
  http::Response answer = http::post(hub, path, body);
  if (answer.status == 200) return std::move(answer.body);
  const std::string name = printable(hub.address);
  if (answer.status == 401)
    throw Error(name + " refuses the ship token; give both the same --ship-token-file" +
                (hub.address.find("/api") == std::string::npos ? "" : ", and leave /api out of --hub"));
  if (answer.status == 404 || answer.status == 405) throw Error(name + " is not a gauger hub; check --hub");
  const std::string refusal =
      name + " answers " + std::to_string(answer.status) + ": " + ledger::reason_in(answer.body);
  if (answer.status == 503) throw HubIsBusy(refusal);
  throw Error(refusal);
}

Shipper::Outcome Shipper::attempt(Outcome& noted, const std::function<void()>& work) {
  Outcome outcome{.was_tried = true};
  try {
    work();
  } catch (const std::exception& error) {
    outcome.failure = error.what();
    outcome.was_busy = dynamic_cast<const HubIsBusy*>(&error) != nullptr;
  }
  const std::lock_guard lock(mutex_);
  if (outcome.failure) ++errors_;
  return noted = outcome;
}

}  // namespace gauger::agent
