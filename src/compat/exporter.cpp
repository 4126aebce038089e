#include "compat/exporter.h"

#include <fmt/core.h>

#include "base/log.h"
#include "base/text.h"
#include "http/exchange.h"

namespace gauger::compat {
namespace {

constexpr const char* kPlainText = "text/plain; charset=utf-8";
constexpr const char* kMetrics = "text/plain; version=0.0.4; charset=utf-8";
constexpr const char* kIndex = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>gauger dcgm-exporter</title>
<h1>gauger dcgm-exporter</h1>
<p><a href="./metrics">Metrics</a> and <a href="./health">health</a></p>
</html>
)";

// A busy machine may hold up a short tick for this long.
constexpr Duration kGrace = std::chrono::seconds{2};
// After this, our own engine is stuck and worth a restart.
constexpr Duration kLongestStall = std::chrono::seconds{60};

std::vector<std::string> troubles_of(const Snapshot& snapshot, const DeviceChoice& choice) {
  std::vector<std::string> troubles;
  for (const CollectorStatus& collector : snapshot.collectors) {
    if (collector.state == CollectorStatus::State::kFailing)
      troubles.push_back(collector.name + ": " + collector.detail);
  }
  const auto boards = boards_of(choice.choose(snapshot));
  if (boards.empty()) troubles.emplace_back("there is no device to report on");
  for (const Entity& entity : boards) {
    const Device& board = *entity.board;
    if (verdict_of(board) != Health::kFailure && !board.silent) continue;
    const std::string cause = board.incidents.empty() ? "it gives no readings" : board.incidents[0].evidence;
    troubles.push_back(fmt::format("gpu {}: {}", entity.id, cause));
  }
  return troubles;
}

}  // namespace

Exporter::Exporter(SeriesOptions options, const WebConfig& web, Pace pace, const Clock& clock, Troubles more)
    : pace_(pace),
      clock_(clock),
      more_troubles_(std::move(more)),
      reads_job_files_(!options.job_folder.empty()),
      refuses_all_(web.wants_client_certificates),
      passwords_(web.users),
      series_(std::move(options)),
      latest_{.taken = clock.uptime()} {}

void Exporter::refresh(engine::Source& source) {
  series_.reload();
  const Latest before = latest();
  Latest next{before.snapshot, before.taken};
  try {
    auto snapshot = source.snapshot();
    if (!before.snapshot || snapshot->time != before.snapshot->time) {
      series_.observe(*snapshot);
      next = {std::move(snapshot), clock_.uptime()};
    }
    if (!before.failure.empty()) log_line("the agent answers again");
    if (!before.snapshot && next.snapshot->simulated) log_line("SIMULATED: the devices are made up");
    if (!before.snapshot && next.snapshot->devices.empty())
      log_line("no GPU or NPU was found; `gauger doctor` says why");
  } catch (const std::exception& error) {
    next.failure = error.what();
    if (before.failure.empty())
      log_line("warning: there are no readings until a gauger agent answers: " + next.failure);
  }
  const std::scoped_lock lock(mutex_);
  latest_ = std::move(next);
}

bool Exporter::is_slow(const http::Request& request) const {
  return passwords_.is_slow(request.authorization) || (reads_job_files_ && request.path == "/metrics");
}

http::Response Exporter::answer(const http::Request& request) {
  if (!passwords_.admits(request.authorization)) {
    return {401, kPlainText, "a user and a password are needed\n", {{"WWW-Authenticate", "Basic realm=\"gauger\""}}};
  }
  if (request.method != "GET") return {405, kPlainText, "only GET and HEAD are answered\n", {{"Allow", "GET, HEAD"}}};
  if (request.path == "/metrics") return metrics();
  if (request.path == "/health") return health();
  if (request.path == "/") return {200, "text/html; charset=utf-8", kIndex};
  return http::text_response(404, "there are /, /metrics and /health");
}

Exporter::Latest Exporter::latest() const {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

std::string Exporter::why_stale(const Latest& latest) const {
  const Duration age = clock_.uptime() - latest.taken;
  if (latest.snapshot &&
      age <= engine::tolerance_for(std::max(pace_.period, latest.snapshot->engine.interval)) + kGrace) {
    return "";
  }
  return "there has been no reading for " + format_duration(age) +
         (latest.failure.empty() ? "" : ": " + latest.failure);
}

http::Response Exporter::metrics() {
  if (refuses_all_) return http::text_response(403, "the web configuration asks for client certificates; see the log");
  const Latest now = latest();
  if (const std::string cause = why_stale(now); !cause.empty()) return http::text_response(503, cause);
  std::string page = series_.page(*now.snapshot, clock_.uptime() - now.taken);
  if (now.snapshot->simulated) page += "# SIMULATED: the devices are made up\n";
  return {200, kMetrics, std::move(page)};
}

// Only what a restart can mend gets a status other than 200.
http::Response Exporter::health() const {
  const Latest now = latest();
  const std::string stale = why_stale(now);
  if (!pace_.is_remote && clock_.uptime() - now.taken > kLongestStall) return http::text_response(503, stale);
  auto troubles = stale.empty() ? troubles_of(*now.snapshot, series_.page_options().devices) : std::vector{stale};
  if (more_troubles_) std::ranges::move(more_troubles_(), std::back_inserter(troubles));
  if (troubles.empty()) return {200, kPlainText, "OK"};
  std::string body = "DEGRADED\n";
  if (refuses_all_) return {200, kPlainText, body};
  for (const std::string& trouble : troubles) body.append(printable(trouble)).append("\n");
  return {200, kPlainText, body};
}

}  // namespace gauger::compat
