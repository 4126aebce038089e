#include "ledger/history.h"

#include "unit/ledger/books.h"
#include "wire/snapshot_json.h"

namespace gauger::test {
namespace {

using History = BooksTest;

TEST_F(History, AnEndedProcessComesBackWithEveryFigure) {
  start_process("gpu", {.pid = 41, .memory_bytes = 9}, {{.name = "train", .user = "vision"}});
  run_for(20);
  end_process(41);
  run_for(10);
  Postings postings = take();
  ProcessSummary& stay = postings.processes.at(0);
  double figure = 0.5;
  for (const auto& named : kProcessFigures) stay.figures.*named.member = figure++;
  stay.figures.pcie_replays.reset();
  stay.xid_times = {kStart + 1, kStart + 2};
  stay.estimated = true;
  ledger::post(ledger, postings);

  EXPECT_EQ(wire::stays_json(ledger::stays_of(ledger, "n1", 41)), wire::stays_json({stay}));
  EXPECT_TRUE(ledger::stays_of(ledger, "n1", 42).empty());
  EXPECT_TRUE(ledger::stays_of(ledger, "n2", 41).empty());
}

TEST_F(History, ABurstKeepsItsNewestEvents) {
  Postings postings{.node = "n1"};
  const auto holders = std::make_shared<const std::vector<Holder>>(1, Holder{"run", {.user = "vision"}, kWhole});
  for (EventId id = 1; id <= EventId{kMostRecords} + 5; ++id) {
    postings.events.push_back(
        {to_instant(kStart), "violation", "gpu", "XID 31", id, 0, holders, {{Condition::kXid, 31}}});
  }
  ledger::post(ledger, postings);
  ledger::post(ledger, postings);

  const auto events = ledger::numbered_events(ledger, "n1");
  ASSERT_EQ(events.size(), kMostRecords);
  EXPECT_EQ(wire::event_json(events.front()), wire::event_json(postings.events.at(5)));
  EXPECT_EQ(events.front().holders, events.back().holders);
}

}  // namespace
}  // namespace gauger::test
