#include "scheduler/service.h"

#include "api/access.h"
#include "api/site.h"
#include "base/text.h"
#include "gang/gang_json.h"
#include "scheduler/metrics.h"
#include "wire/object_writer.h"

namespace gauger::scheduler {
namespace {

constexpr const char* kPlainText = "text/plain; charset=utf-8";
constexpr const char* kExposition = "text/plain; version=0.0.4; charset=utf-8";
// A leader that is stuck would go on renewing its lease.
constexpr Duration kLongestTurn = std::chrono::minutes{5};

http::Response refuse(int status, const std::string& message, http::Pairs headers = {}) {
  return {status, api::kJson, wire::error_json(message), std::move(headers)};
}

bool is_about_gangs(std::string_view path) {
  return path == gang::kGangsRoute || path == gang::kKoordinatorGangsRoute ||
         path.starts_with(gang::kKoordinatorGangRoute);
}

http::Response answer_gangs(const std::string& path, const Scheduler::Standing& standing, Instant now) {
  const http::Pairs later{{"Retry-After", "5"}};
  if (!standing.sight) {
    return refuse(503, "this scheduler does not lead" + (standing.leader.empty() ? "" : "; ask " + standing.leader),
                  later);
  }
  const auto& [picture, obstacle, last_turn] = *standing.sight;
  if (!picture) return refuse(503, obstacle.empty() ? "the first plan has not been made yet" : obstacle, later);
  try {
    return {200, api::kJson, gang::gangs_answer(path, {now, picture->gangs}, {.listed = true, .problem = obstacle})};
  } catch (const NotFound& error) {
    return refuse(404, error.what());
  }
}

}  // namespace

bool Service::is_slow(const http::Request& request) const { return is_about_gangs(request.path) && !refusal(request); }

http::Response Service::answer(const http::Request& request) {
  auto refused = refusal(request);
  http::Response response = refused ? *std::move(refused) : route(request);
  response.headers.insert(response.headers.end(),
                          {{"X-Content-Type-Options", "nosniff"}, {"Cache-Control", "no-store"}});
  return response;
}

std::optional<http::Response> Service::refusal(const http::Request& request) const {
  if (const auto why = api::refusal_of(request, token_)) return refuse(401, *why, {{"WWW-Authenticate", "Bearer"}});
  if (const auto why = api::refusal_of_host(request, token_)) return refuse(403, *why);
  if (request.path != "/metrics" && request.path != "/healthz" && !is_about_gangs(request.path)) {
    return refuse(404, "there is no " + quote(request.path) + "; there are /metrics, /healthz, " +
                           std::string(gang::kGangsRoute) + " and " + std::string(gang::kKoordinatorGangsRoute));
  }
  if (request.method != "GET") return refuse(405, "only GET and HEAD are answered", {{"Allow", "GET, HEAD"}});
  return std::nullopt;
}

http::Response Service::route(const http::Request& request) const {
  const Scheduler::Standing standing = scheduler_.standing();
  if (request.path == "/metrics") return {200, kExposition, metrics_page(standing, scheduler_.counts())};
  if (request.path != "/healthz") return answer_gangs(request.path, standing, clock_.now());
  if (standing.sight && clock_.uptime() - standing.sight->last_turn > kLongestTurn) {
    return {503, kPlainText, "the planner has been stuck for over " + format_duration(kLongestTurn) + "\n"};
  }
  return {200, kPlainText, "ok\n"};
}

}  // namespace gauger::scheduler
