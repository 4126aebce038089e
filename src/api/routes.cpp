#include "api/routes.h"

#include "api/access.h"
#include "api/event_stream.h"
#include "api/page.h"
#include "base/error.h"
#include "base/text.h"
#include "compat/rest.h"
#include "report/answer.h"
#include "wire/object_writer.h"
#include "wire/snapshot_json.h"

namespace gauger::api {
namespace {

constexpr const char* kJson = "application/json";
constexpr const char* kText = "text/plain; charset=utf-8";
constexpr const char* kCsv = "text/csv; charset=utf-8";
constexpr const char* kMetrics = "text/plain; version=0.0.4; charset=utf-8";

// An agent stays small and quick; a command that opens the ledger itself has wider limits.
constexpr Duration kLongestQuery = std::chrono::minutes{1};
constexpr std::size_t kMostRows = 50'000;

http::Response refuse(int status, const std::string& message, http::Pairs headers = {}) {
  return {status, kJson, wire::error_json(message), std::move(headers)};
}

void refuse_parameters(const http::Request& request) {
  for (const auto& [name, value] : request.parameters) {
    if (name != "format" || value != "json") throw UsageError(request.path + " takes no parameter but format=json");
  }
}

std::optional<report::Subject> subject_at(std::string_view path) {
  using report::Subject;
  for (const Subject subject : {Subject::kReport, Subject::kJob, Subject::kFindings, Subject::kTimeline}) {
    if (path == report::route_of(subject)) return subject;
  }
  return std::nullopt;
}

int pid_of(const http::Request& request) {
  const auto& given = request.parameters;
  const auto pid = given.size() == 1 && given[0].first == "pid" ? parse_number<int>(given[0].second) : std::nullopt;
  if (!pid || *pid < 1) throw UsageError(request.path + " takes one parameter, as in pid=4242");
  return *pid;
}

}  // namespace

std::optional<std::string> Routes::refusal(const http::Request& request) const {
  if (options_.opens_dcgm_routes && request.path.starts_with(compat::kRestPrefix)) return std::nullopt;
  return refusal_of(request, options_.token);
}

bool Routes::is_slow(const http::Request& request) const {
  const std::string& path = request.path;
  const bool reads_ledger =
      subject_at(path) || path == "/api/v1/process" || path.starts_with(compat::kRestProcessPrefix);
  return reads_ledger && !refusal(request);
}

http::Response Routes::answer(const http::Request& request) {
  if (const auto why = refusal(request)) return refuse(401, *why, {{"WWW-Authenticate", "Bearer"}});
  if (request.method != "GET") {
    return refuse(405, "only GET and HEAD are answered", {{"Allow", "GET, HEAD"}});
  }
  try {
    return route(request);
  } catch (const UsageError& error) {
    return refuse(400, error.what());
  } catch (const NotFound& error) {
    return refuse(404, error.what());
  } catch (const Error& error) {
    return refuse(500, error.what());
  }
}

http::Response Routes::route(const http::Request& request) {
  const std::string& path = request.path;
  if (path == "/metrics") return metrics();
  if (path == "/healthz") {
    return backend_.is_alive() ? http::Response{200, kText, "ok\n"}
                               : http::Response{503, kText, "sampling has stopped\n"};
  }
  if (path == "/api/v1/ps" || path == "/api/v1/snapshot") {
    refuse_parameters(request);
    return {200, kJson, (path == "/api/v1/ps" ? wire::snapshot_json : wire::whole_snapshot_json)(*backend_.snapshot())};
  }
  if (path == "/api/v1/process") return {200, kJson, wire::stays_json(backend_.process(pid_of(request)))};
  if (path == "/api/v1/events") return event_stream(backend_.events(), request);
  if (path.starts_with(compat::kRestPrefix)) return compat::answer_rest(backend_, path, options_.zone);
  if (const auto subject = subject_at(path)) return read_books(*subject, request);
  if (path == "/") return page();
  throw NotFound(
      "there is no " + quote(path) +
      "; there are /metrics, /healthz, /dcgm/..., and under /api/v1: ps, snapshot, process, events, report, job");
}

http::Response Routes::metrics() {
  const auto snapshot = backend_.snapshot();
  std::string page = views::metrics_page(*snapshot, backend_.totals());
  if (options_.more_metrics) page += options_.more_metrics(*snapshot);
  return {200, kMetrics, std::move(page)};
}

http::Response Routes::read_books(report::Subject subject, const http::Request& request) {
  report::Request question = report::read_request(subject, request.parameters, options_.zone, to_seconds(clock_.now()));
  question.query.prices = options_.prices;
  question.rules = options_.finding_rules;
  if (!question.limit) question.query.most_rows = kMostRows;
  const auto books = backend_.open_books();
  books->database().set_deadline(kLongestQuery);
  constexpr std::array kTypes{kText, kJson, kCsv, "text/html; charset=utf-8"};
  return {200, kTypes.at(static_cast<std::size_t>(question.format)), report::answer(*books, question)};
}

}  // namespace gauger::api
