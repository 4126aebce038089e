#include "api/routes.h"

#include "api/access.h"
#include "base/error.h"
#include "base/text.h"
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

}  // namespace

bool Routes::is_slow(const http::Request& request) const {
  return (request.path == "/api/v1/report" || request.path == "/api/v1/job") && !refusal_of(request, options_.token);
}

http::Response Routes::answer(const http::Request& request) {
  if (const auto refusal = refusal_of(request, options_.token)) {
    return refuse(401, *refusal, {{"WWW-Authenticate", "Bearer"}});
  }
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
  if (path == "/metrics") return {200, kMetrics, views::metrics_page(*backend_.snapshot(), backend_.totals())};
  if (path == "/healthz") {
    return backend_.is_alive() ? http::Response{200, kText, "ok\n"}
                               : http::Response{503, kText, "sampling has stopped\n"};
  }
  if (path == "/api/v1/ps") {
    for (const auto& [name, value] : request.parameters) {
      if (name != "format" || value != "json") throw UsageError("/api/v1/ps takes no parameter but format=json");
    }
    return {200, kJson, wire::snapshot_json(*backend_.snapshot())};
  }
  if (path == "/api/v1/report") return read_books(report::Subject::kReport, request);
  if (path == "/api/v1/job") return read_books(report::Subject::kJob, request);
  throw NotFound("there is no " + quote(path) +
                 "; there are /metrics, /healthz, /api/v1/ps, /api/v1/report and /api/v1/job");
}

http::Response Routes::read_books(report::Subject subject, const http::Request& request) {
  report::Request question = report::read_request(subject, request.parameters, options_.zone, to_seconds(clock_.now()));
  question.query.prices = options_.prices;
  question.query.most_rows = kMostRows;
  const auto books = backend_.open_books();
  books->database().set_deadline(kLongestQuery);
  const char* type = question.format == report::Format::kJson  ? kJson
                     : question.format == report::Format::kCsv ? kCsv
                                                               : kText;
  return {200, type, report::answer(*books, question)};
}

}  // namespace gauger::api
