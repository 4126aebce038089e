#include "ledger/ledger.h"

#include "base/error.h"
#include "ledger/schema.h"

namespace gauger::ledger {
namespace {

namespace fs = std::filesystem;

NotFound no_ledger(const fs::path& file) {
  return NotFound{"there is no ledger at " + file.string() +
                  "; start one with `gauger agent` or `gauger import`, or name one with --ledger"};
}

fs::path made_ready(fs::path file, Ledger::Access access) {
  if (is_url(file)) return file;
  std::error_code failure;
  if (fs::is_directory(file, failure)) throw Error(file.string() + " is a folder; name a file in it as the ledger");
  if (access == Ledger::Access::kRead) {
    if (!fs::exists(file, failure) && !failure) throw no_ledger(file);
  } else if (file.has_parent_path()) {
    fs::create_directories(file.parent_path(), failure);
    if (failure) {
      throw system_failure("cannot make the ledger's folder " + file.parent_path().string(), failure.value());
    }
  }
  return file;
}

Error role_is_taken(const fs::path& ledger, std::string_view role) {
  return Error{"another " + std::string(role) + " is already writing to the ledger " + ledger.string() +
               "; let it end first, or name another with --ledger"};
}

Role lock_out_older_agent(Database& database) {
  if (Role role = database.try_role("agent")) return role;
  throw Error("an agent of an older gauger is writing to the ledger " + database.file().string() +
              "; stop it first, and start it again with this one");
}

}  // namespace

Ledger::Ledger(const fs::path& file, Access access) : database_(made_ready(file, access), access) {
  // Before any write, so that a file which is not ours stays as it is.
  const int format = format_of(database_);
  if (access == Access::kWrite) {
    // An older agent could not write to the new format, and would lose what it books.
    const Role no_agent = format > 0 && format < newest_format() ? lock_out_older_agent(database_) : nullptr;
    database_.use_write_ahead_log();
    migrate(database_);
  } else if (format == 0) {
    throw no_ledger(database_.file());
  }
}

std::optional<bool> Ledger::is_simulated() {
  auto row = database_.prepare("SELECT simulated FROM ledger");
  const auto mark = row.next() ? row.optional_integer() : std::nullopt;
  return mark ? std::optional(*mark != 0) : std::nullopt;
}

void Ledger::admit(bool simulated) {
  if (!is_simulated()) {
    database_.prepare("UPDATE ledger SET simulated = ? WHERE simulated IS NULL").bind(simulated).run();
  }
  if (is_simulated() == simulated) return;
  throw Error("the ledger " + database_.file().string() +
              (simulated ? " holds real books, which simulated devices may not enter"
                         : " holds a simulation, which real devices may not enter") +
              "; name another with --ledger");
}

Seconds Ledger::booked_until(std::string_view node) {
  auto row = database_.prepare("SELECT COALESCE(MAX(booked_until), 0) FROM nodes WHERE ? IN (name, '')");
  row.bind(node).next();
  return row.integer();
}

std::vector<Event> Ledger::latest_events(int count) {
  std::vector<Event> events;
  auto row = database_.prepare(
      "SELECT milliseconds, kind, device_uuid, message FROM events ORDER BY milliseconds DESC LIMIT ?");
  for (row.bind(count); row.next();) {
    events.push_back(
        {Instant{Duration{row.integer()}}, std::string(row.text()), std::string(row.text()), std::string(row.text())});
  }
  return events;
}

Role Ledger::hold_role(std::string_view role) {
  if (Role held = database_.try_role(role)) return held;
  throw role_is_taken(database_.file(), role);
}

}  // namespace gauger::ledger
