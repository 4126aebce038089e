#include "unit/ledger/history.h"

namespace gauger::test {
namespace {

constexpr Seconds kSchedulersLag = 3 * kMinute;
constexpr Seconds kLongestOutage = 90 * kMinute;
constexpr Seconds kRecordsKept = 2 * kHour;
constexpr int kPhysicalDevices = 5;
constexpr std::array kUsers{"ada", "bob", "cy"};

}  // namespace

History::History(unsigned seed) : random_(seed) {
  for (const char* uuid : {"whole", "shared", "open", "frail", "cut"}) books.add_device(uuid);
  books.add_slice("three", 428'571);
  books.add_slice("two", 285'714);
  plan_jobs("whole", kWhole, kWhole);
  plan_jobs("shared", 250'000, kWhole);
  plan_jobs("shared", 500'000, kWhole);
  plan_jobs("three", kWhole, 428'571);
  plan_jobs("two", kWhole, 285'714);

  books.tick();
  while (books.now() < kTime.to) {
    if (books.now() > kTime.from && books.now() + kRecordsKept < kTime.to && one_in(150)) {
      sit_out();
    } else if (one_in(10)) {
      shuffle_users();
    }
    watch_one_interval();
    if (one_in(8)) books.post();
    if (one_in(400)) import_dump();
  }
  import_dump();
  books.post();
  // The first day's buckets become hours.
  while (ledger::merge_old_buckets(books.ledger, kStart + kDay + ledger::kQuarterHoursKept)) {
  }
}

void History::plan_jobs(const std::string& uuid, Share granted, Share fraction) {
  for (Seconds start = kStart + between(1, kHour);;) {
    const Seconds end = start + between(10 * kMinute, one_in(4) ? 20 * kHour : kHour);
    if (end + kHour > kTime.to) return;
    const std::string id = std::to_string(jobs_.size());
    const Job& job =
        jobs_.emplace_back(Job{.record = {job_run(id, kUsers.at(between(0, 2)), start), start, end, {{uuid, granted}}},
                               .share = granted * fraction / kWhole,
                               .pid = one_in(4) ? 0 : ++last_pid_,
                               .has_second_node = one_in(3)});
    Truth truth{{{Field::kJob, id}, {Field::kNode, "n1"}}, {start, end}, job.share};
    truth.labels[Field::kUser] = job.record.run.owner.user;
    truth.labels[Field::kAccount] = job.record.run.owner.account;
    truth.labels[Field::kPartition] = "batch";
    holdings.push_back(truth);
    truth.labels[Field::kNode] = "n2";
    if (job.has_second_node) holdings.push_back(truth);
    start = end + (one_in(2) ? 0 : between(1, 2 * kHour));
  }
}

// Processes are seen at once, and the scheduler's records only after its lag.
void History::show_jobs() {
  const Seconds now = books.now();
  const Seconds known = now - kSchedulersLag;
  books.seen.schedule.allocations.clear();
  for (const Job& job : jobs_) {
    const Owner& owner = job.record.run.owner;
    const bool runs = job.record.start <= now && now < *job.record.end;
    if (job.pid != 0 && runs != books.seen.identities.contains(job.pid)) {
      books.end_process(job.pid);
      const ProcessReading reading{.pid = job.pid, .memory_bytes = between(1, 100)};
      if (runs) {
        books.start_process(job.record.grants[0].device_uuid, reading, {{.user = owner.user, .slurm_job = owner.job}});
      }
    }
    if (job.record.start > known || *job.record.end + kRecordsKept < now) continue;
    books.seen.schedule.allocations.emplace_back(job.record).end.reset();
    if (*job.record.end <= known) books.end_job(owner.job, job.record.end);
  }
}

void History::shuffle_users() {
  const std::string user = kUsers.at(between(0, 1));
  const auto own =
      std::ranges::find_if(users_, [&](const auto& one) { return books.seen.identities[one.first].user == user; });
  if (own != users_.end()) {
    books.end_process(own->first);
    users_.erase(own);
  } else {
    books.start_process("open", {.pid = ++last_pid_, .utilization_ratio = 0.5}, {{.user = user}});
    users_[last_pid_] = 0;
  }
}

void History::note_user(int pid, Interval time, Share share, std::vector<Truth>& list) const {
  list.push_back({{{Field::kUser, books.seen.identities.at(pid).user}, {Field::kNode, "n1"}}, time, share});
}

void History::watch_one_interval() {
  const Interval time{books.now(), std::min(books.now() + kInterval, kTime.to)};
  books.pause(time.length());
  show_jobs();
  for (DeviceSample& device : books.seen.sample.devices) {
    if (one_in(10)) device.readings.utilization_ratio = static_cast<double>(between(0, 100)) / 100;
    if (one_in(100)) device.readings.utilization_ratio.reset();
    device.readings.power_watts = one_in(20) ? std::nullopt : std::optional<double>(between(50, 400));
  }
  Health& health = books.device("frail").readings.health;
  if (one_in(50)) health = one_in(2) ? Health::kFailure : Health::kHealthy;
  books.tick();

  capacity.push_back({{}, time, kPhysicalDevices * kWhole});
  if (health == Health::kFailure) down.push_back({{}, time, kWhole});
  const Share percent = std::llround(books.device("open").readings.utilization_ratio.value_or(0) * 100);
  for (auto& [pid, share] : users_) {
    share = kWhole / std::ssize(users_);
    note_user(pid, time, share, holdings);
    note_user(pid, time, share * percent / 100, busy);
  }
}

void History::sit_out() {
  const Interval time{books.now(), books.now() + between(3 * kInterval + 1, kLongestOutage)};
  if (one_in(2)) {
    books.be_off_for(time.length());
  } else {
    books.pause(time.length());
  }
  shuffle_users();
  for (const auto& [pid, share] : users_) note_user(pid, time, share, holdings);
  show_jobs();
  books.tick();
}

void History::import_dump() {
  const Seconds now = books.now();
  std::vector<Claim> dump;
  for (const Job& job : jobs_) {
    // Most jobs of one node are in no dump, so that the agent alone has to get them right.
    const bool is_dumped = job.has_second_node || (now < kTime.to && one_in(16));
    if (job.record.start >= now || !is_dumped) continue;
    const Owner& owner = job.record.run.owner;
    const Interval time{job.record.start - kStart, std::min(*job.record.end, now) - kStart};
    dump.push_back(job.has_second_node ? job_claim(owner.job, owner.user, time, 2 * job.share, "n[1-2]")
                                       : job_claim(owner.job, owner.user, time, job.share));
    dump.back().run.finished = *job.record.end <= now;
  }
  books.import(dump);
}

}  // namespace gauger::test
