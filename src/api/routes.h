#pragma once

#include "api/site.h"
#include "engine/event_log.h"
#include "http/server.h"
#include "report/request.h"
#include "views/metrics.h"

namespace gauger::api {

// What an agent's routes show. Called from several threads at once.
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
  // What a hub asks of those who ship to it. Empty if none is set.
  std::string ship_token;
};

// The API of an agent or a hub: who may ask, what they ask for, and how it is answered.
class Routes final : public http::Service {
 public:
  Routes(Backend& backend, Options options, const Clock& clock);
  Routes(Site& site, Options options, const Clock& clock);

  bool is_slow(const http::Request& request) const override;
  std::size_t lane_of(const http::Request& request) const override;
  http::Capacity capacity() const override { return site_.capacity(); }
  http::Admission admit(const http::Request& head, std::optional<std::size_t> length) override;
  http::Response answer(const http::Request& request) override;

 private:
  // Null unless this site serves it.
  const RouteEntry* entry_of(const http::Request& request) const;
  // For all that can be told from the header: who asks, for what, and by which method.
  std::optional<http::Response> refusal(const http::Request& request) const;
  http::Response route(Route route, const http::Request& request);
  http::Response read_books(report::Subject subject, const http::Request& request);

  // Null on a hub.
  std::unique_ptr<Site> node_;
  Site& site_;
  Options options_;
  const Clock& clock_;
};

}  // namespace gauger::api
