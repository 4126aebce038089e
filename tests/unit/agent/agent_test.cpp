#include "agent/agent.h"

#include <gmock/gmock.h>

#include "base/manual_clock.h"
#include "support/scratch.h"

namespace gauger::agent {
namespace {

using namespace std::chrono_literals;

// One device that one user holds and half uses.
class SteadyNode final : public engine::Source {
 public:
  explicit SteadyNode(const Clock& clock) : clock_(clock) {}

  std::shared_ptr<const Snapshot> snapshot() override {
    const Tenant tenant{.run = {"user/n/u1", {.user = "u1"}},
                        .share = kWhole,
                        .granted = kWhole,
                        .source = "process",
                        .has_process = true,
                        .utilization_ratio = 0.5};
    const Device device{.info = {.uuid = "GPU-1"}, .sample_age = 0ms, .tenants = {tenant}};
    return std::make_shared<Snapshot>(Snapshot{clock_.now(), clock_.uptime(), "n", true, {device}});
  }

 private:
  const Clock& clock_;
};

class RunningAgent : public testing::Test {
 protected:
  void run_for(int seconds) {
    for (int i = 0; i < seconds; ++i) {
      clock.advance(1s);
      agent.tick();
    }
  }

  test::Scratch scratch;
  ManualClock clock{to_instant(1'800'000'000)};
  SteadyNode node{clock};
  Agent agent{node, node.snapshot(), scratch.path() / "ledger.db", 1s, clock};
};

TEST_F(RunningAgent, ItsCountersAndItsBooksAgree) {
  run_for(10);
  agent.flush();
  const Amounts booked = ledger::report_of(*agent.open_books(), {}).total.amounts;
  EXPECT_EQ(booked.allocated, 10 * kWhole);
  EXPECT_EQ(booked.used, 5 * kWhole);
  ASSERT_EQ(agent.totals().size(), 1);
  EXPECT_EQ(agent.totals()[0].amounts, booked);
}

TEST_F(RunningAgent, ReadingsAgeWhenTicksStop) {
  clock.advance(20s);
  EXPECT_EQ(agent.snapshot()->devices[0].sample_age, 20s);
  EXPECT_TRUE(agent.is_alive());
  clock.advance(20s);
  EXPECT_FALSE(agent.is_alive());
}

std::vector<engine::Booking> bookings_of(int first_job, int count) {
  std::vector<engine::Booking> bookings(count, {.amounts = {.allocated = 1}});
  for (auto& booking : bookings) booking.owner.job = std::to_string(first_job++);
  return bookings;
}

TEST(OwnerTotals, AnOwnerThatHasLeftIsKeptForAWhile) {
  OwnerTotals totals;
  totals.add(bookings_of(1, 1), 0s);
  totals.add({}, OwnerTotals::kKeptFor);
  EXPECT_EQ(totals.list().size(), 1);
  totals.add({}, OwnerTotals::kKeptFor + 1s);
  EXPECT_EQ(totals.list().size(), 0);
}

TEST(OwnerTotals, ChurnIsBoundedAndNeverCostsAPresentOwnerItsCounter) {
  OwnerTotals totals;
  for (int tick = 0; tick < 10; ++tick) {
    auto bookings = bookings_of(1 + tick * 300, 300);
    bookings.push_back({{.job = "0"}, {.allocated = 1}});
    totals.add(bookings, std::chrono::seconds{tick});
  }
  EXPECT_EQ(totals.list().size(), OwnerTotals::kMostDeparted + 301);
  EXPECT_EQ(totals.list().front().amounts.allocated, 10);
}

}  // namespace
}  // namespace gauger::agent
