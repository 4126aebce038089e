#include "ledger/revisions.h"

#include <fmt/core.h>

#include <random>

#include "base/text.h"

namespace gauger::ledger {
namespace {

// `key` names a row, and `order` is that of their revisions. It wants the last revision that was given out.
std::string numbering_of(std::string_view table, std::string_view key, std::string_view order,
                         std::string_view more = {}) {
  std::vector<std::string> aliases;
  for (const auto column : split(key, ',')) aliases.push_back("its_" + std::string(trim(column)));
  return fmt::format(
      "WITH numbered ({3}, given) AS (SELECT {1}, ? + ROW_NUMBER() OVER (ORDER BY {2}) FROM {0} WHERE revision = 0) "
      "UPDATE {0} SET revision = given{4} FROM numbered WHERE ({1}) = ({3})",
      table, key, order, join(aliases, ", "), more);
}

Revision revision_now(Database& database) {
  if (const auto lineage = lineage_of(database)) return lineage->revision;
  std::random_device random;
  const std::string name = fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
  database.prepare("INSERT INTO lineage VALUES (?, 0)").bind(name).run();
  return 0;
}

void set_revision(Database& database, Revision revision) {
  database.prepare("UPDATE lineage SET revision = ?").bind(revision).run();
}

}  // namespace

std::optional<Lineage> lineage_of(Database& database) {
  auto row = database.prepare("SELECT name, revision FROM lineage");
  if (!row.next()) return std::nullopt;
  return Lineage{std::string(row.text()), row.integer()};
}

void number_changes(Database& database) {
  // A dropped span goes before the new one that may have its id. A device's capacity goes after all that was held
  // within it, so a hub that has the first from one copy of a ledger needs none of the second from another.
  static const std::array numberings{
      numbering_of("runs", "id", "id"), numbering_of("dropped_spans", "id", "id"),
      numbering_of("spans", "id", "ended, kind = 2, id",
                   ", rewritten = CASE rewritten WHEN 0 THEN given ELSE rewritten END"),
      numbering_of("events", "milliseconds, id, node, kind, device_uuid", "milliseconds, id, node, kind, device_uuid"),
      numbering_of("processes", "ended, device_id, pid", "ended, device_id, pid")};
  Revision revision = revision_now(database);
  for (const std::string& sql : numberings) revision += database.prepare(sql).bind(revision).run();
  set_revision(database, revision);
}

void skip_revisions(Ledger& ledger, Instant now) {
  Database& database = ledger.database();
  Transaction transaction(database, Database::Access::kWrite);
  const Revision before = revision_now(database);
  // By chance too, for clones that start at one moment, and for a clock that is behind.
  constexpr Revision kMostChance = 1'000'000'000;
  std::random_device random;
  const Revision after = std::max(before, std::chrono::microseconds(now.time_since_epoch()).count()) +
                         std::uniform_int_distribution<Revision>(1, kMostChance)(random);
  database.prepare("INSERT INTO skipped_revisions VALUES (?, ?)").bind(before, after).run();
  set_revision(database, after);
  number_changes(database);
  transaction.commit();
}

void restart_lineage(Ledger& ledger, const std::string& name) {
  Database& database = ledger.database();
  Transaction transaction(database, Database::Access::kWrite);
  database.execute(
      "DELETE FROM lineage; DELETE FROM skipped_revisions; DELETE FROM dropped_spans;"
      "UPDATE spans SET revision = 0, rewritten = 0 WHERE revision >= 0 AND rewritten + revision > 0;"
      "UPDATE runs SET revision = 0 WHERE revision > 0; UPDATE events SET revision = 0 WHERE revision > 0;"
      "UPDATE processes SET revision = 0 WHERE revision > 0");
  database.prepare("INSERT INTO lineage VALUES (?, 0)").bind(name).run();
  number_changes(database);
  transaction.commit();
}

std::optional<std::string> name_apart(Database& database, const std::string& name, Revision revision) {
  const Revision last = lineage_of(database).value_or(Lineage{}).revision;
  auto row = database.prepare("SELECT COALESCE(MAX(after_skip), 0) FROM skipped_revisions WHERE before_skip < ?");
  row.bind(revision).next();
  const Revision started_at = row.integer();
  if (started_at <= revision && revision <= last) return std::nullopt;
  return digest_of(name + "/" + std::to_string(started_at));
}

std::string digest_of(std::string_view text) {
  // FNV-1a.
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

}  // namespace gauger::ledger
