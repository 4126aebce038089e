#include "report/findings.h"

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "ledger/conduct_reader.h"
#include "ledger/tally.h"
#include "report/finding_words.h"
#include "report/suspects.h"
#include "views/findings_text.h"
#include "wire/findings_json.h"

namespace gauger::report {
namespace {

// These bound the memory, whatever the window.
constexpr std::size_t kRunsAtOnce = 1000;
constexpr std::size_t kStintsInDetailAtOnce = 2000;
// Far more than an agent takes to write or to ship.
constexpr Seconds kStillGoingOn = 15 * kMinute;

// The parameters that only findings have.
struct FindingChoice {
  // None means all.
  std::vector<FindingKind> kinds;
  bool by_cost = false;

  explicit FindingChoice(const Parameters& parameters) {
    for (const auto& [name, list] : parameters) {
      if (name != "kind") continue;
      for (const auto part : split(list, ',')) kinds.push_back(finding_kind_named(trim(part)));
    }
    const std::string rank = only_value(parameters, "rank").value_or("hours");
    if (rank != "hours" && rank != "cost") throw UsageError("rank is hours or cost, not " + quote(rank));
    by_cost = rank == "cost";
  }

  bool wants(FindingKind kind) const { return kinds.empty() || std::ranges::count(kinds, kind) > 0; }

  // What has no price comes after all that has one.
  bool comes_before(const Finding& one, const Finding& other) const {
    const auto size_of = [&](const Bill& lost) {
      return std::tuple(by_cost && lost.priced > 0, by_cost ? lost.charge : 0, lost.amounts.allocated);
    };
    if (size_of(one.lost) != size_of(other.lost)) return size_of(one.lost) > size_of(other.lost);
    return std::tie(one.kind, one.run.key, one.nodes, one.device_uuid, one.gang) <
           std::tie(other.kind, other.run.key, other.nodes, other.device_uuid, other.gang);
  }
};

ledger::Query without_groups(ledger::Query query, bool only_of_runs) {
  query.by.clear();
  if (only_of_runs) std::erase_if(query.where, [](const auto& filter) { return filter.field > Field::kRun; });
  return query;
}

ledger::Item item_of_run(const Run& run) {
  ledger::Item item{.amounts = {.allocated = 1}};
  for (const Field field : kRunFields) item[field] = value_of(run, field);
  return item;
}

// The findings of a gang's pods, which are listed as one.
struct HalfStartedGang {
  Finding finding;
  Judgement found;

  void add(const Finding& of_pod, const Judgement& pod) {
    if (found.pods == 0) finding = {.kind = of_pod.kind, .run = of_pod.run, .time = of_pod.time, .gang = of_pod.gang};
    for (const Field field : kRunFields) {
      if (value_of(finding.run, field) != value_of(of_pod.run, field)) value_of(finding.run, field).clear();
    }
    finding.run.key.clear();
    finding.run.finished = finding.run.finished && of_pod.run.finished;
    finding.time = spanning(finding.time, of_pod.time);
    finding.lost += of_pod.lost;
    std::vector<std::string> nodes;
    std::ranges::set_union(finding.nodes, of_pod.nodes, std::back_inserter(nodes));
    finding.nodes = std::move(nodes);
    add_to_gang(found, pod);
  }
};

// A run is judged as a whole. The window and the filters only choose which of its lost hours count.
class Inquiry {
 public:
  Inquiry(ledger::Database& database, const Request& request, const FindingChoice& choice, Interval window,
          FindingList& list)
      : request_(request),
        rules_(request.rules),
        choice_(choice),
        window_(window),
        list_(list),
        of_hours_(without_groups(request.query, false)),
        of_runs_(without_groups(request.query, true)),
        hours_tally_(of_hours_),
        runs_tally_(of_runs_),
        periods_(window, hours_tally_.fields(), of_hours_.zone, of_hours_.prices),
        reader_(database,
                {std::max<Seconds>(window.from - rules_.gone_idle_after, 0), window.to + rules_.gone_idle_after}) {}

  void run() {
    const auto ids = reader_.runs_of({.periods = periods_, .job = of_runs_.job});
    for (std::size_t first = 0; first < ids.size(); first += kRunsAtOnce) {
      examine(reader_.read_runs(std::span(ids).subspan(first, std::min(kRunsAtOnce, ids.size() - first))));
    }
    if (choice_.wants(FindingKind::kDeviceFault) && runs_tally_.is_wanted(item_of_run({}))) {
      for (const Conduct& device : reader_.read_down_time(window_)) {
        if (const auto found = judge_down_time(device, window_, rules_)) enter(device, *found);
      }
    }
    for (auto& [id, gang] : gangs_) keep_if_enough(std::move(gang.finding), gang.found);
    rank();
  }

 private:
  void examine(std::vector<Conduct> conducts) {
    std::erase_if(conducts, [&](const Conduct& one) { return !runs_tally_.is_wanted(item_of_run(one.run)); });
    reader_.read_stints(conducts);
    std::erase_if(conducts, [&](const Conduct& one) { return !may_lose_enough(one); });
    const auto suspicions = suspicions_of(conducts);

    std::vector<Conduct> suspects;
    std::vector<Stint*> detailed;
    for (std::size_t i = 0; i < conducts.size(); ++i) {
      if (suspicions[i] == Suspicion::kNone) continue;
      Conduct& conduct = suspects.emplace_back(std::move(conducts[i]));
      for (Stint& stint : conduct.stints) {
        const bool was_short = !overlapping(conduct.shortfalls.times, stint.time).empty();
        if (stint.is_blurred() && (suspicions[i] == Suspicion::kAllBuckets || is_cut(stint) || was_short)) {
          detailed.push_back(&stint);
        }
      }
      if (detailed.size() >= kStintsInDetailAtOnce) judge_all(std::exchange(suspects, {}), std::exchange(detailed, {}));
    }
    judge_all(std::move(suspects), detailed);
  }

  bool may_lose_enough(const Conduct& conduct) const {
    // Its gang's pods count together.
    if (!overlapping(conduct.shortfalls.times, window_).empty()) return true;
    DeviceTime most = 0;
    for (const Stint& stint : conduct.stints) {
      if (!stint.time.within(window_).empty()) most += stint.usage.held() - stint.usage.used + stint.usage.burst;
    }
    return is_enough(most);
  }

  bool is_enough(DeviceTime lost) const { return lost > 0 && in_device_hours(lost) >= rules_.least_hours; }

  std::vector<Suspicion> suspicions_of(std::span<const Conduct> conducts) {
    std::vector<Suspicion> suspicions;
    std::vector<const Stint*> probed;
    for (const Conduct& conduct : conducts) {
      if (suspicions.emplace_back(suspect(conduct, window_, rules_)) == Suspicion::kAllBuckets) continue;
      std::ranges::copy(stints_to_probe(conduct, rules_), std::back_inserter(probed));
    }
    if (probed.empty()) return suspicions;
    const auto idle = reader_.idle_at_steps(probed, probe_step(rules_), rules_.idle_ratio);
    const auto was_idle = [&](const Stint& stint) { return std::ranges::binary_search(idle, stint.span_id); };
    for (std::size_t i = 0; i < conducts.size(); ++i) {
      if (std::ranges::any_of(conducts[i].stints, was_idle)) suspicions[i] = Suspicion::kAllBuckets;
    }
    return suspicions;
  }

  // By the window's edge, a new price or the calendar.
  bool is_cut(const Stint& stint) const {
    const auto periods = periods_.touching(stint.time);
    return !periods.empty() && stint.time.within(periods.front()) != stint.time;
  }

  void judge_all(std::vector<Conduct> suspects, const std::vector<Stint*>& detailed) {
    reader_.read_buckets(detailed);
    reader_.read_elsewhere(suspects);
    reader_.seek_earlier_use(suspects, rules_.idle_ratio);
    for (const Conduct& conduct : suspects) {
      for (const Judgement& found : judge(conduct, window_, rules_)) {
        if (choice_.wants(found.kind)) enter(conduct, found);
      }
    }
  }

  // Those of a stint in one period are joined, as they are filtered and priced alike.
  std::vector<std::pair<const Interval*, Loss>> by_period(const std::vector<Loss>& losses) const {
    std::vector<std::pair<const Interval*, Loss>> parts;
    for (const Loss& loss : losses) {
      for (const Interval& period : periods_.touching(loss.time)) {
        const Interval time = loss.time.within(period);
        if (parts.empty() || parts.back().first != &period || parts.back().second.stint != loss.stint) {
          parts.push_back({&period, {loss.stint, time}});
        }
        const auto up_to = [&](Seconds end) { return prorate(loss.amount, end - loss.time.from, loss.time.length()); };
        Loss& part = parts.back().second;
        part.time = spanning(part.time, time);
        part.amount += static_cast<std::int64_t>(up_to(time.to) - up_to(time.from));
      }
    }
    return parts;
  }

  void enter(const Conduct& conduct, const Judgement& found) {
    const Run& run = conduct.run;
    Finding finding{.kind = found.kind, .time = {kEndOfTime, 0}};
    std::set<std::string_view> nodes;
    ledger::Item item = item_of_run(run);
    for (const auto& [period, loss] : by_period(found.losses)) {
      const BookedDevice& device = *loss.stint->device;
      item[Field::kNode] = device.node;
      item[Field::kDevice] = device.uuid;
      item[Field::kModel] = device.model;
      for (const Field field : {Field::kDate, Field::kWeek, Field::kMonth})
        item[field] = periods_.label(*period, field);
      item.time = loss.time;
      item.amounts.allocated = loss.amount;
      if (!hours_tally_.is_wanted(item)) continue;
      finding.lost += hours_tally_.bill_of(item);
      finding.time = spanning(finding.time, loss.time);
      nodes.insert(device.node);
    }
    if (nodes.empty()) return;
    finding.run = run;
    finding.nodes.assign(nodes.begin(), nodes.end());
    if (found.kind != FindingKind::kGangWait) return keep_if_enough(std::move(finding), found);
    finding.gang = conduct.shortfalls.gang;
    gangs_[{run.owner.cluster, finding.gang}].add(finding, found);
  }

  void keep_if_enough(Finding finding, const Judgement& found) {
    if (!is_enough(finding.lost.amounts.allocated)) return;
    if (found.kind == FindingKind::kDeviceFault) finding.device_uuid = found.devices.front()->uuid;
    finding.ongoing = !finding.run.finished && found.until >= request_.now - kStillGoingOn && !has_recovered(found);
    put_into_words(finding, found, of_hours_.zone);
    keep(std::move(finding));
  }

  static bool has_recovered(const Judgement& found) {
    return found.fault != nullptr && found.fault->time.to != kEndOfTime;
  }

  void keep(Finding finding) {
    ++list_.count;
    list_.lost += finding.lost;
    list_.findings.push_back(std::move(finding));
    if (request_.limit && list_.findings.size() / 2 > *request_.limit) rank();
    if (list_.findings.size() > request_.query.most_rows) {
      throw UsageError("there are more than " +
                       count_of(static_cast<std::int64_t>(request_.query.most_rows), "finding") +
                       "; ask for a shorter window, or give a limit");
    }
  }

  void rank() {
    std::ranges::sort(list_.findings,
                      [&](const auto& one, const auto& other) { return choice_.comes_before(one, other); });
    if (request_.limit && list_.findings.size() > *request_.limit) list_.findings.resize(*request_.limit);
  }

  const Request& request_;
  const FindingRules& rules_;
  const FindingChoice& choice_;
  Interval window_;
  FindingList& list_;
  ledger::Query of_hours_;
  ledger::Query of_runs_;
  ledger::Tally hours_tally_;
  ledger::Tally runs_tally_;
  ledger::Periods periods_;
  ledger::ConductReader reader_;
  // By cluster and gang.
  std::map<std::pair<std::string, std::string>, HalfStartedGang> gangs_;
};

}  // namespace

FindingList findings_of(ledger::Ledger& ledger, const Request& request) {
  const FindingChoice choice(request.parameters);
  ledger::Database& database = ledger.database();
  const ledger::Transaction moment(database, ledger::Database::Access::kRead);
  const auto books = ledger::extent_of(database);
  FindingList list{.window = ledger::window_of(request.query, books),
                   .currency = request.query.prices.currency,
                   .simulated = ledger.is_simulated().value_or(false)};
  if (books && !list.window->within(*books).empty()) {
    Inquiry(database, request, choice, list.window->within(*books), list).run();
  }
  return list;
}

std::string answer_findings(ledger::Ledger& ledger, const Request& request) {
  const FindingList list = findings_of(ledger, request);
  const settings::Zone& zone = request.query.zone;
  if (request.format == Format::kText) return views::findings_text(list, zone);
  return request.format == Format::kCsv ? views::findings_csv(list, zone) : wire::findings_json(list, zone);
}

}  // namespace gauger::report
