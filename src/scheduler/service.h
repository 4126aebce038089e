#pragma once

#include "http/server.h"
#include "scheduler/scheduler.h"

namespace gauger::scheduler {

// A scheduler's routes.
class Service final : public http::Service {
 public:
  // `token` is empty if none is set. It must not outlive the references.
  Service(const Scheduler& scheduler, std::string token, const Clock& clock)
      : scheduler_(scheduler), token_(std::move(token)), clock_(clock) {}

  bool is_slow(const http::Request& request) const override;
  http::Response answer(const http::Request& request) override;

 private:
  std::optional<http::Response> refusal(const http::Request& request) const;
  http::Response route(const http::Request& request) const;

  const Scheduler& scheduler_;
  const std::string token_;
  const Clock& clock_;
};

}  // namespace gauger::scheduler
