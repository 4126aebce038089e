#include <endian.h>

#include <bit>
#include <list>
#include <set>
#include <thread>
#include <utility>

#include "base/text.h"
#include "ledger/postgres_link.h"
#include "ledger/store.h"

namespace gauger::ledger {
namespace {

using postgres::Link;
using postgres::Refusal;
using postgres::Rows;
using postgres::Type;
using postgres::Values;

// Advisory locks are a database's, which may have a ledger in each of its schemas.
const std::string kLockKey = "(hashtextextended('gauger ' || current_schema() || ' ' || ?, 0))";
// Writers look rows up by key. A plan that reads a table while it is small would be kept while it grows.
const std::string kByIndex = ", set_config('enable_seqscan', 'off', true)";
// The server gives up the work and the locks of a client that has gone. Compiling a query costs more than it saves.
constexpr std::string_view kSessionSettings =
    "SET client_connection_check_interval = '1s'; SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; "
    "SET tcp_keepalives_count = 3; SET jit = off; SET default_transaction_isolation = 'read committed'; ";

class PostgresStore final : public Store {
 public:
  PostgresStore(const std::string& url, Database::Access access)
      : url_(url), name_(postgres::name_of(url)), access_(access) {
    guarded([&] { link(); });
  }

  const std::filesystem::path& name() const override { return name_; }
  Cursor& open(const std::string& sql) override;
  void execute(std::string sql) override {
    guarded([&] { link().execute(postgres::as_schema(std::move(sql))); });
  }

  void begin(Mode mode) override;
  void commit() override;
  void roll_back() noexcept override;
  void lock(std::string_view name) override {
    Statement(open("SELECT pg_advisory_xact_lock" + kLockKey)).bind(std::string("name ").append(name)).queue();
  }
  Role try_role(std::string_view name) override;

  // An extension's tables are in many a new database.
  std::string select_tables() const override {
    return "SELECT relname AS name FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
           "WHERE nspname = current_schema() AND relkind IN ('r', 'p') AND NOT EXISTS "
           "(SELECT FROM pg_depend WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'e')";
  }

  void set_patience(Duration patience) override {
    patience_ = patience;
    execute(patience_setting());
  }
  void set_deadline(Duration from_now) override { deadline_ = {from_now, system_clock().uptime() + from_now}; }

  bool is_in_transaction() const { return mode_.has_value(); }
  std::shared_ptr<Rows> send(const std::string& sql, const Values& values);
  bool next(Rows& rows);

 private:
  Link& link();
  void connect();
  bool lock_role(const std::string& key);
  // To the server, 0 is for ever.
  std::string patience_setting() const {
    return "SET lock_timeout = " + std::to_string(std::max(patience_, Duration{1}).count());
  }

  template <class Work>
  void guarded(const Work& work) {
    try {
      work();
    } catch (const Refusal& refusal) {
      has_failed_ = is_in_transaction();
      explain(refusal);
    }
  }
  [[noreturn]] void explain(const Refusal& refusal);
  TryAgain undone() const { return TryAgain{"a transaction on the ledger " + name_.string() + " failed; try again"}; }

  std::string url_;
  std::filesystem::path name_;
  Database::Access access_;
  Duration patience_ = kUsualPatience;
  std::optional<postgres::Deadline> deadline_;
  std::optional<Link> link_;
  std::optional<Mode> mode_;
  bool has_failed_ = false;
  // Taken anew on each connection.
  std::set<std::string> roles_;
};

class PostgresCursor final : public Cursor {
 public:
  PostgresCursor(PostgresStore& store, std::string sql) : store_(store), sql_(std::move(sql)) {}

  void bind_integer(int /*place*/, std::optional<std::int64_t> value) override { add_word(Type::kBigint, value); }
  // SQLite stores NULL for what is not a number.
  void bind_real(int /*place*/, std::optional<double> value) override {
    add_word(Type::kDouble,
             value && !std::isnan(*value) ? std::optional(std::bit_cast<std::int64_t>(*value)) : std::nullopt);
  }
  void bind_text(int /*place*/, std::string_view value) override {
    const std::size_t before = values_.bytes.size();
    postgres::append_escaped(values_.bytes, value);
    describe(Type::kText, static_cast<int>(values_.bytes.size() - before));
  }
  void bind_blob(int /*place*/, std::string_view value) override {
    values_.bytes += value;
    describe(Type::kBlob, static_cast<int>(value.size()));
  }

  bool send() override {
    if (store_.is_in_transaction()) rows_ = store_.send(sql_, values_);
    return rows_ != nullptr;
  }
  bool next() override {
    if (!rows_) rows_ = store_.send(sql_, values_);
    made_texts_.clear();
    return store_.next(*rows_);
  }
  std::int64_t changes() override { return rows_->changes; }

  bool is_null(int column) override { return !rows_->cell(column); }
  Int128 integer(int column) override { return postgres::integer_from(rows_->type(column), blob(column)); }
  double real(int column) override { return postgres::real_from(rows_->type(column), blob(column)); }
  std::string_view text(int column) override {
    const std::string_view stored = blob(column);
    if (!stored.empty() && postgres::is_number(rows_->type(column))) {
      return made_texts_.emplace_back(std::to_string(static_cast<std::int64_t>(integer(column))));
    }
    return postgres::has_escapes(stored) ? made_texts_.emplace_back(postgres::unescaped(stored)) : stored;
  }
  std::string_view blob(int column) override { return rows_->cell(column).value_or(""); }

  void release() noexcept override { delete this; }

 private:
  void describe(Type type, int size) {
    values_.types.push_back(static_cast<Oid>(type));
    values_.sizes.push_back(size);
  }
  void add_word(Type type, std::optional<std::int64_t> value) {
    const std::uint64_t word = htobe64(value.value_or(0));
    if (value) values_.bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
    describe(type, value ? static_cast<int>(sizeof word) : -1);
  }

  PostgresStore& store_;
  std::string sql_;
  Values values_;
  std::shared_ptr<Rows> rows_;
  std::list<std::string> made_texts_;
};

Cursor& PostgresStore::open(const std::string& sql) { return *new PostgresCursor(*this, sql); }

Link& PostgresStore::link() {
  const bool is_open = link_ && (is_in_transaction() ? !link_->is_closed() : link_->is_alive());
  if (is_in_transaction() && (has_failed_ || !is_open)) throw undone();
  if (is_open) return *link_;
  try {
    connect();
  } catch (const std::exception&) {
    link_.reset();
    throw;
  }
  return *link_;
}

void PostgresStore::connect() {
  link_.emplace(url_, name_, deadline_);
  const std::string ledger = "the ledger " + name_.string();
  if (const auto encoding = link_->setting("server_encoding"); encoding != "UTF8" && encoding != "SQL_ASCII") {
    throw Error("the database of " + ledger + " cannot hold every name; make one with `createdb -E UTF8 -T template0`");
  }
  link_->execute(std::string(kSessionSettings) + patience_setting() +
                 (access_ == Database::Access::kRead ? "; SET default_transaction_read_only = on" : ""));
  if (!Statement(open("SELECT 1 WHERE current_schema() IS NOT NULL")).next()) {
    throw Error("the search_path of " + ledger + " has no schema that this user may use; create one, or grant USAGE");
  }
  for (const std::string& role : roles_) {
    if (!lock_role(role)) throw TryAgain("another program took this one's place at " + ledger + "; end one of them");
  }
}

std::shared_ptr<Rows> PostgresStore::send(const std::string& sql, const Values& values) {
  std::shared_ptr<Rows> rows;
  guarded([&] { rows = link().send(sql, values); });
  return rows;
}

bool PostgresStore::next(Rows& rows) {
  // Outside a transaction all is taken in, so that what a statement wrote is committed before any row is seen.
  guarded([&] {
    while (!rows.is_lost && !rows.is_complete && (rows.is_empty() || !is_in_transaction())) link_->receive();
  });
  if (rows.is_lost) throw undone();
  return rows.next();
}

void PostgresStore::begin(Mode mode) {
  if (is_in_transaction()) throw Error("cannot use the ledger " + name_.string() + ": a transaction is open already");
  guarded([&] { link(); });
  mode_ = mode;
  try {
    Statement(open(mode == Mode::kSnapshot ? "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY" : "BEGIN")).queue();
    if (mode == Mode::kSnapshot) return;
    const std::string kind = mode == Mode::kOneOfMany ? "_shared" : "";
    Statement(open("SELECT pg_advisory_xact_lock" + kind + kLockKey + kByIndex)).bind("writers").run();
  } catch (const Error&) {
    roll_back();
    throw;
  }
}

void PostgresStore::commit() {
  Statement(open("COMMIT")).run();
  mode_.reset();
}

void PostgresStore::roll_back() noexcept {
  if (!std::exchange(mode_, std::nullopt)) return;
  has_failed_ = false;
  // What is still unanswered may be refused, and the rollback is then skipped with it.
  for (int attempt = 0; attempt < 2 && !link_->is_closed(); ++attempt) {
    try {
      return link_->execute("ROLLBACK");
    } catch (const std::exception&) {
      continue;
    }
  }
  link_->close();
}

// It waits a moment, as the server may not yet have seen the last holder go.
bool PostgresStore::lock_role(const std::string& key) {
  constexpr int kTries = 20;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    if (Statement(open("SELECT 1 WHERE pg_try_advisory_lock" + kLockKey)).bind(key).next()) return true;
    std::this_thread::sleep_for(Duration{50});
  }
  return false;
}

Role PostgresStore::try_role(std::string_view name) {
  const std::string key = std::string("role ").append(name);
  if (roles_.contains(key) || !lock_role(key)) return nullptr;
  roles_.insert(key);
  return {this, [key](PostgresStore* store) {
            store->roles_.erase(key);
            try {
              if (!store->link_ || !store->link_->is_alive()) return;
              Statement(store->open("SELECT pg_advisory_unlock" + kLockKey)).bind(key).run();
            } catch (const Error&) {
              if (store->link_) store->link_->close();
            }
          }};
}

void PostgresStore::explain(const Refusal& refusal) {
  const std::string& state = refusal.state;
  const std::string failure = "cannot use the ledger " + name_.string() + " (" + refusal.reason + ")";
  const bool is_duplicate = state == "23505";
  if (state.starts_with("40") || (is_duplicate && mode_ == Mode::kOneOfMany)) throw LostRace(failure + "; try again");
  if (state == "55P03") throw is_locked(name_);
  if (state == "53100") throw is_full(name_);
  if (state == "22003") throw amount_too_large();
  if (state == "42501") throw Error(failure + "; connect as the database's owner, or grant this user the right");
  if (state == "54000")
    throw Error(failure + "; on PostgreSQL a run's key, or its owner's names, may have 2,600 bytes");
  if (state == "25006" && access_ == Database::Access::kWrite && mode_ != Mode::kSnapshot) {
    // The next connection may find the new primary.
    if (link_) link_->close();
    throw TryAgain(failure + "; name the primary server, or add target_session_attrs=read-write to the URL");
  }
  for (const std::string_view kind : {"08", "53", "57", "58"}) {
    if (state.empty() || state.starts_with(kind)) throw TryAgain(failure + "; see the server's log, and try again");
  }
  throw Error(failure);
}

}  // namespace

std::unique_ptr<Store> open_postgres(const std::string& url, Database::Access access) {
  return std::make_unique<PostgresStore>(url, access);
}

}  // namespace gauger::ledger
