#include "ledger/sql.h"

#include <sqlite3.h>

#include <limits>
#include <thread>

#include "base/error.h"

namespace gauger::ledger {
namespace {

// Short, so that a waiting agent gets in between two transactions of an import.
constexpr Duration kRetryPause{2};

// The connection forgets the system's reason when it rolls a commit back; the log file that failed does not.
int system_code_of(sqlite3* connection) {
  int code = sqlite3_system_errno(connection);
  sqlite3_file* log = nullptr;
  if (code == 0 && connection != nullptr) sqlite3_file_control(connection, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
  if (log != nullptr && log->pMethods != nullptr) log->pMethods->xFileControl(log, SQLITE_FCNTL_LAST_ERRNO, &code);
  return code;
}

void replace_all(std::string& text, std::string_view token, std::string_view replacement) {
  for (auto at = text.find(token); at != std::string::npos; at = text.find(token, at + replacement.size())) {
    text.replace(at, token.size(), replacement);
  }
}

Error damaged(const std::filesystem::path& file, std::string_view detail) {
  return Error{"the ledger " + file.string() + " is damaged or is no ledger (" + std::string(detail) +
               "); it was left as it is: restore a copy, or name another with --ledger"};
}

}  // namespace

Statement::~Statement() { sqlite3_reset(handle_); }

bool Statement::next() {
  column_ = 0;
  const int result = sqlite3_step(handle_);
  if (result != SQLITE_ROW && result != SQLITE_DONE) database_.fail();
  return result == SQLITE_ROW;
}

std::int64_t Statement::run() {
  while (next()) {
  }
  return sqlite3_changes64(sqlite3_db_handle(handle_));
}

std::int64_t Statement::integer() { return sqlite3_column_int64(handle_, column_++); }

std::optional<std::int64_t> Statement::optional_integer() {
  if (sqlite3_column_type(handle_, column_) != SQLITE_NULL) return integer();
  ++column_;
  return std::nullopt;
}

std::optional<double> Statement::optional_real() {
  const int column = column_++;
  if (sqlite3_column_type(handle_, column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_double(handle_, column);
}

std::string_view Statement::text() {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(handle_, column_));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(handle_, column_++))};
}

Statement& Statement::bind_real(std::optional<double> value) {
  ++bound_;
  if ((value ? sqlite3_bind_double(handle_, bound_, *value) : sqlite3_bind_null(handle_, bound_)) != SQLITE_OK) {
    database_.fail();
  }
  return *this;
}

void Statement::bind_one(std::string_view value) {
  const char* bytes = value.empty() ? "" : value.data();
  if (sqlite3_bind_text64(handle_, ++bound_, bytes, value.size(), SQLITE_STATIC, SQLITE_UTF8) != SQLITE_OK) {
    database_.fail();
  }
}

void Statement::bind_one(Int128 value) {
  using Limits = std::numeric_limits<std::int64_t>;
  if (value > Limits::max() || value < Limits::min()) throw Error("an amount is too large for the ledger");
  bind_one(static_cast<std::int64_t>(value));
}

void Statement::bind_one(const std::optional<std::int64_t>& value) {
  ++bound_;
  if ((value ? sqlite3_bind_int64(handle_, bound_, *value) : sqlite3_bind_null(handle_, bound_)) != SQLITE_OK) {
    database_.fail();
  }
}

void Database::Closer::operator()(sqlite3* connection) const { sqlite3_close(connection); }
void Database::Closer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database(std::filesystem::path file, Access access) : file_(std::move(file)) {
  const int mode = access == Access::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* connection = nullptr;
  // In full, so that no name is taken for one of SQLite's special ones.
  const int result =
      sqlite3_open_v2(std::filesystem::absolute(file_).c_str(), &connection, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  if (result != SQLITE_OK) fail();

  const auto keep_waiting = [](void* self, int attempt) {
    auto& database = *static_cast<Database*>(self);
    if (attempt == 0) database.waiting_since_ = system_clock().uptime();
    std::this_thread::sleep_for(kRetryPause);
    return static_cast<int>(system_clock().uptime() - database.waiting_since_ < database.patience_);
  };
  sqlite3_busy_handler(connection, keep_waiting, this);
}

Statement Database::prepare(const std::string& sql) {
  auto& statement = statements_[sql];
  if (!statement) {
    sqlite3_stmt* handle = nullptr;
    if (sqlite3_prepare_v3(connection_.get(), sql.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &handle, nullptr) !=
        SQLITE_OK) {
      fail();
    }
    statement.reset(handle);
  }
  return {*this, statement.get()};
}

void Database::execute(std::string sql) {
  replace_all(sql, "{id}", "INTEGER PRIMARY KEY");
  replace_all(sql, "{clustered}", "WITHOUT ROWID");
  if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

bool Database::has_moved() {
  int moved = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

bool Database::has_table(std::string_view name) {
  return prepare("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?").bind(name).next();
}

bool Database::has_no_tables() { return !prepare("SELECT 1 FROM sqlite_master").next(); }

void Database::use_write_ahead_log() {
  // The log's files stay, emptied, as a user who may only read cannot open the ledger without them.
  int persist = 1;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_PERSIST_WAL, &persist);
  // Two programs that both find a new file may each hold a lock that the other needs; SQLite then does not wait.
  const Duration give_up = system_clock().uptime() + patience_;
  while (sqlite3_exec(connection_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr) != SQLITE_OK) {
    if (sqlite3_errcode(connection_.get()) != SQLITE_BUSY || system_clock().uptime() >= give_up) fail();
    std::this_thread::sleep_for(kRetryPause);
  }
  execute("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8388608");
}

void Database::empty_log() { execute("PRAGMA wal_checkpoint(TRUNCATE)"); }

void Database::use_cache(int mebibytes) { execute("PRAGMA cache_size = -" + std::to_string(mebibytes * 1024)); }

void Database::check_integrity() {
  auto check = prepare("PRAGMA quick_check(1)");
  if (check.next() && check.text() != "ok") throw damaged(file_, "its pages do not agree");
}

void Database::set_deadline(Duration from_now) {
  time_allowed_ = from_now;
  deadline_ = system_clock().uptime() + from_now;
  const auto is_late = [](void* self) {
    return static_cast<int>(system_clock().uptime() >= static_cast<Database*>(self)->deadline_);
  };
  sqlite3_progress_handler(connection_.get(), 10'000, is_late, this);
}

void Database::fail() const {
  const std::string ledger = "the ledger " + file_.string();
  const std::string detail = sqlite3_errmsg(connection_.get());
  const int code = sqlite3_errcode(connection_.get());
  const int system_code = system_code_of(connection_.get());
  const bool disk_is_full = system_code == ENOSPC || system_code == EDQUOT || system_code == EFBIG;
  switch (code) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      throw Error(ledger + " is locked by another program; end that program's transaction, and try again");
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      throw damaged(file_, detail);
    case SQLITE_READONLY:
      throw Error("this user may not write to " + ledger +
                  " or its folder, where even a reader needs the files -wal and -shm; use sudo, or a copy of your own");
    case SQLITE_INTERRUPT:
      throw Error("reading " + ledger + " took more than " + format_duration(time_allowed_) +
                  "; ask for a shorter window");
    case SQLITE_FULL:
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
      if (code == SQLITE_FULL || disk_is_full) {
        throw Error("the disk of " + ledger + " is full; what it holds is safe: free some space");
      }
      if (system_code != 0) throw system_failure("cannot use " + ledger, system_code);
      throw Error("cannot use " + ledger + " (" + detail + "); what it holds is safe: check the disk and its quota");
    default:
      throw Error("cannot use " + ledger + ": " + detail);
  }
}

Transaction::Transaction(Database& database, Database::Access access) : database_(database) {
  database.prepare(access == Database::Access::kWrite ? "BEGIN IMMEDIATE" : "BEGIN").run();
}

Transaction::~Transaction() {
  sqlite3* connection = database_.connection_.get();
  if (sqlite3_get_autocommit(connection) == 0) sqlite3_exec(connection, "ROLLBACK", nullptr, nullptr, nullptr);
}

void Transaction::commit() { database_.prepare("COMMIT").run(); }

std::string placeholders(std::size_t count) {
  std::string text = "?";
  for (std::size_t i = 1; i < count; ++i) text += ", ?";
  return text;
}

}  // namespace gauger::ledger
