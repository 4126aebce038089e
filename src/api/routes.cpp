#include "api/routes.h"

#include "api/access.h"
#include "api/event_stream.h"
#include "api/node_site.h"
#include "api/page.h"
#include "base/text.h"
#include "ledger/shipping.h"
#include "report/answer.h"
#include "wire/cluster_json.h"
#include "wire/digest_json.h"
#include "wire/object_writer.h"
#include "wire/snapshot_json.h"

namespace gauger::api {
namespace {

constexpr const char* kText = "text/plain; charset=utf-8";
constexpr const char* kCsv = "text/csv; charset=utf-8";
constexpr const char* kMetrics = "text/plain; version=0.0.4; charset=utf-8";

// A server stays small and quick; a command that opens the ledger itself has wider limits.
constexpr Duration kLongestQuery = std::chrono::minutes{1};
constexpr std::size_t kMostRows = 50'000;
constexpr std::size_t kEventsInHealth = 100;

http::Response refuse(int status, const std::string& message, http::Pairs headers = {}) {
  return {status, kJson, wire::error_json(message), std::move(headers)};
}

// Answers hold names that anybody may choose, and what only a token may read.
http::Response guarded(http::Response response) {
  for (const auto& header : http::Pairs{{"X-Content-Type-Options", "nosniff"}, {"Cache-Control", "no-store"}}) {
    const auto is_same = [&](const auto& given) { return given.first == header.first; };
    if (std::ranges::none_of(response.headers, is_same)) response.headers.push_back(header);
  }
  return response;
}

void refuse_parameters(const http::Request& request, bool takes_node = false) {
  for (const auto& [name, value] : request.parameters) {
    if ((name == "format" && value == "json") || (name == "node" && takes_node)) continue;
    throw UsageError(request.path + " takes no parameter but format=json" + (takes_node ? " and node=NAME" : ""));
  }
}

std::string node_of(const http::Request& request) {
  return report::only_value(request.parameters, "node").value_or("");
}

report::Subject subject_at(std::string_view path) {
  using report::Subject;
  for (const Subject subject : {Subject::kJob, Subject::kFindings, Subject::kTimeline}) {
    if (path == report::route_of(subject)) return subject;
  }
  return Subject::kReport;
}

int pid_of(const http::Request& request) {
  http::Pairs given = request.parameters;
  std::erase_if(given, [](const auto& parameter) { return parameter.first == "node"; });
  const auto pid = given.size() == 1 && given[0].first == "pid" ? parse_number<int>(given[0].second) : std::nullopt;
  if (!pid || *pid < 1) throw UsageError(request.path + " takes one parameter beside node=NAME, as in pid=4242");
  return *pid;
}

bool serves(Role role, const RouteEntry& entry) { return entry.served_by == Role::kEither || entry.served_by == role; }

std::string why_absent(const std::string& path, Role role) {
  if (const RouteEntry* known = route_at(path)) {
    if (known->route == Route::kGangs)
      return "this is an agent, which watches no gangs; ask a `gauger hub --kubernetes`";
    return role == Role::kHub ? "a hub has no devices of its own; ask a node's agent for " + quote(path)
                              : "this is an agent, which takes no shipments; ship to a `gauger hub`";
  }
  std::vector<std::string_view> paths;
  for (const RouteEntry& entry : kRoutes) {
    if (serves(role, entry)) paths.push_back(entry.path);
  }
  return "there is no " + quote(path) + "; there are " + join(paths, ", ");
}

}  // namespace

Routes::Routes(Backend& backend, Options options, const Clock& clock)
    : node_(node_site(backend, options)), site_(*node_), options_(std::move(options)), clock_(clock) {}

Routes::Routes(Site& site, Options options, const Clock& clock)
    : site_(site), options_(std::move(options)), clock_(clock) {}

const RouteEntry* Routes::entry_of(const http::Request& request) const {
  const RouteEntry* entry = route_at(request.path);
  return entry != nullptr && serves(site_.role(), *entry) ? entry : nullptr;
}

std::optional<http::Response> Routes::refusal(const http::Request& request) const {
  const RouteEntry* entry = entry_of(request);
  const bool ships = entry != nullptr && entry->is_shipping();
  const bool is_opened = entry != nullptr && entry->route == Route::kDcgm && options_.opens_dcgm_routes;
  if (!is_opened) {
    const auto why = ships ? refusal_to_take(request, options_.ship_token)
                           : refusal_of(request, options_.token, options_.ship_token);
    if (why) {
      // The page holds no data, and asks for the token.
      http::Response response = request.path == "/" ? page() : refuse(401, *why);
      response.status = 401;
      response.headers.emplace_back("WWW-Authenticate", "Bearer");
      return response;
    }
    if (const auto foreign = ships ? std::nullopt : refusal_of_host(request, options_.token))
      return refuse(403, *foreign);
  }
  if (entry == nullptr) return refuse(404, why_absent(request.path, site_.role()));
  if (request.method == (ships ? "POST" : "GET")) return std::nullopt;
  return ships ? refuse(405, "only POST is answered", {{"Allow", "POST"}})
               : refuse(405, "only GET and HEAD are answered", {{"Allow", "GET, HEAD"}});
}

bool Routes::is_slow(const http::Request& request) const {
  const RouteEntry* entry = entry_of(request);
  return entry != nullptr && site_.lane_of(entry->route, request) && !refusal(request);
}

std::size_t Routes::lane_of(const http::Request& request) const {
  return site_.lane_of(entry_of(request)->route, request).value_or(0);
}

http::Admission Routes::admit(const http::Request& head, std::optional<std::size_t> length) {
  const RouteEntry* entry = route_at(head.path);
  if (entry == nullptr || !entry->is_shipping()) return http::kMaxBodyBytes;
  if (auto response = refusal(head)) return guarded(*std::move(response));
  const std::size_t most = entry->route == Route::kShipLedger ? ledger::kMostShipmentBytes : wire::kMostSnapshotBytes;
  if (length <= most) return most;
  return guarded(refuse(413, "the shipment is longer than the limit of " + std::to_string(most) + " bytes"));
}

http::Response Routes::answer(const http::Request& request) {
  if (auto response = refusal(request)) return guarded(*std::move(response));
  try {
    return guarded(route(entry_of(request)->route, request));
  } catch (const UsageError& error) {
    return guarded(refuse(400, error.what()));
  } catch (const NotFound& error) {
    return guarded(refuse(404, error.what()));
  } catch (const ledger::TryAgain& error) {
    return guarded(refuse(503, error.what(), {{"Retry-After", "5"}}));
  } catch (const Error& error) {
    return guarded(refuse(500, error.what()));
  }
}

http::Response Routes::route(Route route, const http::Request& request) {
  switch (route) {
    case Route::kPage:
      return page();
    case Route::kOpenApi:
      return openapi();
    case Route::kMetrics:
      return {200, kMetrics, site_.metrics()};
    case Route::kHealthz: {
      const auto ailment = site_.ailment();
      return {ailment ? 503 : 200, kText, ailment.value_or("ok") + "\n"};
    }
    case Route::kPs:
      refuse_parameters(request, true);
      return {200, kJson, site_.ps_json(node_of(request))};
    case Route::kSnapshot:
      refuse_parameters(request, true);
      return {200, kJson, site_.snapshot_json(node_of(request))};
    case Route::kProcess:
      return {200, kJson, wire::stays_json(site_.process(node_of(request), pid_of(request)))};
    case Route::kEvents:
      return event_stream(site_, request);
    case Route::kFleet: {
      refuse_parameters(request);
      const wire::Speaker speaker{site_.role() == Role::kHub, options_.zone.name(), options_.prices.currency};
      return {200, kJson, wire::fleet_json(site_.digest(false), speaker)};
    }
    case Route::kHealth:
      refuse_parameters(request);
      return {200, kJson, wire::troubles_json(site_.digest(true), site_.latest_events(kEventsInHealth))};
    case Route::kBooks:
      return read_books(subject_at(request.path), request);
    case Route::kGangs:
      refuse_parameters(request);
      return site_.answer_own(route, request);
    default:
      return site_.answer_own(route, request);
  }
}

http::Response Routes::read_books(report::Subject subject, const http::Request& request) {
  report::Request question = report::read_request(subject, request.parameters, options_.zone, to_seconds(clock_.now()));
  question.query.prices = options_.prices;
  question.rules = options_.finding_rules;
  // The first few rows may be chosen from many more, but no answer is longer.
  if (!question.limit || *question.limit > kMostRows) question.query.most_rows = kMostRows;
  const auto read = [&](ledger::Ledger& books) {
    books.database().set_deadline(kLongestQuery);
    return report::answer(books, question);
  };
  constexpr std::array kTypes{kText, kJson, kCsv, "text/html; charset=utf-8"};
  return {200, kTypes.at(static_cast<std::size_t>(question.format)), site_.read_books(read)};
}

}  // namespace gauger::api
