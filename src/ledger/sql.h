#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/time.h"
#include "model/share.h"

struct sqlite3;
struct sqlite3_stmt;

// The only code that knows SQLite. The SQL that is passed to it keeps to what PostgreSQL also accepts.
namespace gauger::ledger {

class Database;

// One run of a prepared statement. Text that is bound must outlive it; text that is read lasts until the next row.
class Statement {
 public:
  Statement(Database& database, sqlite3_stmt* handle) : database_(database), handle_(handle) {}
  Statement(const Statement&) = delete;
  ~Statement();

  // Each value goes to the next `?`.
  template <class... Values>
  Statement& bind(const Values&... values) {
    (bind_one(values), ...);
    return *this;
  }

  Statement& bind_real(std::optional<double> value);

  // Moves to the next row, if there is one.
  bool next();
  // For a statement that gives no rows. Returns how many it changed.
  std::int64_t run();

  // Each reads the row's next column.
  std::int64_t integer();
  std::optional<std::int64_t> optional_integer();
  std::optional<double> optional_real();
  std::string_view text();

 private:
  void bind_one(std::string_view value);
  void bind_one(Int128 value);
  void bind_one(const std::optional<std::int64_t>& value);
  template <std::integral Integer>
  void bind_one(Integer value) {
    bind_one(std::optional<std::int64_t>(value));
  }

  Database& database_;
  sqlite3_stmt* handle_;
  int bound_ = 0;
  int column_ = 0;
};

// A connection, for one thread at a time. Every failure is an Error that names the file, the cause and the cure.
class Database {
 public:
  enum class Access { kRead, kWrite };

  Database(std::filesystem::path file, Access access);

  const std::filesystem::path& file() const { return file_; }

  // Statements are prepared once. The same text cannot be running twice at a time.
  Statement prepare(const std::string& sql);
  // For schemas. `{id}` is a key that numbers itself, and `{clustered}` stores a table in the order of its key.
  void execute(std::string sql);

  // Its name no longer leads to the file that is open.
  bool has_moved();
  bool has_table(std::string_view name);
  bool has_no_tables();
  // Lets readers and one writer work side by side, and makes each commit survive a crash.
  void use_write_ahead_log();
  // Moves what the log holds into the file itself, as closing the last connection does.
  void empty_log();
  void use_cache(int mebibytes);
  // Reads the whole file, and throws if it is damaged.
  void check_integrity();

  // How long to wait for another writer.
  void set_patience(Duration patience) { patience_ = patience; }
  // Statements fail once this much more time has passed.
  void set_deadline(Duration from_now);

  [[noreturn]] void fail() const;

 private:
  friend class Transaction;
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  std::filesystem::path file_;
  Duration patience_ = std::chrono::seconds{10};
  Duration waiting_since_{};
  Duration time_allowed_{};
  Duration deadline_{};
  std::unique_ptr<sqlite3, Closer> connection_;
  std::unordered_map<std::string, std::unique_ptr<sqlite3_stmt, Closer>> statements_;
};

// Rolls back unless committed. A reader sees the ledger as it was at its first read.
class Transaction {
 public:
  Transaction(Database& database, Database::Access access);
  Transaction(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database& database_;
};

// "?, ?, ?"
std::string placeholders(std::size_t count);

}  // namespace gauger::ledger
