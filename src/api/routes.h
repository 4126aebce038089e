#pragma once

#include "engine/event_log.h"
#include "http/server.h"
#include "report/request.h"
#include "views/metrics.h"

namespace gauger::api {

// What the routes show. Called from several threads at once.
class Backend : public engine::Feed {
 public:
  virtual const engine::EventLog& events() = 0;
  virtual std::vector<views::OwnerTotal> totals() = 0;
  // False if its ticks have stopped. A silent device or a full disk is no reason to restart it.
  virtual bool is_alive() = 0;
  // Open for reading, with all that has been booked so far if the ledger will take it.
  virtual std::unique_ptr<ledger::Ledger> open_books() = 0;
};

struct Options {
  // Empty if none is set.
  std::string token;
  PriceList prices;
  settings::Zone zone{"UTC"};
  // The /dcgm/ routes need no token.
  bool opens_dcgm_routes = false;
  // Series to serve after our own, if any.
  std::function<std::string(const Snapshot&)> more_metrics;
  FindingRules finding_rules;
};

class Routes final : public http::Service {
 public:
  Routes(Backend& backend, Options options, const Clock& clock)
      : backend_(backend), options_(std::move(options)), clock_(clock) {}

  bool is_slow(const http::Request& request) const override;
  http::Response answer(const http::Request& request) override;

 private:
  std::optional<std::string> refusal(const http::Request& request) const;
  http::Response metrics();
  http::Response route(const http::Request& request);
  http::Response read_books(report::Subject subject, const http::Request& request);

  Backend& backend_;
  Options options_;
  const Clock& clock_;
};

}  // namespace gauger::api
