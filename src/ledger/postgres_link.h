#pragma once

#include <deque>
#include <filesystem>
#include <unordered_map>

#include "base/time.h"
#include "ledger/postgres_rows.h"

namespace gauger::ledger::postgres {

// A statement's values, in binary, end to end.
struct Values {
  std::vector<Oid> types;
  // -1 for NULL.
  std::vector<int> sizes;
  std::string bytes;
};

struct Deadline {
  Duration allowed;
  Duration uptime;
};

// The server refused a statement. The link can still be used.
struct Refusal : std::exception {
  Refusal(std::string code, std::string text) : state(std::move(code)), reason(std::move(text)) {}

  // SQLSTATE.
  std::string state;
  std::string reason;
};

// One connection in libpq's pipeline mode: statements are sent without a wait, and answered in their order.
// After any exception but a Refusal it is closed for good.
class Link {
 public:
  // The last two must outlive it.
  Link(const std::string& url, const std::filesystem::path& name, const std::optional<Deadline>& deadline);
  Link(const Link&) = delete;
  ~Link() { close(); }

  bool is_closed() const { return !connection_; }
  // Also false if the server has hung up while nothing was asked of it.
  bool is_alive();
  std::string_view setting(const char* name) const;

  // Rows that nobody keeps are dropped as they come.
  std::shared_ptr<Rows> send(const std::string& sql, const Values& values);
  // Takes in the next row, or the end, of the oldest statement that is unanswered.
  void receive();
  // Waits for every answer.
  void finish();
  // Any number of statements, without values.
  void execute(const std::string& sql);

  void close() noexcept;

 private:
  struct Clearer {
    void operator()(PGresult* result) const { PQclear(result); }
    void operator()(PGconn* connection) const { PQfinish(connection); }
  };
  using Result = std::unique_ptr<PGresult, Clearer>;

  struct Awaited {
    // A sync ends a batch. The server skips what lies between a refusal and the next.
    bool is_sync = false;
    // The key of the statement that this prepares, if it does.
    std::string prepares;
    std::weak_ptr<Rows> rows;
    bool has_begun = false;
  };

  const std::string& prepared(const std::string& sql, const Values& values);
  void end_batch();
  void take_next(std::optional<Refusal>& refusal);
  Result next_result();
  void await_server();
  void check_deadline();
  void check(int succeeded);

  const std::filesystem::path& name_;
  const std::optional<Deadline>& deadline_;
  std::unique_ptr<PGconn, Clearer> connection_;
  // The server's names for statements, by their text and the types of their values.
  std::unordered_map<std::string, std::string> statements_;
  std::size_t statements_named_ = 0;
  std::deque<Awaited> awaited_;
};

}  // namespace gauger::ledger::postgres
