#pragma once

#include "api/routes.h"

namespace gauger::api {

// HAMi's /metrics and nothing else, for anybody who asks. `backend` outlives it.
class HamiService final : public http::Service {
 public:
  explicit HamiService(Backend& backend) : backend_(backend) {}

  bool is_slow(const http::Request& /*request*/) const override { return false; }
  http::Response answer(const http::Request& request) override;

 private:
  Backend& backend_;
};

struct HamiListener {
  HamiListener(const http::Address& address, Backend& backend) : service(backend), server({address}, {}, service) {}

  HamiService service;
  http::Server server;
};

// In plain HTTP. Null if `address` is empty. Throws an Error that names the setting if it cannot listen there.
std::unique_ptr<HamiListener> serve_hami_metrics(const std::string& address, Backend& backend);

}  // namespace gauger::api
