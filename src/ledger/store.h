#pragma once

#include "ledger/sql.h"

// What SQLite and PostgreSQL each do for sql.h, which describes it.
namespace gauger::ledger {

// Values are numbered from 1, and columns from 0.
class Cursor {
 public:
  virtual ~Cursor() = default;

  virtual void bind_integer(int place, std::optional<std::int64_t> value) = 0;
  virtual void bind_real(int place, std::optional<double> value) = 0;
  virtual void bind_text(int place, std::string_view value) = 0;
  virtual void bind_blob(int place, std::string_view value) = 0;

  // Sets it going, if that can be done without waiting for its rows.
  virtual bool send() = 0;
  virtual bool next() = 0;
  virtual std::int64_t changes() = 0;

  virtual bool is_null(int column) = 0;
  virtual Int128 integer(int column) = 0;
  virtual double real(int column) = 0;
  virtual std::string_view text(int column) = 0;
  virtual std::string_view blob(int column) = 0;

  // Gives it back to its store.
  virtual void release() noexcept = 0;
};

class Store {
 public:
  enum class Mode { kSnapshot, kOnlyWriter, kOneOfMany };

  virtual ~Store() = default;

  virtual const std::filesystem::path& name() const = 0;
  virtual Cursor& open(const std::string& sql) = 0;
  virtual void execute(std::string sql) = 0;

  virtual void begin(Mode mode) = 0;
  virtual void commit() = 0;
  // Does nothing outside a transaction.
  virtual void roll_back() noexcept = 0;
  virtual void lock(std::string_view /*name*/) {}
  virtual Role try_role(std::string_view name) = 0;

  // A query for the `name` of each table.
  virtual std::string select_tables() const = 0;

  virtual bool has_moved() { return false; }
  virtual void use_write_ahead_log() {}
  virtual void empty_log() {}
  virtual void use_cache(int /*mebibytes*/) {}
  virtual void check_integrity() {}

  virtual void set_patience(Duration patience) = 0;
  virtual void set_deadline(Duration from_now) = 0;
};

inline constexpr Duration kUsualPatience = std::chrono::seconds{10};

std::unique_ptr<Store> open_sqlite(std::filesystem::path file, Database::Access access);
std::unique_ptr<Store> open_postgres(const std::string& url, Database::Access access);

// The file beside a ledger that the holder of a role keeps locked.
std::filesystem::path role_file(const std::filesystem::path& file, std::string_view role);

// The failures that both have.
TryAgain is_locked(const std::filesystem::path& ledger);
TryAgain is_full(const std::filesystem::path& ledger);
Error took_too_long(const std::filesystem::path& ledger, Duration allowed);
Error amount_too_large();

void replace_all(std::string& text, std::string_view token, std::string_view replacement);

}  // namespace gauger::ledger
