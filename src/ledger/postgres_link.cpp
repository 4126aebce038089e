#include "ledger/postgres_link.h"

#include <poll.h>

#include <array>
#include <utility>

#include "base/text.h"
#include "ledger/store.h"

namespace gauger::ledger::postgres {
namespace {

constexpr int kBinary = 1;
// Bounds the memory of statements that nobody has waited for.
constexpr std::size_t kMostUnanswered = 4096;

// libpq adds hints on further lines, and a line for each address that it tried.
std::string first_line(std::string_view message) { return std::string(trim(message.substr(0, message.find('\n')))); }

Refusal refusal_in(const PGresult* result) {
  const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char* reason = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  return {state != nullptr ? state : "", first_line(reason != nullptr ? reason : PQresultErrorMessage(result))};
}

PGconn* connect_to(const std::string& url) {
  // The URL may overrule those before it. By these, a server that has vanished is noticed within a minute.
  const std::array keywords{"connect_timeout",  "keepalives_idle",  "keepalives_interval",
                            "keepalives_count", "tcp_user_timeout", "fallback_application_name",
                            "dbname",           "client_encoding",  static_cast<const char*>(nullptr)};
  const std::array values{"10", "30", "10", "3", "60000", "gauger", url.c_str(), "UTF8"};
  return PQconnectdbParams(keywords.data(), values.data(), 1);
}

}  // namespace

Link::Link(const std::string& url, const std::filesystem::path& name, const std::optional<Deadline>& deadline)
    : name_(name), deadline_(deadline), connection_(connect_to(url)) {
  PGconn* connection = connection_.get();
  if (PQstatus(connection) != CONNECTION_OK) {
    throw TryAgain("cannot reach the ledger " + name.string() + " (" + first_line(PQerrorMessage(connection)) +
                   "); check the server, the URL and the password");
  }
  PQsetNoticeProcessor(connection, [](void* /*unused*/, const char* /*notice*/) {}, nullptr);
  check(static_cast<int>(PQsetnonblocking(connection, 1) == 0));
  check(PQenterPipelineMode(connection));
}

bool Link::is_alive() {
  if (connection_ && awaited_.empty()) {
    pollfd socket{PQsocket(connection_.get()), POLLRDHUP, 0};
    if (::poll(&socket, 1, 0) > 0) close();
  }
  return connection_ != nullptr;
}

std::string_view Link::setting(const char* name) const {
  const char* value = PQparameterStatus(connection_.get(), name);
  return value != nullptr ? value : "";
}

void Link::close() noexcept {
  for (const Awaited& awaited : awaited_) {
    if (const auto rows = awaited.rows.lock()) rows->is_lost = true;
  }
  awaited_.clear();
  connection_.reset();
}

const std::string& Link::prepared(const std::string& sql, const Values& values) {
  std::string key = sql;
  key.append(reinterpret_cast<const char*>(values.types.data()), values.types.size() * sizeof(Oid));
  const auto [statement, is_new] = statements_.try_emplace(std::move(key));
  if (is_new) {
    statement->second = std::to_string(++statements_named_);
    check(PQsendPrepare(connection_.get(), statement->second.c_str(), with_numbered_values(sql).c_str(),
                        static_cast<int>(values.types.size()), values.types.data()));
    awaited_.push_back({.prepares = statement->first});
  }
  return statement->second;
}

std::shared_ptr<Rows> Link::send(const std::string& sql, const Values& values) {
  if (awaited_.size() >= kMostUnanswered) finish();
  std::vector<const char*> starts;
  starts.reserve(values.sizes.size());
  const char* start = values.bytes.data();
  for (const int size : values.sizes) {
    starts.push_back(size < 0 ? nullptr : start);
    start += std::max(size, 0);
  }
  const std::vector<int> formats(starts.size(), kBinary);
  const std::string& name = prepared(sql, values);
  check(PQsendQueryPrepared(connection_.get(), name.c_str(), static_cast<int>(starts.size()), starts.data(),
                            values.sizes.data(), formats.data(), kBinary));
  auto rows = std::make_shared<Rows>();
  awaited_.push_back({.rows = rows});
  return rows;
}

void Link::end_batch() {
  if (awaited_.empty() || awaited_.back().is_sync) return;
  check(PQpipelineSync(connection_.get()));
  awaited_.push_back({.is_sync = true});
}

void Link::receive() {
  end_batch();
  std::optional<Refusal> refusal;
  // Outside a transaction, a statement is committed only with the sync that follows it.
  do {
    take_next(refusal);
  } while (!awaited_.empty() && (refusal || awaited_.front().is_sync));
  if (refusal) throw *std::move(refusal);
}

void Link::finish() {
  while (!awaited_.empty()) receive();
}

void Link::take_next(std::optional<Refusal>& refusal) {
  Awaited& awaited = awaited_.front();
  const auto rows = awaited.rows.lock();
  if (!std::exchange(awaited.has_begun, true) && rows) PQsetSingleRowMode(connection_.get());
  const Result result = next_result();
  check(static_cast<int>(result != nullptr));
  const ExecStatusType status = PQresultStatus(result.get());
  if (status == PGRES_FATAL_ERROR && !refusal) refusal = refusal_in(result.get());
  if (awaited.is_sync) {
    if (status == PGRES_PIPELINE_SYNC) return awaited_.pop_front();
  } else if (status == PGRES_FATAL_ERROR || status == PGRES_PIPELINE_ABORTED) {
    statements_.erase(awaited.prepares);
    if (rows) rows->is_lost = true;
  } else if (rows) {
    try {
      rows->add(result.get());
    } catch (const Error&) {
      close();
      throw;
    }
  }
  if (status == PGRES_SINGLE_TUPLE) return;
  // A null result ends each statement's.
  next_result();
  if (awaited.is_sync) return;
  if (rows) {
    rows->changes = parse_number<std::int64_t>(PQcmdTuples(result.get())).value_or(0);
    rows->is_complete = true;
  }
  awaited_.pop_front();
}

void Link::execute(const std::string& sql) {
  finish();
  check(PQexitPipelineMode(connection_.get()));
  check(PQsendQuery(connection_.get(), sql.c_str()));
  std::optional<Refusal> refusal;
  while (const Result result = next_result()) {
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) refusal = refusal_in(result.get());
  }
  check(PQenterPipelineMode(connection_.get()));
  if (refusal) throw *std::move(refusal);
}

Link::Result Link::next_result() {
  check_deadline();
  while (PQisBusy(connection_.get()) != 0) await_server();
  Result result(PQgetResult(connection_.get()));
  check(static_cast<int>(PQstatus(connection_.get()) == CONNECTION_OK));
  return result;
}

void Link::await_server() {
  const int unsent = PQflush(connection_.get());
  check(static_cast<int>(unsent >= 0));
  // Sending may have taken in the answer.
  if (PQisBusy(connection_.get()) == 0) return;
  pollfd socket{PQsocket(connection_.get()), static_cast<short>(unsent > 0 ? POLLIN | POLLOUT : POLLIN), 0};
  const Duration left = deadline_ ? deadline_->uptime - system_clock().uptime() : Duration::max();
  ::poll(&socket, 1, static_cast<int>(std::clamp<Duration>(left, {}, std::chrono::minutes{1}).count()));
  check_deadline();
  check(PQconsumeInput(connection_.get()));
}

// Hanging up works on a server that does not answer, which a request to cancel does not.
void Link::check_deadline() {
  if (!deadline_ || system_clock().uptime() < deadline_->uptime) return;
  close();
  throw took_too_long(name_, deadline_->allowed);
}

void Link::check(int succeeded) {
  if (succeeded != 0) return;
  const std::string reason = first_line(PQerrorMessage(connection_.get()));
  close();
  throw TryAgain("the server of the ledger " + name_.string() + " went away (" + reason +
                 "); what it holds is safe: try again when it is back");
}

}  // namespace gauger::ledger::postgres
