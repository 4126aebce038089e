#include "ledger/claim_store.h"

#include "base/text.h"
#include "ledger/remainder.h"
#include "ledger/run_store.h"
#include "model/snapshot.h"

namespace gauger::ledger {
namespace {

const std::string& claim_columns() {
  static const std::string columns =
      "id, import_id, replaced_by, overlap, whole_job, started, ended, devices, nodes, " + run_columns();
  return columns;
}

// Submit times tell a job's attempts apart.
bool are_both_dated(const Claim& claim, const Run& run) {
  return claim.whole_job && claim.run.submitted && run.submitted;
}

bool is_other_attempt(const Claim& claim, const Run& run) {
  return are_both_dated(claim, run) && claim.run.submitted != run.submitted;
}

// Adds what the run held within the claim's time to `recorded`, and says whether there was any.
bool add_recorded(Database& database, const Claim& claim, const RunRow& stored, std::vector<Portion>& recorded) {
  // Slurm dates a job anew when it is resized, so what it gave under another date in this time is this claim's too.
  // A process that an earlier attempt left behind is not.
  const std::string_view left_out = is_other_attempt(claim, stored.run) ? kByProcess : "";
  const std::size_t before = recorded.size();
  auto row = database.prepare(
      "SELECT d.node, d.model, s.share, s.started, s.ended FROM spans s JOIN devices d ON d.id = s.device_id "
      "WHERE s.run_id = ? AND s.share > 0 AND s.ended > ? AND s.started < ? AND s.source <> ?");
  for (row.bind(stored.id, claim.held.from, claim.held.to, left_out); row.next();) {
    recorded.push_back(
        {std::string(row.text()), std::string(row.text()), row.integer(), {row.integer(), row.integer()}});
  }
  return recorded.size() > before;
}

void name_from(Database& database, const RunRow& stored, const Run& imported) {
  Run names = stored.run;
  fill_unknown(names, imported);
  // A run that the scheduler never named stands for every attempt of its job.
  names.submitted = stored.run.submitted;
  if (imported.finished && !imported.state.empty()) {
    names.state = imported.state;
    names.finished = true;
  }
  rename_run(database, stored, names);
}

}  // namespace

std::string encode_devices(const std::vector<DeviceCount>& devices) {
  std::string text;
  for (const auto& [model, count] : devices) {
    if (!text.empty()) text += '\n';
    text.append(std::to_string(count)).append(" ");
    std::ranges::replace_copy(model, std::back_inserter(text), '\n', ' ');
  }
  return text;
}

std::vector<DeviceCount> decode_devices(std::string_view text) {
  std::vector<DeviceCount> devices;
  for (const auto line : split(text, '\n')) {
    const auto space = line.find(' ');
    if (const auto count = parse_number<Share>(line.substr(0, space))) {
      devices.push_back({std::string(line.substr(space + 1)), *count});
    }
  }
  return devices;
}

const std::string& select_claims() {
  static const std::string sql = "SELECT " + claim_columns() + " FROM claims";
  return sql;
}

std::vector<ClaimRow> read_claims(Statement& rows) {
  std::vector<ClaimRow> claims;
  while (rows.next()) {
    claims.push_back({rows.integer(), rows.integer(), rows.integer(), static_cast<Overlap>(rows.integer())});
    Claim& claim = claims.back().claim;
    claim.whole_job = rows.integer() != 0;
    claim.held = {rows.integer(), rows.integer()};
    claim.devices = decode_devices(rows.text());
    claim.nodes = rows.text();
    claim.run = read_run(rows);
  }
  return claims;
}

void insert_claim(Database& database, const ClaimRow& row) {
  static const std::string sql =
      "INSERT INTO claims (" + claim_columns() + ") VALUES (" + placeholders(9 + kRunColumnCount) + ")";
  const Claim& claim = row.claim;
  const std::string devices = encode_devices(claim.devices);
  auto insert = database.prepare(sql);
  insert.bind(row.id, row.import_id, row.replaced_by, static_cast<int>(row.overlap), claim.whole_job, claim.held.from,
              claim.held.to, devices, claim.nodes);
  bind_run(insert, claim.run);
  insert.run();
}

std::vector<ClaimRow> claims_of_job(Database& database, const Run& run) {
  static const std::string sql = select_claims() + " WHERE " + std::string(kOfJob);
  auto claims = read_claims(database.prepare(sql).bind(run.owner.job, run.job_alias, run.owner.pod_uid));
  std::erase_if(claims, [&](const ClaimRow& row) { return !is_same_job(row.claim.run, run); });
  return claims;
}

Id last_published(Database& database) {
  auto row = database.prepare("SELECT COALESCE(MAX(id), 0) FROM imports");
  row.next();
  return row.integer();
}

void reconcile(Database& database, const ClaimRow& row, bool published) {
  const Claim& claim = row.claim;
  std::vector<Portion> recorded;
  std::vector<RunRow> runs = runs_of_job(database, claim.run);
  std::erase_if(runs, [&](const RunRow& stored) {
    const bool is_this_attempt = are_both_dated(claim, stored.run) && !is_other_attempt(claim, stored.run);
    return !add_recorded(database, claim, stored, recorded) && !is_this_attempt;
  });
  if (runs.empty() && row.overlap == Overlap::kNone) return;

  database.prepare("DELETE FROM fills WHERE claim_id = ?").bind(row.id).run();
  const Overlap overlap = runs.empty() ? Overlap::kNone : published ? Overlap::kNamed : Overlap::kUnnamed;
  if (overlap != row.overlap) {
    database.prepare("UPDATE claims SET overlap = ? WHERE id = ?").bind(static_cast<int>(overlap), row.id).run();
  }
  if (runs.empty()) return;

  // What is left goes to this attempt's run, and to one that the scheduler named before one that it did not.
  const auto fitness = [&](const RunRow& stored) {
    return std::pair(!is_other_attempt(claim, stored.run), stored.run.submitted);
  };
  const Id heir = std::ranges::max_element(runs, {}, fitness)->id;
  int place = 0;
  for (const Portion& fill : remainder_of(claim, recorded)) {
    database.prepare("INSERT INTO fills VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
        .bind(row.id, place++, heir, fill.node, fill.model, fill.share, fill.time.from, fill.time.to)
        .run();
  }
  if (!published) return;
  for (const RunRow& stored : runs) {
    if (!is_other_attempt(claim, stored.run)) name_from(database, stored, claim.run);
  }
}

void reconcile_claims_of(Database& database, const Run& run) {
  if (!is_job(run)) return;
  for (const ClaimRow& row : claims_of_job(database, run)) {
    reconcile(database, row, row.replaced_by == 0 && row.import_id <= last_published(database));
  }
}

}  // namespace gauger::ledger
