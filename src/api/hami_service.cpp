#include "api/hami_service.h"

#include "compat/hami_metrics.h"
#include "http/exchange.h"

namespace gauger::api {

http::Response HamiService::answer(const http::Request& request) {
  if (request.path != "/metrics") return http::text_response(404, "there is only /metrics");
  if (request.method != "GET") {
    http::Response refusal = http::text_response(405, "only GET and HEAD are answered");
    refusal.headers.emplace_back("Allow", "GET, HEAD");
    return refusal;
  }
  // These series have no age beside them, so old readings would pass for new.
  if (!backend_.is_alive()) return http::text_response(503, "sampling has stopped");
  return {200, "text/plain; version=0.0.4; charset=utf-8", compat::hami_metrics_page(*backend_.snapshot())};
}

std::unique_ptr<HamiListener> serve_hami_metrics(const std::string& address, Backend& backend) {
  if (address.empty()) return nullptr;
  const std::string source = "--hami-metrics: ";
  try {
    return std::make_unique<HamiListener>(http::parse_address(address), backend);
  } catch (const UsageError& error) {
    throw UsageError(source + error.what());
  } catch (const Error& error) {
    throw Error(source + error.what());
  }
}

}  // namespace gauger::api
