#include "ledger/run_store.h"

#include "ledger/batches.h"
#include "ledger/gang_store.h"
#include "ledger/span_store.h"

namespace gauger::ledger {
namespace {

const std::string& select_runs() {
  static const std::string sql = "SELECT id, " + run_columns() + " FROM runs WHERE ";
  return sql;
}

std::string model_of(Database& database, Id device_id) {
  auto row = database.prepare("SELECT model FROM devices WHERE id = ?");
  return row.bind(device_id).next() ? std::string(row.text()) : std::string();
}

}  // namespace

std::optional<RunRow> find_run(Database& database, std::string_view key) {
  static const std::string sql = select_runs() + "run = ?";
  auto row = database.prepare(sql);
  if (!row.bind(key).next()) return std::nullopt;
  return RunRow{row.integer(), read_run(row)};
}

std::map<Id, Run> runs_numbered(Database& database, const std::set<Id>& ids) {
  std::map<Id, Run> runs;
  in_batches(database, {select_runs() + "id IN (", "?", ")"}, ids, kBindItself, [&](Statement& row) {
    while (row.next()) {
      Run& run = runs[row.integer()];
      run = read_run(row);
    }
  });
  return runs;
}

bool has_jobs(Database& database) {
  return database.prepare("SELECT 1 FROM runs WHERE job <> '' UNION ALL SELECT 1 FROM runs WHERE pod_uid <> '' LIMIT 1")
      .next();
}

bool is_same_job(const Run& one, const Run& other) {
  const auto match = [&](Field field) {
    return !value_of(one, field).empty() && value_of(one, field) == value_of(other, field);
  };
  return may_be_equal(one.owner.cluster, other.owner.cluster) && may_be_equal(one.owner.pod_uid, other.owner.pod_uid) &&
         (match(Field::kJob) || match(Field::kJobAlias) || match(Field::kPodUid));
}

std::vector<RunRow> runs_of_job(Database& database, const Run& run) {
  static const std::string sql = select_runs() + std::string(kOfJob);
  std::vector<RunRow> runs;
  auto row = database.prepare(sql);
  for (row.bind(run.owner.job, run.job_alias, run.owner.pod_uid); row.next();) {
    runs.push_back({row.integer(), read_run(row)});
  }
  std::erase_if(runs, [&](const RunRow& found) { return !is_same_job(found.run, run); });
  return runs;
}

Run brought_up_to_date(const Run& stored, const Run& news) {
  // Only a scheduler's record may change a name. A container's processes come and go, and its first user stays.
  const bool overrules = news.submitted && (news.finished || !stored.finished);
  Run merged = overrules ? news : stored;
  fill_unknown(merged, overrules ? stored : news);
  // An agent that starts anew reads an ended pod's payers from the labels of today.
  if (stored.finished && !stored.owner.pod_uid.empty()) {
    for (const Field payer : {Field::kUser, Field::kAccount}) {
      if (!value_of(stored, payer).empty()) value_of(merged, payer) = value_of(stored, payer);
    }
  }
  return merged;
}

bool have_same_grouping(const Run& one, const Run& other) {
  return std::ranges::all_of(kGroupingFields,
                             [&](Field field) { return value_of(one, field) == value_of(other, field); });
}

RunRow save_run(Database& database, const Run& run) {
  const auto stored = find_run(database, run.key);
  if (!stored) {
    static const std::string sql =
        "INSERT INTO runs (" + run_columns() + ") VALUES (" + placeholders(kRunColumnCount) + ") RETURNING id";
    Run named = run;
    if (!run.owner.pod_uid.empty()) {
      for (const auto& [key, gang] : take_gang_names(database, {run.key})) named.owner.gang = gang;
    }
    auto insert = database.prepare(sql);
    bind_run(insert, named);
    insert.next();
    return {insert.integer(), named};
  }

  const Run merged = brought_up_to_date(stored->run, run);
  rename_run(database, *stored, merged);
  return {stored->id, merged};
}

void rename_run(Database& database, const RunRow& stored, const Run& names) {
  if (names == stored.run) return;
  static const std::string sql =
      "UPDATE runs SET revision = 0, (" + run_columns() + ") = (" + placeholders(kRunColumnCount) + ") WHERE id = ?";
  auto update = database.prepare(sql);
  bind_run(update, names);
  update.bind(stored.id).run();

  if (have_same_grouping(names, stored.run)) return;
  for (const SpanRow& span : read_spans(database.prepare(select_spans() + " WHERE run_id = ?").bind(stored.id))) {
    regroup_span(database, span, grouping_of(database, names, span.device_id));
  }
}

Id grouping_of(Database& database, const Run& run, Id device_id) {
  return grouping_with_model(database, run, model_of(database, device_id));
}

Id grouping_with_model(Database& database, const Run& run, std::string_view model) {
  static const std::string columns = "(" + columns_of(kGroupingFields) + ", model)";
  static const std::string values = "(" + placeholders(kGroupingFields.size() + 1) + ")";
  static const std::string select = "SELECT id FROM groupings WHERE " + columns + " = " + values;
  // Another shipment may add the same one between the first two.
  static const std::array attempts{
      select, "INSERT INTO groupings " + columns + " VALUES " + values + " ON CONFLICT DO NOTHING RETURNING id",
      select};
  for (const std::string& sql : attempts) {
    auto row = database.prepare(sql);
    for (const Field field : kGroupingFields) row.bind(value_of(run, field));
    if (row.bind(model).next()) return row.integer();
  }
  database.fail();
}

}  // namespace gauger::ledger
