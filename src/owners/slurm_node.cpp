#include "owners/slurm_node.h"

#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/host_name.h"
#include "base/text.h"

namespace gauger::owners {
namespace {

using State = CollectorStatus::State;

constexpr std::uint64_t kPollsBetweenChecks = 5;
constexpr int kSlowestPolls = 8;
// Past this many, one question about all jobs is cheaper than one about each.
constexpr std::size_t kMostSingleQuestions = 16;
constexpr Duration kLongestBetweenFullQuestions = std::chrono::hours{1};
constexpr std::size_t kLongestMigMinors = 4 << 20;

}  // namespace

SlurmNode::SlurmNode(SlurmOptions options, SlurmInstallation slurm, const Clock& clock)
    : options_(std::move(options)),
      slurm_(std::move(slurm)),
      client_(slurm_.run),
      clock_(clock),
      cgroups_(options_.sys_root, options_.proc_root),
      cgroup_node_(options_.node.empty() ? short_host_name() : options_.node),
      heading_{.status = {.name = "slurm", .state = State::kFailing, .detail = "Slurm has not answered yet"}} {
  try {
    slurm_.find_conf();
  } catch (const NotFound& absence) {
    report(State::kAbsent, absence.what());
  }
}

Duration SlurmNode::poll() {
  look_at_cgroups();
  JobIds news;
  {
    const std::lock_guard lock(mutex_);
    news.swap(news_);
    awaiting_answer_ = awaiting_answer_ || !news.empty();
    dormant_ = dormant_ && news.empty();
  }
  try {
    if (!dormant_ && (!node_.empty() || connect())) follow(std::move(news));
    failures_in_a_row_ = 0;
  } catch (const NotFound& absence) {
    report(State::kAbsent, absence.what());
  } catch (const std::exception& error) {
    row_.reset();
    failures_in_a_row_ = std::min(failures_in_a_row_ + 1, kSlowestPolls);
    report(State::kFailing, error.what());
  }

  const std::lock_guard lock(mutex_);
  awaiting_answer_ = false;
  controller_away_ = failures_in_a_row_ > 0;
  heading_.status.errors += controller_away_ ? 1 : 0;
  const bool idle = node_.empty() && !controller_away_;
  return options_.poll_interval * (idle ? kSlowestPolls : std::max(failures_in_a_row_, 1));
}

bool SlurmNode::connect() {
  conf_folder_ = slurm_.find_conf();
  const std::vector<std::string> names = options_.node.empty() ? client_.node_names() : std::vector{options_.node};
  if (names.size() > 1) {
    dormant_ = true;
    report(State::kFailing,
           "Slurm has " + count_of(std::ssize(names), "node") + " on this host; choose one with --node-name");
    return false;
  }
  // A dynamic node is not in slurm.conf, and has its host's name.
  const std::string name = names.empty() ? short_host_name() : names.front();
  if (!client_.node(name)) {
    dormant_ = true;
    throw NotFound("no Slurm partition has a node " + quote(name) + "; if this is one, give its name with --node-name");
  }
  cluster_ = client_.cluster();
  node_ = name;
  {
    const std::lock_guard lock(mutex_);
    heading_.cluster = cluster_.name;
    heading_.node = cgroup_node_ = node_;
  }
  look_at_cgroups();
  return true;
}

void SlurmNode::follow(JobIds news) {
  const Seconds asked_at = now();
  const std::optional<NodeRow> before = std::exchange(row_, client_.node(node_));
  if (!row_) throw Error("no Slurm partition has the node " + node_ + " any more");
  const bool changed = before != row_;
  // gres.conf may have been mended.
  if (with_book([](JobBook& book) { return book.lacks_grants(); })) read_layout();

  const Doubt doubt = changed                               ? Doubt::kWithDevices
                      : ++polls_ % kPollsBetweenChecks == 0 ? Doubt::kUnwatched
                                                            : Doubt::kEnding;
  const auto explained = [&](JobBook& book) { return book.explains(*row_); };
  const bool was_explained = with_book(explained);
  news.merge(with_book([&](JobBook& book) { return book.jobs_in(doubt); }));

  bool ask_all = !before || (changed && news.size() > kMostSingleQuestions) ||
                 clock_.uptime() - asked_about_all_at_ > kLongestBetweenFullQuestions;
  if (!ask_all) {
    ask_about(news);
    // A job that has no cgroup here shows only as use that the others do not explain.
    ask_all = (changed || was_explained) && !with_book(explained);
  }
  if (ask_all) ask_about_all();
  if (!changed) with_book([&](JobBook& book) { book.record_unchanged(asked_at); });

  if (cluster_.private_jobs && ::geteuid() != 0 && !with_book(explained)) {
    report(State::kFailing, "PrivateData hides other users' jobs; run gauger as root or as a Slurm operator");
  } else {
    report(State::kWorking, cluster_.version);
  }
}

void SlurmNode::ask_about(const JobIds& jobs) {
  for (const std::string& job : jobs) {
    if (auto row = client_.job(job, node_)) {
      record(*std::move(row));
    } else {
      with_book([&](JobBook& book) { book.record_gone(job, now()); });
    }
  }
}

void SlurmNode::ask_about_all() {
  JobIds unlisted = with_book([](JobBook& book) { return book.jobs_in(Doubt::kAll); });
  for (JobRow& row : client_.all_jobs(node_)) {
    unlisted.erase(row.run.owner.job);
    record(std::move(row));
  }
  // A job leaves the node's list when it is requeued, and for as long as only its other nodes are completing.
  ask_about(unlisted);
  asked_about_all_at_ = clock_.uptime();
}

void SlurmNode::record(JobRow row) {
  row.run.owner.cluster = cluster_.name;
  row.run.key = slurm_run_key(cluster_.name, row.run.owner.job, *row.run.submitted);
  std::optional<JobBook::Holdings> holdings;
  if (with_book([&](JobBook& book) { return book.lacks_holdings(row); })) holdings = holdings_of(row.run);
  with_book([&](JobBook& book) { book.record(row, std::move(holdings), now()); });
}

// One job's trouble does not keep us from the others.
JobBook::Holdings SlurmNode::holdings_of(const Run& run) {
  try {
    JobResources resources = client_.resources(run, node_);
    if (!resources.gres.empty()) read_layout();
    return {.resources = std::move(resources)};
  } catch (const Error& error) {
    const std::lock_guard lock(mutex_);
    ++heading_.status.errors;
    return {.fault = error.what()};
  }
}

void SlurmNode::read_layout() {
  const auto mig_minors = try_read_file(options_.proc_root / "driver/nvidia-caps/mig-minors", kLongestMigMinors);
  GresLayout layout{.configured = row_->configured, .mig_minors = parse_mig_minors(mig_minors.value_or(""))};
  std::string fault;
  try {
    layout.conf = read_gres_conf(conf_folder_ / "gres.conf", node_, cluster_.name);
  } catch (const Error& error) {
    fault = error.what();
  }
  const std::lock_guard lock(mutex_);
  layout_ = std::move(layout);
  layout_fault_ = std::move(fault);
}

void SlurmNode::report(State state, std::string detail) {
  const std::lock_guard lock(mutex_);
  heading_.status.state = state;
  heading_.status.detail = std::move(detail);
}

void SlurmNode::look_at_cgroups() {
  const std::lock_guard lock(mutex_);
  JobIds jobs = cgroups_.list(cgroup_node_);
  // After an outage every job is asked about anyway.
  if (!controller_away_) std::ranges::set_symmetric_difference(jobs, cgroup_jobs_, std::inserter(news_, news_.end()));
  book_.record_cgroups(jobs, now());
  cgroup_jobs_ = std::move(jobs);
}

bool SlurmNode::has_news() const {
  const std::lock_guard lock(mutex_);
  return !controller_away_ && (awaiting_answer_ || !news_.empty());
}

Schedule SlurmNode::schedule(const std::vector<DeviceInfo>& devices) {
  const std::lock_guard lock(mutex_);
  if (controller_away_) book_.presume_ends();
  Schedule schedule = heading_;
  const std::string fault = book_.find_grants([&](const std::vector<Gres>& held) {
    if (!layout_fault_.empty()) throw Error(layout_fault_);
    return grants_for(held, layout_, devices);
  });
  schedule.allocations = book_.allocations(now());
  if (!fault.empty() && schedule.status.state == State::kWorking) {
    schedule.status.state = State::kFailing;
    schedule.status.detail = fault;
  }
  return schedule;
}

}  // namespace gauger::owners
