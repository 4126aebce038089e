#include "ledger/backup.h"

#include <fmt/format.h>
#include <unistd.h>

#include <map>

#include "base/text.h"
#include "ledger/schema.h"
#include "ledger/store.h"

namespace gauger::ledger {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kRowsBetweenTellings = 10'000;

struct CopiedColumn {
  std::string name;
  std::string type;
  bool has_counter = false;
};

std::map<std::string, std::vector<CopiedColumn>> columns_by_table(Database& database) {
  std::map<std::string, std::vector<CopiedColumn>> tables;
  auto row = database.prepare(
      database.is_postgres()
          ? "SELECT table_name, column_name, data_type, is_identity = 'YES' FROM information_schema.columns "
            "WHERE table_schema = current_schema()"
          : "SELECT m.name, c.name, c.type, 0 FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type = "
            "'table'");
  while (row.next()) {
    auto& columns = tables[std::string(row.text())];
    columns.push_back({std::string(row.text()), to_lower(row.text()), row.integer() != 0});
  }
  std::erase_if(tables, [&](const auto& table) { return !database.has_table(table.first); });
  return tables;
}

void copy_cell(Statement& row, const std::string& type, Statement& insert) {
  if (type == "double precision") {
    insert.bind_real(row.optional_real());
  } else if (type == "bigint" || type == "integer" || row.is_null()) {
    insert.bind(row.optional_integer());
  } else if (type == "text") {
    insert.bind(row.text());
  } else {
    insert.bind(Blob{row.blob()});
  }
}

void copy_table(Database& source, Database& target, const std::string& table, const std::vector<CopiedColumn>& columns,
                const std::function<void()>& copied) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const CopiedColumn& column : columns) names.push_back('"' + column.name + '"');
  const std::string sql =
      fmt::format("INSERT INTO {} ({}) VALUES ({})", table, join(names, ", "), placeholders(names.size()));
  // The schema itself makes some rows.
  target.prepare("DELETE FROM " + table).run();
  for (auto row = source.prepare(fmt::format("SELECT {} FROM {}", join(names, ", "), table)); row.next(); copied()) {
    auto insert = target.prepare(sql);
    for (const CopiedColumn& column : columns) copy_cell(row, column.type, insert);
    insert.queue();
  }
  for (const CopiedColumn& column : columns) {
    if (!column.has_counter) continue;
    target.execute(fmt::format("SELECT setval(pg_get_serial_sequence('{0}', '{1}'), MAX({1})) FROM {0} WHERE {1} > 0",
                               table, column.name));
  }
  target.note_growth_of(table);
}

// The tables are those that the schema makes, so a new one needs no line here.
std::int64_t copy_ledger(Database& source, Database& target, const BackupOptions& options) {
  const Transaction moment(source, Database::Access::kRead);
  Transaction writing(target, Database::Access::kWrite);
  if (!target.has_no_tables()) {
    throw Error(target.file().string() + " has tables already, and was left as it is; name an empty database");
  }
  raise_format(target, format_of(source));
  std::int64_t rows = 0;
  for (const auto& [table, columns] : columns_by_table(target)) {
    copy_table(source, target, table, columns, [&] {
      if (++rows % kRowsBetweenTellings == 0 && options.progress) options.progress(rows);
    });
  }
  writing.commit();
  return rows;
}

// Beside the target, so that it is on the same disk.
class DraftFolder {
 public:
  explicit DraftFolder(const fs::path& target) : name_(target.string() + ".draft-XXXXXX") {
    if (::mkdtemp(name_.data()) == nullptr) throw system_failure("cannot write " + target.string());
  }
  DraftFolder(const DraftFolder&) = delete;
  ~DraftFolder() {
    std::error_code ignored;
    fs::remove_all(name_, ignored);
  }

  fs::path file() const { return fs::path(name_) / "ledger.db"; }

 private:
  std::string name_;
};

Error is_there_already(const fs::path& target) {
  return Error{target.string() + " exists, and was left as it is; name a new file, or add --replace"};
}

void check_target(const Database& source, const fs::path& target, bool may_replace) {
  std::error_code ignored;
  if (fs::is_directory(target, ignored)) throw Error(target.string() + " is a folder; name a new file in it");
  // SQLite would also take that log for the copy's own.
  if (fs::exists(target.string() + "-wal", ignored) || fs::equivalent(target, source.file(), ignored)) {
    throw Error(target.string() + " is a working ledger, or has the -wal file of one beside it; name a new file");
  }
  const auto status = fs::symlink_status(target, ignored);
  if (!fs::exists(status)) return;
  if (!fs::is_regular_file(status)) throw Error(target.string() + " is not a plain file; name a new one");
  if (!may_replace) throw is_there_already(target);
}

void write_through(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || ::fsync(file.get()) != 0) throw system_failure("cannot write " + path.string());
}

void publish_draft(const fs::path& draft, const fs::path& target, bool may_replace) {
  write_through(draft);
  int result = ::renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, target.c_str(), may_replace ? 0 : RENAME_NOREPLACE);
  // NFS cannot rename without replacing, but it can link.
  if (result != 0 && errno == EINVAL) result = ::link(draft.c_str(), target.c_str());
  if (result != 0) throw errno == EEXIST ? is_there_already(target) : system_failure("cannot write " + target.string());
  write_through(fs::absolute(target).parent_path());
}

}  // namespace

BackupOutcome back_up(Ledger& source, const fs::path& target, const BackupOptions& options) {
  Database& original = source.database();
  if (is_url(target)) {
    Database copy(target, Database::Access::kWrite);
    return {copy.file(), copy_ledger(original, copy, options)};
  }
  check_target(original, target, options.may_replace);
  const DraftFolder draft(target);
  BackupOutcome outcome{target};
  try {
    Database copy(draft.file(), Database::Access::kWrite);
    copy.use_cache(64);
    outcome.rows = copy_ledger(original, copy, options);
  } catch (const Error& failure) {
    // The draft is gone by the time that anybody reads this.
    std::string cause = failure.what();
    replace_all(cause, draft.file().native(), target.native());
    throw Error(cause);
  }
  // Nobody may read the copy who may not read the ledger.
  if (!original.is_postgres()) {
    fs::permissions(draft.file(), fs::status(draft.file()).permissions() &
                                      (fs::status(original.file()).permissions() | fs::perms::owner_all));
  }
  publish_draft(draft.file(), target, options.may_replace);
  return outcome;
}

}  // namespace gauger::ledger
