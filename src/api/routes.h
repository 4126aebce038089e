#pragma once

#include "engine/source.h"
#include "http/server.h"
#include "report/request.h"
#include "views/metrics.h"

namespace gauger::api {

// What the routes show. Called from several threads at once.
class Backend : public engine::Source {
 public:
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
};

class Routes final : public http::Service {
 public:
  Routes(Backend& backend, Options options, const Clock& clock)
      : backend_(backend), options_(std::move(options)), clock_(clock) {}

  bool is_slow(const http::Request& request) const override;
  http::Response answer(const http::Request& request) override;

 private:
  http::Response route(const http::Request& request);
  http::Response read_books(report::Subject subject, const http::Request& request);

  Backend& backend_;
  Options options_;
  const Clock& clock_;
};

}  // namespace gauger::api
