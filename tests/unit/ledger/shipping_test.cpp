#include "ledger/shipping.h"

#include <list>
#include <random>
#include <thread>

#include "base/text.h"
#include "ledger/courier.h"
#include "ledger/merging.h"
#include "ledger/revisions.h"
#include "unit/ledger/books.h"

namespace gauger::test {
namespace {

using ledger::Courier;
using Sheet = std::map<std::string, Amounts>;

// Adds a ledger's report to `sheet`, with its fleet. Peaks are left out, as they do not add up.
void add_report(Sheet& sheet, Ledger& books, const Query& query) {
  const Report report = ledger::report_of(books, query);
  for (const ReportRow& row : report.rows) sheet[join(row.labels, " ")] += row.bill.amounts;
  sheet["(capacity)"] += report.fleet.capacity.amounts;
  sheet["(held)"].allocated += report.fleet.allocated;
  sheet["(down)"].allocated += report.fleet.down;
  for (auto& [labels, amounts] : sheet) amounts.peak_memory_bytes.reset();
  std::erase_if(sheet, [](const auto& row) { return row.second == Amounts{}; });
}

Sheet sheet_of(Ledger& books, const Query& query = {.by = {Field::kRun, Field::kDevice}}) {
  Sheet sheet;
  add_report(sheet, books, query);
  return sheet;
}

std::int64_t count_in(Ledger& books, const std::string& rows) {
  auto row = books.database().prepare("SELECT COUNT(*) FROM " + rows);
  row.next();
  return row.integer();
}

// On the store that the tests are run on.
struct HubBooks {
  HubBooks() { ledger.database().execute(ledger.database().is_postgres() ? "SELECT 1" : "PRAGMA synchronous = OFF"); }

  Courier courier(std::size_t piece_bytes = Courier::kPieceBytes) {
    return Courier([this](std::string_view body) { return ledger::receive_shipment(ledger, body); }, piece_bytes);
  }

  void take_all_of(Ledger& books, std::size_t piece_bytes = Courier::kPieceBytes) {
    for (Courier one = courier(piece_bytes); one.ship_piece(books);) {
    }
  }

  Scratch scratch;
  std::filesystem::path place = new_store(scratch);
  Ledger ledger{place, Ledger::Access::kWrite};
};

// A node whose ledger can be put back or thrown away. It is always a file, as an agent's is.
class ShippingNode : public Node {
 public:
  static constexpr Seconds kTick = 2 * kMinute;

  explicit ShippingNode(const std::string& name = "n1") : Node(kTick) {
    seen.node = name;
    for (const char* uuid : {"whole", "open", "frail", "cut"}) add_device(name + uuid).readings.power_watts = 100;
    add_slice(name + "slice", 428'571);
    start_on(scratch_.path() / "first.db");
  }

  Ledger& books() { return *books_; }
  void post() { ledger::post(*books_, take()); }

  void work_for(Seconds length) {
    run_for(length);
    post();
  }

  std::filesystem::path back_up() {
    const std::string file = scratch_.path() / (std::to_string(++copies_) + ".db");
    books_->database().prepare("VACUUM INTO ?").bind(file).run();
    return file;
  }

  void start_on(const std::filesystem::path& file) {
    books_.emplace(file, Ledger::Access::kWrite).database().execute("PRAGMA synchronous = OFF");
    ledger::skip_revisions(*books_, seen.time);
    restart(books_->booked_until());
  }

  void start_again() { start_on(std::filesystem::path(books_->database().location())); }
  void start_anew() { start_on(scratch_.path() / (std::to_string(++copies_) + ".db")); }

 private:
  Scratch scratch_;
  int copies_ = 0;
  std::optional<Ledger> books_;
};

// Nodes with jobs that span them, of which the scheduler tells late, users without one, faults and outages.
class RandomCluster {
 public:
  static constexpr Seconds kLength = 30 * kHour;

  RandomCluster(unsigned seed, int count) : random_(seed) {
    for (int i = 1; i <= count; ++i) nodes.emplace_back("n" + std::to_string(i));
    for (const char* device : {"whole", "slice"}) {
      for (Seconds start = kStart + between(1, kHour); start < kStart + kLength;) {
        const Seconds end = start + between(kMinute, one_in(4) ? 8 * kHour : kHour);
        const std::string id = std::to_string(jobs_.size() + 1);
        jobs_.push_back(
            {job_run(id, "u" + std::to_string(between(1, 3)), start), start, end, {{device, kWhole / between(1, 2)}}});
        start = end + (one_in(2) ? 0 : between(1, kHour));
      }
    }
  }

  Seconds between(Seconds least, Seconds most) { return std::uniform_int_distribution(least, most)(random_); }
  bool one_in(int count) { return between(1, count) == 1; }

  void step(ShippingNode& node) {
    const std::string name = node.seen.node;
    if (one_in(100)) {
      node.post();
      node.pause(between(4 * ShippingNode::kTick, kHour));
      if (one_in(2)) node.start_again();
    }
    node.pause(between(1, ShippingNode::kTick));
    show_jobs(node);
    if (const int pid = static_cast<int>(between(1000, 1015)); pid < 1002 && !node.seen.identities.contains(pid)) {
      node.start_process(name + "open", {.pid = pid, .utilization_ratio = 0.5}, {{.user = "u" + std::to_string(pid)}});
    } else if (pid < 1002) {
      node.end_process(pid);
    }
    for (DeviceSample& device : node.seen.sample.devices) {
      device.readings.utilization_ratio = static_cast<double>(between(0, 100)) / 100;
      if (one_in(30)) device.readings.utilization_ratio.reset();
      device.readings.throttled = one_in(10);
    }
    if (one_in(30)) node.device(name + "frail").readings.health = one_in(2) ? Health::kFailure : Health::kHealthy;
    node.tick();
    if (one_in(3)) node.post();
  }

  // As sacct has them at `now`, on every node and on one more that no agent watches.
  std::vector<Claim> dump(Seconds now) const {
    std::vector<Claim> claims;
    for (const Allocation& job : jobs_) {
      if (job.start >= now || job.grants[0].device_uuid != "whole") continue;
      const auto count = std::ssize(nodes) + 1;
      claims.push_back(job_claim(job.run.owner.job, job.run.owner.user,
                                 {job.start - kStart, std::min(*job.end, now) - kStart}, count * job.grants[0].share,
                                 "n[1-" + std::to_string(count) + "]"));
      claims.back().run.finished = *job.end <= now;
    }
    return claims;
  }

  void expect_in(Ledger& hub) {
    const Seconds from = kStart + between(0, 20) * kHour;
    for (const Query& query : {Query{.by = {Field::kRun, Field::kNode, Field::kDevice}},
                               Query{.by = {Field::kUser, Field::kAccount, Field::kDate}},
                               Query{.from = from, .to = from + between(1, 9) * kHour, .by = {Field::kJob}}}) {
      Sheet sum;
      for (ShippingNode& node : nodes) add_report(sum, node.books(), query);
      EXPECT_EQ(sheet_of(hub, query), sum);
    }
    for (const char* rows :
         {"events", "processes p JOIN runs r ON r.id = p.run_id AND r.submitted IS NULL", "processes"}) {
      std::int64_t sum = 0;
      for (ShippingNode& node : nodes) sum += count_in(node.books(), rows);
      EXPECT_EQ(count_in(hub, rows), sum) << rows;
    }
    EXPECT_EQ(count_in(hub, "buckets WHERE (seconds, span_id) NOT IN (SELECT bucket_seconds, id FROM spans)"), 0);
    EXPECT_EQ(
        count_in(hub,
                 "spans WHERE used <> (SELECT SUM(used) FROM buckets WHERE seconds = bucket_seconds AND span_id = id)"),
        0);
  }

  std::list<ShippingNode> nodes;

 private:
  void show_jobs(ShippingNode& node) {
    constexpr Seconds kLag = 5 * kMinute;
    const Seconds now = node.now();
    node.seen.schedule.allocations.clear();
    for (const Allocation& job : jobs_) {
      const Owner& owner = job.run.owner;
      const std::string device = node.seen.node + job.grants[0].device_uuid;
      const int pid = std::stoi(owner.job);
      const bool runs = job.start <= now && now < *job.end && pid % 4 != 0;
      if (runs != node.seen.identities.contains(pid)) {
        node.end_process(pid);
        if (runs)
          node.start_process(device, {.pid = pid, .memory_bytes = pid}, {{.user = owner.user, .slurm_job = owner.job}});
      }
      if (job.start > now - kLag || *job.end + 2 * kHour < now) continue;
      Allocation& shown = node.seen.schedule.allocations.emplace_back(job);
      shown.grants[0].device_uuid = device;
      shown.end.reset();
      // Named late, after some nodes have shipped its hours under the other name, but in time for all to hear of it.
      const bool is_named_late = job.start < kStart + kLength - 3 * kHour;
      if (is_named_late && now < job.start + 30 * kMinute && now < *job.end) shown.run.owner.account.clear();
      if (*job.end <= now - kLag) node.end_job(owner.job, job.end);
    }
  }

  std::mt19937 random_;
  std::vector<Allocation> jobs_;
};

void merge_hours(Ledger& books) {
  while (ledger::merge_old_buckets(books, kStart + 100 * kDay)) {
  }
}

class AnyShipping : public ::testing::TestWithParam<unsigned> {};
INSTANTIATE_TEST_SUITE_P(Seeds, AnyShipping, ::testing::Range(0U, 3U));

TEST_P(AnyShipping, TheHubHasTheSumWhateverIsLostOrRepeated) {
  RandomCluster cluster(GetParam(), 2);
  std::optional<HubBooks> hub(std::in_place);
  std::vector<std::string> sent;
  const auto unreliable = [&](std::string_view body) {
    if (cluster.one_in(10)) throw NotFound("the shipment is lost");
    std::string answer = ledger::receive_shipment(hub->ledger, sent.emplace_back(body));
    if (cluster.one_in(5)) ledger::receive_shipment(hub->ledger, sent.at(cluster.between(0, std::ssize(sent) - 1)));
    if (cluster.one_in(10)) throw NotFound("the answer is lost");
    return answer;
  };
  std::map<ShippingNode*, Courier> couriers;
  for (ShippingNode& node : cluster.nodes) couriers.emplace(&node, Courier(unreliable, cluster.between(1500, 6000)));

  bool has_lost_its_books = false;
  while (cluster.nodes.front().now() < kStart + RandomCluster::kLength) {
    for (ShippingNode& node : cluster.nodes) {
      cluster.step(node);
      if (cluster.one_in(40)) merge_hours(cluster.one_in(2) ? node.books() : hub->ledger);
      try {
        for (bool more = cluster.one_in(12); more; more = more && !cluster.one_in(6))
          more = couriers.at(&node).ship_piece(node.books());
      } catch (const NotFound&) {
        continue;
      }
    }
    if (cluster.nodes.front().now() > kStart + 6 * kHour && !std::exchange(has_lost_its_books, true)) hub.emplace();
  }
  for (ShippingNode& node : cluster.nodes) {
    node.post();
    hub->take_all_of(node.books());
  }
  cluster.expect_in(hub->ledger);
  EXPECT_GT(count_in(hub->ledger, "processes"), 0);
  EXPECT_GT(count_in(hub->ledger, "events"), 0);
}

// On PostgreSQL these run side by side, and share the jobs, their groupings and their days.
TEST(Shipping, ManyWritersAndAnImportAgreeWithOneAfterAnother) {
  RandomCluster cluster(7, 4);
  HubBooks hub;
  for (Seconds until = kStart + kHour; until <= kStart + 8 * kHour; until += kHour) {
    for (ShippingNode& node : cluster.nodes) {
      while (node.now() < until + cluster.between(0, 20) * kMinute) cluster.step(node);
      node.post();
    }
    std::vector<std::jthread> writers;
    for (ShippingNode& node : cluster.nodes) {
      writers.emplace_back([&] {
        Ledger own(hub.place, Ledger::Access::kWrite);
        own.database().set_patience(std::chrono::minutes{5});
        Courier courier([&](std::string_view body) { return ledger::receive_shipment(own, body); }, 3000);
        while (courier.ship_piece(node.books())) {
        }
      });
    }
    if (until == kStart + 4 * kHour) {
      writers.clear();
      cluster.expect_in(hub.ledger);
    }
    if (until == kStart + 5 * kHour) import_into(hub.ledger, cluster.dump(kStart + 7 * kHour));
  }

  HubBooks in_turn;
  for (ShippingNode& node : cluster.nodes) in_turn.take_all_of(node.books());
  import_into(in_turn.ledger, cluster.dump(kStart + 7 * kHour));
  for (const Query& query : {Query{.by = {Field::kJob, Field::kNode}},
                             Query{.from = kStart, .to = kStart + kDay, .by = {Field::kAccount}}}) {
    EXPECT_EQ(sheet_of(hub.ledger, query), sheet_of(in_turn.ledger, query));
  }
  EXPECT_GT(count_in(hub.ledger, "fills"), 0);
}

// One job holds one device from kStart on, and uses it more and more.
class OneJob : public ::testing::Test {
 protected:
  OneJob() { node.start_job("1", "u1", {{"n1whole", kWhole}}); }

  void work_for(Seconds length) {
    node.set_utilization("n1whole", load_ += 0.125);
    node.work_for(length);
  }

  Amounts job() { return ledger::report_of(hub.ledger, {}).total.amounts; }
  DeviceTime capacity() { return ledger::report_of(hub.ledger, {}).fleet.capacity.amounts.allocated / 4; }

  ShippingNode node;
  HubBooks hub;

 private:
  double load_ = 0;
};

TEST_F(OneJob, ASpanThatGrewShipsOnlyItsNewBuckets) {
  ledger::Shipment last;
  Courier courier([&](std::string_view body) {
    last = ledger::shipment_from_json(body);
    return ledger::receive_shipment(hub.ledger, body);
  });
  work_for(10 * kHour + 100);
  EXPECT_FALSE(courier.ship_piece(node.books()));
  EXPECT_EQ(last.spans.at(0).buckets.size(), 41U);
  work_for(kQuarterHour);
  EXPECT_FALSE(courier.ship_piece(node.books()));
  ASSERT_EQ(last.spans.size(), 5U);
  for (const auto& span : last.spans) EXPECT_EQ(span.buckets.size(), 2U);
  EXPECT_EQ(sheet_of(hub.ledger), sheet_of(node.books()));
  EXPECT_FALSE(courier.ship_piece(node.books()));
  EXPECT_EQ(last.rows(), 0U);
}

TEST_F(OneJob, ASpanThatGrewBeforeEitherSideMergedItsHoursArrivesWhole) {
  work_for(20 * kHour + 100);
  hub.take_all_of(node.books());
  work_for(10 * kHour);
  merge_hours(node.books());
  hub.take_all_of(node.books());
  EXPECT_EQ(sheet_of(hub.ledger), sheet_of(node.books()));

  ShippingNode other("n2");
  other.pause(3 * kDay);
  other.work_for(kHour);
  hub.take_all_of(other.books());
  merge_hours(hub.ledger);
  EXPECT_EQ(count_in(hub.ledger, "spans WHERE bucket_seconds = 900"), 4);
  work_for(kHour);
  hub.take_all_of(node.books());
  const Query query{.to = kStart + 3 * kDay, .by = {Field::kDate}};
  EXPECT_EQ(sheet_of(hub.ledger, query), sheet_of(node.books(), query));
}

TEST_F(OneJob, ARestoredLedgerLosesAndDoublesNothing) {
  work_for(1000);
  const auto backup = node.back_up();
  work_for(2000);
  hub.take_all_of(node.books());
  const Amounts before = job();
  node.pause(500);
  node.start_on(backup);
  for (const int round : {1, 2}) {
    work_for(4000);
    hub.take_all_of(node.books(), 2000);
    EXPECT_EQ(job().allocated, held(3500 + round * 4000));
    EXPECT_EQ(job().unmeasured(), held(500));
    EXPECT_EQ(capacity(), held(3000 + round * 4000));
    node.start_again();
  }
  EXPECT_EQ(ledger::report_of(hub.ledger, {.to = kStart + kHour - 100}).total.amounts.allocated, held(3500));
  EXPECT_EQ(job().used, before.used + held(4000) * 3 / 8 + held(4000) / 2);
  EXPECT_EQ(count_in(hub.ledger, "origins"), 2);
}

TEST_F(OneJob, AReplacedLedgerAndTheOldOneAddUpInEitherOrder) {
  work_for(1000);
  node.pause(700);
  node.start_again();
  work_for(1300);
  Ledger old(node.back_up(), Ledger::Access::kRead);
  node.pause(500);
  node.start_anew();
  work_for(4000);

  HubBooks reversed;
  hub.take_all_of(old);
  hub.take_all_of(node.books());
  reversed.take_all_of(node.books());
  ledger::merge_ledger(old, reversed.ledger);
  EXPECT_EQ(job().allocated, held(7500));
  EXPECT_EQ(job().unmeasured(), held(1200));
  EXPECT_EQ(capacity(), held(6300));
  EXPECT_EQ(sheet_of(reversed.ledger), sheet_of(hub.ledger));
}

TEST_F(OneJob, TwoAgentsOfOneNodeCountOnce) {
  ShippingNode twin;
  twin.start_job("1", "u1", {{"n1whole", kWhole}});
  for (const Seconds length : {300, 700, 1100, 400}) {
    work_for(length);
    hub.take_all_of(node.books());
    twin.work_for(node.now() + 200 - twin.now());
    hub.take_all_of(twin.books());
  }
  EXPECT_EQ(job().allocated, held(2700));
  EXPECT_EQ(capacity(), held(2700));
}

TEST_F(OneJob, CopiesWithoutRevisionsAreMergedExactlyBeforeAndAfterTheAgentShips) {
  std::list<Ledger> copies;
  for (const Seconds length : {1000, 130, 2000}) {
    work_for(length);
    Ledger& copy = copies.emplace_back(node.back_up(), Ledger::Access::kWrite);
    copy.database().execute("DELETE FROM lineage");
    EXPECT_GT(ledger::merge_ledger(copy, hub.ledger).spans, 0);
    EXPECT_EQ(ledger::merge_ledger(copy, hub.ledger).spans, 0);
    EXPECT_EQ(sheet_of(hub.ledger), sheet_of(node.books()));
  }
  Ledger backup(node.back_up(), Ledger::Access::kRead);
  for (const Seconds length : {50, 2000}) {
    work_for(length);
    hub.take_all_of(node.books());
    ledger::merge_ledger(backup, hub.ledger);
    EXPECT_EQ(sheet_of(hub.ledger), sheet_of(node.books()));
  }
}

TEST_F(OneJob, AHubsLedgerIsMergedIntoAnotherThatTheAgentGoesOnWith) {
  work_for(1000);
  Scratch scratch;
  Ledger first(scratch.path() / "hub.db", Ledger::Access::kWrite);
  ledger::merge_ledger(node.books(), first);
  ledger::merge_ledger(first, hub.ledger);
  EXPECT_EQ(sheet_of(hub.ledger), sheet_of(node.books()));
  work_for(1000);
  hub.take_all_of(node.books());
  EXPECT_EQ(sheet_of(hub.ledger), sheet_of(node.books()));
}

TEST_F(OneJob, TasksThatAreAlikeStayApartWhenTheirImportsAreMerged) {
  Claim task = job_claim("9", "u2", {0, 100});
  task.whole_job = false;
  task.run.key = "csv/9/@0";
  import_into(node.books(), {task});
  import_into(node.books(), {task, task, job_claim("1", "u1", {0, 5000})});
  work_for(1000);
  for (const int added : {3, 0}) {
    EXPECT_EQ(ledger::merge_ledger(node.books(), hub.ledger).imports.added, added);
    EXPECT_EQ(sheet_of(hub.ledger), sheet_of(node.books()));
  }
  EXPECT_EQ(job().allocated, held(5200));
}

}  // namespace
}  // namespace gauger::test
