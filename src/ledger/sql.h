#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/error.h"
#include "base/time.h"
#include "model/share.h"

// One way to SQLite and to PostgreSQL. The SQL that is passed here keeps to what both accept.
namespace gauger::ledger {

class Cursor;
class Store;

// The store is away, full or locked for now. The same Database connects anew at its next transaction.
// If `commit` throws this, the transaction may have been committed all the same.
class TryAgain : public Error {
 public:
  using Error::Error;
};

// The transaction gave way to one beside it, and was undone. It can be run again at once.
class LostRace : public TryAgain {
 public:
  using TryAgain::TryAgain;
};

// For a BLOB column.
struct Blob {
  std::string_view bytes;
};

// Whether `--ledger` names a server and not a file.
bool is_url(const std::filesystem::path& location);

// One run of a prepared statement. Text that is bound must outlive it; text that is read lasts until the next row.
// Other statements may run while its rows are read.
class Statement {
 public:
  explicit Statement(Cursor& cursor) : cursor_(cursor) {}
  Statement(const Statement&) = delete;
  ~Statement();

  // Each value goes to the next `?`, or to `?1`, `?2` and so on.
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
  // As `run`, but within a transaction it does not wait for a server. A later statement, or the commit, throws for it.
  void queue();

  // Each reads the row's next column. NULL is 0 or empty, unless the result is optional.
  std::int64_t integer();
  // For a sum, which on PostgreSQL may pass 64 bits.
  Int128 wide_integer();
  std::optional<std::int64_t> optional_integer();
  std::optional<double> optional_real();
  std::string_view text();
  std::string_view blob();

  // Whether the column that would be read next is NULL.
  bool is_null();

 private:
  friend class Database;

  void bind_one(std::string_view value);
  void bind_one(Blob value);
  void bind_one(Int128 value);
  void bind_one(const std::optional<std::int64_t>& value);
  template <std::integral Integer>
  void bind_one(Integer value) {
    bind_one(std::optional<std::int64_t>(value));
  }

  Cursor& cursor_;
  int bound_ = 0;
  int column_ = 0;
};

// Is held until its last copy goes, which must be before its Database does.
using Role = std::shared_ptr<void>;

// A connection, for one thread at a time. Every failure is an Error that names the ledger, the cause and the cure.
class Database {
 public:
  enum class Access { kRead, kWrite };

  // A file, or a `postgresql://` URL.
  Database(std::filesystem::path location, Access access);
  Database(Database&& other) noexcept;
  Database& operator=(Database&& other) noexcept;
  ~Database();

  bool is_postgres() const { return is_url(location_); }
  // For messages: the file, or the URL without its password and options.
  const std::filesystem::path& file() const;
  // For another connection, and never for a message.
  const std::filesystem::path& location() const { return location_; }

  // Statements are prepared once. The same text cannot be running twice at a time.
  Statement prepare(const std::string& sql);

  using Step = std::function<void(std::size_t, Statement&)>;
  // Runs a query `count` times for one wait on a server. Every `bind` may come before the first `read`.
  void ask_each(const std::string& sql, std::size_t count, const Step& bind, const Step& read);

  // For schemas. `{id}` is a key that numbers itself, and `{clustered}` stores a table in the order of its key.
  // INTEGER has 64 bits, and TEXT is ordered by its bytes.
  void execute(std::string sql);

  // Keeps out any other transaction that asks for this name, until this one ends. It does not wait for the server.
  void lock(std::string_view name);
  // Null if another connection has it.
  Role try_role(std::string_view name);

  bool has_table(std::string_view name);
  bool has_no_tables();
  // After a table has grown manifold, so that a server plans for its new size.
  void note_growth_of(const std::string& table);

  // These five are for a file, and do nothing on a server.
  // Its name no longer leads to the file that is open.
  bool has_moved();
  // Lets readers and one writer work side by side, and makes each commit survive a crash.
  void use_write_ahead_log();
  // Moves what the log holds into the file itself, as closing the last connection does.
  void empty_log();
  void use_cache(int mebibytes);
  // Reads the whole file, and throws if it is damaged.
  void check_integrity();

  // How long to wait for another writer.
  void set_patience(Duration patience);
  // Statements fail once this much more time has passed.
  void set_deadline(Duration from_now);

  [[noreturn]] void fail() const;

 private:
  friend class Transaction;

  std::filesystem::path location_;
  std::unique_ptr<Store> store_;
  bool is_in_transaction_ = false;
};

struct BesideOthers {};
inline constexpr BesideOthers kBesideOthers;

// Rolls back unless committed. After a statement has failed, it can only roll back.
class Transaction {
 public:
  // A reader sees the ledger as it was at its first read, and keeps nobody out; within another transaction it is
  // part of that one. A writer is the only one.
  Transaction(Database& database, Database::Access access);
  // A writer that on PostgreSQL runs beside others of its kind. Each statement sees what they have committed by then,
  // so it has to lock what it reads in order to change, in the order of the keys.
  Transaction(Database& database, BesideOthers);
  Transaction(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database& database_;
  // False for a reader within another transaction, and after the commit.
  bool is_open_ = false;
};

// "?, ?, ?"
std::string placeholders(std::size_t count);

}  // namespace gauger::ledger
