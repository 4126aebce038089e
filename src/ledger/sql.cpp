#include "ledger/sql.h"

#include <limits>
#include <list>

#include "ledger/store.h"

namespace gauger::ledger {
namespace {

std::int64_t in_64_bits(Int128 value) {
  using Limits = std::numeric_limits<std::int64_t>;
  if (value > Limits::max() || value < Limits::min()) throw amount_too_large();
  return static_cast<std::int64_t>(value);
}

}  // namespace

bool is_url(const std::filesystem::path& location) {
  const auto has = [&](std::string_view part) { return location.native().find(part) != std::string::npos; };
  // A mistyped one, or libpq's other form, must not become a file of that name, password and all.
  return has("://") || has("postgresql:") || has("postgres:") || has("dbname=") || has("password=") ||
         ((has("postgresql//") || has("postgres//")) && has("@"));
}

Statement::~Statement() { cursor_.release(); }

bool Statement::next() {
  column_ = 0;
  return cursor_.next();
}

std::int64_t Statement::run() {
  while (next()) {
  }
  return cursor_.changes();
}

void Statement::queue() {
  if (!cursor_.send()) run();
}

std::int64_t Statement::integer() { return in_64_bits(wide_integer()); }
Int128 Statement::wide_integer() { return cursor_.integer(column_++); }

std::optional<std::int64_t> Statement::optional_integer() {
  if (!is_null()) return integer();
  ++column_;
  return std::nullopt;
}

std::optional<double> Statement::optional_real() {
  if (!is_null()) return cursor_.real(column_++);
  ++column_;
  return std::nullopt;
}

std::string_view Statement::text() { return cursor_.text(column_++); }
std::string_view Statement::blob() { return cursor_.blob(column_++); }
bool Statement::is_null() { return cursor_.is_null(column_); }

Statement& Statement::bind_real(std::optional<double> value) {
  cursor_.bind_real(++bound_, value);
  return *this;
}

void Statement::bind_one(std::string_view value) { cursor_.bind_text(++bound_, value); }
void Statement::bind_one(Blob value) { cursor_.bind_blob(++bound_, value.bytes); }
void Statement::bind_one(Int128 value) { bind_one(in_64_bits(value)); }
void Statement::bind_one(const std::optional<std::int64_t>& value) { cursor_.bind_integer(++bound_, value); }

Database::Database(std::filesystem::path location, Access access)
    : location_(std::move(location)),
      store_(is_postgres() ? open_postgres(location_, access) : open_sqlite(location_, access)) {}

Database::Database(Database&& other) noexcept = default;
Database& Database::operator=(Database&& other) noexcept = default;
Database::~Database() = default;

const std::filesystem::path& Database::file() const { return store_->name(); }

Statement Database::prepare(const std::string& sql) { return Statement(store_->open(sql)); }

void Database::ask_each(const std::string& sql, std::size_t count, const Step& bind, const Step& read) {
  std::list<Statement> sent;
  for (std::size_t asked = 0, answered = 0; asked < count;) {
    Statement& statement = sent.emplace_back(store_->open(sql));
    bind(asked++, statement);
    if (statement.cursor_.send() && asked < count) continue;
    for (; !sent.empty(); sent.pop_front()) read(answered++, sent.front());
  }
}

void Database::execute(std::string sql) { store_->execute(std::move(sql)); }
void Database::lock(std::string_view name) { store_->lock(name); }
Role Database::try_role(std::string_view name) { return store_->try_role(name); }

bool Database::has_table(std::string_view name) {
  return prepare("SELECT 1 FROM (" + store_->select_tables() + ") AS tables WHERE name = ?").bind(name).next();
}

bool Database::has_no_tables() { return !prepare(store_->select_tables()).next(); }

void Database::note_growth_of(const std::string& table) {
  if (is_postgres()) execute("ANALYZE (SKIP_LOCKED) " + table);
}

bool Database::has_moved() { return store_->has_moved(); }
void Database::use_write_ahead_log() { store_->use_write_ahead_log(); }
void Database::empty_log() { store_->empty_log(); }
void Database::use_cache(int mebibytes) { store_->use_cache(mebibytes); }
void Database::check_integrity() { store_->check_integrity(); }
void Database::set_patience(Duration patience) { store_->set_patience(patience); }
void Database::set_deadline(Duration from_now) { store_->set_deadline(from_now); }

void Database::fail() const { throw Error("cannot use the ledger " + file().string() + ": a row is missing"); }

Transaction::Transaction(Database& database, Database::Access access) : database_(database) {
  if (access == Database::Access::kRead && database.is_in_transaction_) return;
  database.store_->begin(access == Database::Access::kWrite ? Store::Mode::kOnlyWriter : Store::Mode::kSnapshot);
  database.is_in_transaction_ = is_open_ = true;
}

Transaction::Transaction(Database& database, BesideOthers /*unused*/) : database_(database) {
  database.store_->begin(Store::Mode::kOneOfMany);
  database.is_in_transaction_ = is_open_ = true;
}

Transaction::~Transaction() {
  if (!is_open_) return;
  database_.store_->roll_back();
  database_.is_in_transaction_ = false;
}

void Transaction::commit() {
  if (!is_open_) return;
  database_.store_->commit();
  database_.is_in_transaction_ = is_open_ = false;
}

std::string placeholders(std::size_t count) {
  std::string text = "?";
  for (std::size_t i = 1; i < count; ++i) text += ", ?";
  return text;
}

TryAgain is_locked(const std::filesystem::path& ledger) {
  return TryAgain{"the ledger " + ledger.string() +
                  " is locked by another program; end that program's transaction, and try again"};
}

TryAgain is_full(const std::filesystem::path& ledger) {
  return TryAgain{"the disk of the ledger " + ledger.string() + " is full; what it holds is safe: free some space"};
}

Error took_too_long(const std::filesystem::path& ledger, Duration allowed) {
  return Error{"reading the ledger " + ledger.string() + " took more than " + format_duration(allowed) +
               "; ask for a shorter window"};
}

Error amount_too_large() { return Error{"an amount is too large for the ledger"}; }

void replace_all(std::string& text, std::string_view token, std::string_view replacement) {
  for (auto at = text.find(token); at != std::string::npos; at = text.find(token, at + replacement.size())) {
    text.replace(at, token.size(), replacement);
  }
}

}  // namespace gauger::ledger
