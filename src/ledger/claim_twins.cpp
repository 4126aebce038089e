#include "ledger/claim_twins.h"

#include <list>
#include <span>
#include <unordered_map>

#include "base/text.h"
#include "ledger/remainder.h"

namespace gauger::ledger {
namespace {

// A task's traits, by how many of them lead: those that say which task it is, those that it keeps while it runs, and
// those of its end.
constexpr std::size_t kIdentity = kOwnerFields.size() + 4;
constexpr std::size_t kLasting = kIdentity + 1;
constexpr std::size_t kAll = kLasting + 6;
// Keeps the cost linear where many tasks differ only in names that some of them lack.
constexpr int kMostTries = 64;
constexpr std::size_t kKeysAtOnce = 1000;

// Hashes keep a million tasks of one job small. An unknown trait is 0.
using Traits = std::array<std::uint64_t, kAll>;

struct Task {
  Traits traits{};
  // A stored row's id, or a new one's place in the batch.
  Id id = 0;
  bool finished = false;
  bool has_id = false;
  bool is_pod_or_container = false;
  bool is_paired = false;
};

std::uint64_t trait(std::string_view name) { return name.empty() ? 0 : std::hash<std::string_view>{}(name) | 1U; }
std::uint64_t trait(std::int64_t number) { return static_cast<std::uint64_t>(number) * 2 + 1; }

Task task_of(Id id, const Claim& claim) {
  const Run& run = claim.run;
  Task task{.id = id,
            .finished = run.finished,
            .has_id = run.key.find(kBeforeStart) == std::string::npos,
            .is_pod_or_container = !run.owner.pod.empty() || !run.owner.container_id.empty()};
  std::string models;
  for (const DeviceCount& devices : claim.devices) models += devices.model;
  std::size_t next = 0;
  for (const Field field : kOwnerFields) task.traits.at(next++) = trait(value_of(run.owner, field));
  for (const std::uint64_t value :
       {trait(run.job_name), trait(claim.nodes), run.submitted ? trait(*run.submitted) : 0, trait(claim.held.from),
        trait(total_of(claim)), trait(claim.held.to), trait(run.finished ? 1 : 0), trait(run.partition), trait(run.qos),
        trait(to_lower(run.state)), trait(models)}) {
    task.traits.at(next++) = value;
  }
  return task;
}

struct Rule {
  bool (*takes_new)(const Task&);
  bool (*takes_stored)(const Task&);
  std::size_t traits;
};

bool is_any(const Task& /*task*/) { return true; }
bool is_running(const Task& task) { return !task.finished; }
bool is_pod_or_container(const Task& task) { return task.is_pod_or_container; }
bool has_id(const Task& task) { return task.has_id; }

// The surest first, so that no guess takes a row that has a better twin.
constexpr std::array kRules{Rule{is_any, is_any, kAll},
                            Rule{is_running, is_running, kLasting},
                            Rule{is_any, is_running, kLasting},
                            Rule{is_running, is_any, kLasting},
                            Rule{is_pod_or_container, is_pod_or_container, kIdentity},
                            Rule{has_id, has_id, 0}};

std::vector<Task*> unpaired(std::vector<Task>& tasks, bool (*is_taken)(const Task&)) {
  std::vector<Task*> found;
  for (Task& task : tasks) {
    if (!task.is_paired && is_taken(task)) found.push_back(&task);
  }
  return found;
}

bool may_agree(const Task& one, const Task& other, std::size_t traits) {
  return std::ranges::equal(std::span(one.traits).first(traits), std::span(other.traits).first(traits),
                            [](auto mine, auto theirs) { return mine == theirs || mine == 0 || theirs == 0; });
}

// Pairs tasks that agree in the rule's traits: in all of them if `exactly`, and else in those that both know.
void pair_up(std::vector<Task>& fresh, std::vector<Task>& stored, const Rule& rule, bool exactly,
             std::vector<Twin>& twins) {
  const auto seekers = unpaired(fresh, rule.takes_new);
  const auto sought = unpaired(stored, rule.takes_stored);
  if (seekers.empty() || sought.empty()) return;

  std::array<bool, kAll> known{};
  for (std::size_t i = 0; i < rule.traits; ++i) {
    const auto knows = [i](const Task* task) { return task->traits.at(i) != 0; };
    known.at(i) = exactly || (std::ranges::all_of(seekers, knows) && std::ranges::all_of(sought, knows));
  }
  const auto digest = [&](const Task& task) {
    Traits kept{};
    std::ranges::transform(task.traits, known, kept.begin(), std::multiplies<>());
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(kept.data()), sizeof kept});
  };
  std::unordered_map<std::size_t, std::list<Task*>> alike;
  for (Task* task : sought) alike[digest(*task)].push_back(task);
  for (Task* task : seekers) {
    auto& others = alike[digest(*task)];
    auto other = others.begin();
    for (int tries = 0; other != others.end() && tries < kMostTries; ++other, ++tries) {
      if (!may_agree(*task, **other, rule.traits)) continue;
      twins[task->id].id = (*other)->id;
      task->is_paired = (*other)->is_paired = true;
      others.erase(other);
      break;
    }
  }
}

// The places of the claims that share a key.
struct KeyGroup {
  std::size_t first = 0;
  std::size_t end = 0;
  std::string key;
};

// Reads the stored rows of a key, and returns the highest number among them.
std::int64_t read_tasks(Statement& rows, const std::string& key, std::vector<Task>& tasks) {
  std::int64_t highest = 0;
  while (rows.next()) {
    const ClaimRow row = read_claim(rows);
    const std::string_view own = row.claim.run.key;
    highest = std::max(highest, own == key ? 1 : parse_number<std::int64_t>(own.substr(key.size() + 1)).value_or(1));
    tasks.push_back(task_of(row.id, row.claim));
  }
  // So that which of two equal rows is the twin does not depend on the store.
  std::ranges::sort(tasks, {}, &Task::id);
  return highest;
}

void number_new_tasks(const KeyGroup& group, std::int64_t highest, std::vector<Twin>& twins) {
  for (std::size_t place = group.first; place < group.end; ++place) {
    if (twins[place].id == 0) twins[place].number = ++highest;
  }
}

void match_groups(Database& database, const ClaimBatch& claims, const std::vector<KeyGroup>& groups,
                  std::vector<Twin>& twins) {
  static const std::string sql = select_claims() + " WHERE whole_job = 0 AND replaced_by = 0 AND run = ?1 UNION ALL " +
                                 select_claims() +
                                 " WHERE whole_job = 0 AND replaced_by = 0 AND run > ?1 || '#' AND run < ?1 || '$'";
  std::vector<Task> fresh;
  std::vector<Task> stored;
  Claim claim;
  const auto match = [&](std::size_t i, Statement& rows) {
    fresh.clear();
    stored.clear();
    const std::int64_t highest = read_tasks(rows, groups[i].key, stored);
    if (!stored.empty()) {
      for (std::size_t place = groups[i].first; place < groups[i].end; ++place) {
        claims.unpack(place, claim);
        fresh.push_back(task_of(static_cast<Id>(place), claim));
      }
      for (const Rule& rule : kRules) {
        for (const bool exactly : {true, false}) pair_up(fresh, stored, rule, exactly, twins);
      }
    }
    number_new_tasks(groups[i], highest, twins);
  };
  database.ask_each(sql, groups.size(), [&](std::size_t i, Statement& rows) { rows.bind(groups[i].key); }, match);
}

}  // namespace

std::vector<Twin> find_twins(Database& database, const ClaimBatch& claims) {
  const Transaction reading(database, Database::Access::kRead);
  // A server would plan the query for a key's tasks anew each time, which takes five times as long as running it.
  if (database.is_postgres()) {
    database.execute("SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL enable_seqscan = off");
  }
  const bool knows_tasks = database.prepare("SELECT run FROM claims WHERE whole_job = 0 ORDER BY run LIMIT 1").next();
  std::vector<Twin> twins(claims.size());
  std::vector<KeyGroup> groups;
  Claim claim;
  for (std::size_t first = 0, end = 0; first < claims.size(); first = end) {
    for (end = first + 1; end < claims.size() && claims.repeats(end);) ++end;
    if (knows_tasks) claims.unpack(first, claim);
    if (knows_tasks && !claim.whole_job) {
      groups.push_back({first, end, claim.run.key});
    } else {
      number_new_tasks({first, end}, 0, twins);
    }
    if (groups.size() == kKeysAtOnce || end == claims.size()) {
      match_groups(database, claims, groups, twins);
      groups.clear();
    }
  }
  return twins;
}

void number_key(std::string& key, const Twin& twin) {
  if (twin.number > 1) key.append("#").append(std::to_string(twin.number));
}

}  // namespace gauger::ledger
