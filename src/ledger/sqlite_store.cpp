#include <sqlite3.h>

#include <thread>

#include "base/file.h"
#include "ledger/store.h"

namespace gauger::ledger {
namespace {

// Short, so that a waiting agent gets in between two transactions of an import.
constexpr Duration kRetryPause{2};

// The connection forgets the system's reason when it rolls a commit back; the file that failed does not.
int system_code_of(sqlite3* connection) {
  int code = sqlite3_system_errno(connection);
  for (const int which : {SQLITE_FCNTL_JOURNAL_POINTER, SQLITE_FCNTL_FILE_POINTER}) {
    sqlite3_file* file = nullptr;
    if (code == 0 && connection != nullptr) sqlite3_file_control(connection, "main", which, &file);
    if (file != nullptr && file->pMethods != nullptr) {
      file->pMethods->xFileControl(file, SQLITE_FCNTL_LAST_ERRNO, &code);
    }
  }
  return code;
}

Error damaged(const std::filesystem::path& file, std::string_view detail) {
  return Error{"the ledger " + file.string() + " is damaged or is no ledger (" + std::string(detail) +
               "); it was left as it is: restore a copy, or name another with --ledger"};
}

struct SqliteCloser {
  void operator()(sqlite3* connection) const { sqlite3_close(connection); }
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};

class SqliteStore final : public Store {
 public:
  SqliteStore(std::filesystem::path file, Database::Access access);

  const std::filesystem::path& name() const override { return file_; }
  Cursor& open(const std::string& sql) override;
  void execute(std::string sql) override;

  void begin(Mode mode) override { Statement(open(mode == Mode::kSnapshot ? "BEGIN" : "BEGIN IMMEDIATE")).run(); }
  void commit() override { Statement(open("COMMIT")).run(); }
  void roll_back() noexcept override;
  Role try_role(std::string_view name) override;

  std::string select_tables() const override { return "SELECT name FROM sqlite_master"; }

  bool has_moved() override;
  void use_write_ahead_log() override;
  void empty_log() override { execute("PRAGMA wal_checkpoint(TRUNCATE)"); }
  void use_cache(int mebibytes) override { execute("PRAGMA cache_size = -" + std::to_string(mebibytes * 1024)); }
  void check_integrity() override;

  void set_patience(Duration patience) override { patience_ = patience; }
  void set_deadline(Duration from_now) override;

  void check(int result) const {
    if (result != SQLITE_OK) fail();
  }
  [[noreturn]] void fail() const;

 private:
  std::filesystem::path file_;
  Duration patience_ = kUsualPatience;
  Duration waiting_since_{};
  Duration time_allowed_{};
  Duration deadline_{};
  std::unique_ptr<sqlite3, SqliteCloser> connection_;
  std::unordered_map<std::string, std::unique_ptr<Cursor>> cursors_;
};

class SqliteCursor final : public Cursor {
 public:
  SqliteCursor(const SqliteStore& store, sqlite3_stmt* handle) : store_(store), handle_(handle) {}

  void bind_integer(int place, std::optional<std::int64_t> value) override {
    store_.check(value ? sqlite3_bind_int64(get(), place, *value) : sqlite3_bind_null(get(), place));
  }
  void bind_real(int place, std::optional<double> value) override {
    store_.check(value ? sqlite3_bind_double(get(), place, *value) : sqlite3_bind_null(get(), place));
  }
  void bind_text(int place, std::string_view value) override {
    store_.check(sqlite3_bind_text64(get(), place, start_of(value), value.size(), SQLITE_STATIC, SQLITE_UTF8));
  }
  void bind_blob(int place, std::string_view value) override {
    store_.check(sqlite3_bind_blob64(get(), place, start_of(value), value.size(), SQLITE_STATIC));
  }

  bool send() override { return false; }
  bool next() override {
    const int result = sqlite3_step(get());
    if (result != SQLITE_ROW && result != SQLITE_DONE) store_.fail();
    return result == SQLITE_ROW;
  }
  std::int64_t changes() override { return sqlite3_changes64(sqlite3_db_handle(get())); }

  bool is_null(int column) override { return sqlite3_column_type(get(), column) == SQLITE_NULL; }
  Int128 integer(int column) override { return sqlite3_column_int64(get(), column); }
  double real(int column) override { return sqlite3_column_double(get(), column); }
  std::string_view text(int column) override { return sized(sqlite3_column_text(get(), column), column); }
  std::string_view blob(int column) override { return sized(sqlite3_column_blob(get(), column), column); }

  void release() noexcept override { sqlite3_reset(get()); }

 private:
  // A null pointer would bind NULL.
  static const char* start_of(std::string_view value) { return value.empty() ? "" : value.data(); }

  sqlite3_stmt* get() const { return handle_.get(); }
  std::string_view sized(const void* bytes, int column) const {
    return {static_cast<const char*>(bytes), static_cast<std::size_t>(sqlite3_column_bytes(get(), column))};
  }

  const SqliteStore& store_;
  std::unique_ptr<sqlite3_stmt, SqliteCloser> handle_;
};

SqliteStore::SqliteStore(std::filesystem::path file, Database::Access access) : file_(std::move(file)) {
  const int mode =
      access == Database::Access::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* connection = nullptr;
  // In full, so that no name is taken for one of SQLite's special ones.
  const int result =
      sqlite3_open_v2(std::filesystem::absolute(file_).c_str(), &connection, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  check(result);

  const auto keep_waiting = [](void* self, int attempt) {
    auto& store = *static_cast<SqliteStore*>(self);
    if (attempt == 0) store.waiting_since_ = system_clock().uptime();
    std::this_thread::sleep_for(kRetryPause);
    return static_cast<int>(system_clock().uptime() - store.waiting_since_ < store.patience_);
  };
  sqlite3_busy_handler(connection, keep_waiting, this);
}

Cursor& SqliteStore::open(const std::string& sql) {
  auto& cursor = cursors_[sql];
  if (!cursor) {
    sqlite3_stmt* handle = nullptr;
    check(sqlite3_prepare_v3(connection_.get(), sql.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &handle, nullptr));
    cursor = std::make_unique<SqliteCursor>(*this, handle);
  }
  return *cursor;
}

void SqliteStore::execute(std::string sql) {
  replace_all(sql, "{id}", "INTEGER PRIMARY KEY");
  replace_all(sql, "{clustered}", "WITHOUT ROWID");
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void SqliteStore::roll_back() noexcept {
  sqlite3* connection = connection_.get();
  if (sqlite3_get_autocommit(connection) == 0) sqlite3_exec(connection, "ROLLBACK", nullptr, nullptr, nullptr);
}

Role SqliteStore::try_role(std::string_view name) {
  auto descriptor = try_lock_file(role_file(file_, name));
  return descriptor ? std::make_shared<Descriptor>(*std::move(descriptor)) : nullptr;
}

bool SqliteStore::has_moved() {
  int moved = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

void SqliteStore::use_write_ahead_log() {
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

void SqliteStore::check_integrity() {
  Statement verdict(open("PRAGMA quick_check(1)"));
  if (verdict.next() && verdict.text() != "ok") throw damaged(file_, "its pages do not agree");
}

void SqliteStore::set_deadline(Duration from_now) {
  time_allowed_ = from_now;
  deadline_ = system_clock().uptime() + time_allowed_;
  const auto is_late = [](void* self) {
    return static_cast<int>(system_clock().uptime() >= static_cast<SqliteStore*>(self)->deadline_);
  };
  sqlite3_progress_handler(connection_.get(), 10'000, is_late, this);
}

void SqliteStore::fail() const {
  const std::string ledger = "the ledger " + file_.string();
  const std::string detail = sqlite3_errmsg(connection_.get());
  const int code = sqlite3_errcode(connection_.get());
  const int system_code = system_code_of(connection_.get());
  const bool disk_is_full = system_code == ENOSPC || system_code == EDQUOT || system_code == EFBIG;
  switch (code) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      throw is_locked(file_);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      throw damaged(file_, detail);
    case SQLITE_READONLY:
      throw Error("this user may not write to " + ledger +
                  " or its folder, where even a reader needs the files -wal and -shm; use sudo, or a copy of your own");
    case SQLITE_INTERRUPT:
      throw took_too_long(file_, time_allowed_);
    case SQLITE_FULL:
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
      if (code == SQLITE_FULL || disk_is_full) throw is_full(file_);
      if (system_code != 0) throw system_failure("cannot use " + ledger, system_code);
      throw Error("cannot use " + ledger + " (" + detail + "); what it holds is safe: check the disk and its quota");
    default:
      throw Error("cannot use " + ledger + ": " + detail);
  }
}

}  // namespace

std::filesystem::path role_file(const std::filesystem::path& file, std::string_view role) {
  return std::filesystem::canonical(file) += std::string(".").append(role).append("-lock");
}

std::unique_ptr<Store> open_sqlite(std::filesystem::path file, Database::Access access) {
  return std::make_unique<SqliteStore>(std::move(file), access);
}

}  // namespace gauger::ledger
