#include "ledger/claim_store.h"

#include "base/text.h"
#include "ledger/claim_shares.h"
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
bool add_recorded(Database& database, const Claim& claim, const RunRow& stored, Recorded& recorded) {
  // Slurm dates a job anew when it is resized, so what it gave under another date in this time is this claim's too.
  // A process that an earlier attempt left behind is not.
  const std::string_view left_out = is_other_attempt(claim, stored.run) ? kByProcess : "";
  const std::size_t before = recorded.size();
  auto row = database.prepare(
      "SELECT s.id, d.node, d.model, s.share, s.started, s.ended FROM spans s JOIN devices d ON d.id = s.device_id "
      "WHERE s.run_id = ? AND s.share > 0 AND s.ended > ? AND s.started < ? AND s.source <> ?");
  for (row.bind(stored.id, claim.held.from, claim.held.to, left_out); row.next();) {
    Portion& portion = recorded[row.integer()];
    portion = {std::string(row.text()), std::string(row.text()), row.integer(), {row.integer(), row.integer()}};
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

// Finds what agents recorded in the claim's time. Returns the run that gets what is left; 0 if the claim meets none.
Id meet_runs(Database& database, const Claim& claim, bool gives_names, Recorded& recorded) {
  std::vector<RunRow> runs = runs_of_job(database, claim.run);
  std::erase_if(runs, [&](const RunRow& stored) {
    const bool is_this_attempt = are_both_dated(claim, stored.run) && !is_other_attempt(claim, stored.run);
    return !add_recorded(database, claim, stored, recorded) && !is_this_attempt;
  });
  for (const RunRow& stored : runs) {
    if (gives_names && !is_other_attempt(claim, stored.run)) name_from(database, stored, claim.run);
  }
  // This attempt's run, and one that the scheduler named before one that it did not.
  const auto fitness = [&](const RunRow& stored) {
    return std::pair(!is_other_attempt(claim, stored.run), stored.run.submitted);
  };
  return runs.empty() ? 0 : std::ranges::max_element(runs, {}, fitness)->id;
}

void save_fills(Database& database, const ClaimRow& row, Overlap overlap, Id heir, const std::vector<Portion>& own) {
  if (row.overlap != Overlap::kNone) database.prepare("DELETE FROM fills WHERE claim_id = ?").bind(row.id).run();
  if (overlap != row.overlap) {
    database.prepare("UPDATE claims SET overlap = ? WHERE id = ?").bind(static_cast<int>(overlap), row.id).run();
  }
  if (overlap == Overlap::kNone) return;
  int place = 0;
  for (const Portion& fill : remainder_of(row.claim, own)) {
    database.prepare("INSERT INTO fills VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
        .bind(row.id, place++, heir, fill.node, fill.model, fill.share, fill.time.from, fill.time.to)
        .run();
  }
}

// Of `rows`, which count together, writes the published ones, or else those of the import that is being staged.
void reconcile_together(Database& database, const std::vector<const ClaimRow*>& rows, Id published, bool staged) {
  std::vector<const Claim*> claims;
  std::vector<Id> heirs;
  std::vector<Recorded> recorded;
  for (const ClaimRow* row : rows) {
    claims.push_back(&row->claim);
    heirs.push_back(meet_runs(database, row->claim, !staged && row->replaced_by == 0, recorded.emplace_back()));
  }
  const auto own = share_out(claims, recorded);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (staged && rows[i]->import_id <= published) continue;
    const Overlap met = !staged && rows[i]->replaced_by == 0 ? Overlap::kNamed : Overlap::kUnnamed;
    save_fills(database, *rows[i], heirs[i] == 0 ? Overlap::kNone : met, heirs[i], own[i]);
  }
}

void reconcile(Database& database, const std::vector<ClaimRow>& rows) {
  if (rows.empty()) return;
  const Id published = last_published(database);
  std::vector<const ClaimRow*> now;
  std::vector<const ClaimRow*> next;
  std::map<std::string_view, Id> first_ids;
  for (const ClaimRow& row : rows) {
    if (row.import_id <= published && (row.replaced_by == 0 || row.replaced_by > published)) now.push_back(&row);
    if (row.replaced_by == 0) next.push_back(&row);
    Id& first = first_ids.try_emplace(row.claim.run.key, row.id).first->second;
    first = std::min(first, row.id);
  }
  // A staged row takes the turn of the one that it replaces, so that the others' fills still hold once it is published.
  const auto turn = [&](const ClaimRow* row) {
    return std::pair(first_ids.at(row->claim.run.key), row->claim.held.from);
  };
  std::ranges::sort(now, {}, turn);
  reconcile_together(database, now, published, false);
  if (std::ranges::none_of(next, [&](const ClaimRow* row) { return row->import_id > published; })) return;
  std::ranges::sort(next, {}, turn);
  reconcile_together(database, next, published, true);
}

std::vector<ClaimRow> claims_of(Database& database, std::string_view job, std::string_view alias,
                                std::string_view pod_uid) {
  static const std::string sql = select_claims() + " WHERE " + std::string(kOfJob);
  return read_claims(database.prepare(sql).bind(job, alias, pod_uid));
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

ClaimRow read_claim(Statement& row) {
  ClaimRow read{row.integer(), row.integer(), row.integer(), static_cast<Overlap>(row.integer())};
  Claim& claim = read.claim;
  claim.whole_job = row.integer() != 0;
  claim.held = {row.integer(), row.integer()};
  claim.devices = decode_devices(row.text());
  claim.nodes = row.text();
  claim.run = read_run(row);
  return read;
}

std::vector<ClaimRow> read_claims(Statement& rows) {
  std::vector<ClaimRow> claims;
  while (rows.next()) claims.push_back(read_claim(rows));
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
  insert.queue();
}

Id last_published(Database& database) {
  auto row = database.prepare("SELECT COALESCE(MAX(id), 0) FROM imports");
  row.next();
  return row.integer();
}

std::vector<JobOrPod> jobs_of_claims(Database& database, const std::string& condition, Id value) {
  std::vector<JobOrPod> jobs;
  auto row =
      database.prepare("SELECT DISTINCT job, CASE job WHEN '' THEN pod_uid ELSE '' END FROM claims WHERE " + condition);
  for (row.bind(value); row.next();) jobs.push_back({std::string(row.text()), std::string(row.text())});
  return jobs;
}

void reconcile_claims_of(Database& database, const JobOrPod& job) {
  reconcile(database, claims_of(database, job.job, "", job.pod_uid));
}

void reconcile_claims_of(Database& database, const Run& run) {
  if (!is_job(run)) return;
  auto rows = claims_of(database, run.owner.job, run.job_alias, run.owner.pod_uid);
  std::erase_if(rows, [&](const ClaimRow& row) { return !is_same_job(row.claim.run, run); });
  reconcile(database, rows);
}

}  // namespace gauger::ledger
