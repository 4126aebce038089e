// What agents send to a hub, and to their listeners.

#include "base/error.h"
#include "base/text.h"
#include "checks.h"
#include "client/event_reader.h"
#include "ledger/query.h"
#include "ledger/shipment.h"
#include "ledger/shipping.h"
#include "targets.h"
#include "wire/cluster_json.h"
#include "wire/snapshot_json.h"

namespace gauger::fuzz {
namespace {

ledger::Ledger empty_books() {
  static const std::filesystem::path model = [] {
    ledger::Ledger(folder() / "model.db", ledger::Ledger::Access::kWrite).database().execute("PRAGMA wal_checkpoint");
    return folder() / "model.db";
  }();
  for (const char* name : {"hub.db", "hub.db-wal", "hub.db-shm"}) std::filesystem::remove(folder() / name);
  std::filesystem::copy_file(model, folder() / "hub.db");
  return {folder() / "hub.db", ledger::Ledger::Access::kWrite};
}

void check_books(ledger::Ledger& books) {
  const Report by_run = ledger::report_of(books, {.by = {Field::kRun, Field::kDevice}});
  DeviceTime allocated = 0;
  for (const ReportRow& row : by_run.rows) {
    const Amounts& amounts = row.bill.amounts;
    expect(amounts.used >= 0 && amounts.idle() >= 0 && amounts.unmeasured() >= 0, "no column is negative");
    allocated += amounts.allocated;
  }
  expect(allocated == by_run.fleet.allocated + by_run.fleet.unwatched, "the runs add up to the fleet");
  expect(allocated == ledger::report_of(books, {.by = {Field::kUser}}).total.amounts.allocated,
         "the runs add up to the users");
}

}  // namespace

// A form feed parts one shipment from the next.
void shipment(std::string_view input) {
  const auto bodies = split(input, '\f');
  for (const std::string_view body : bodies) {
    const std::string json = ledger::shipment_json(ledger::shipment_from_json(body));
    never_refused(
        [&] { expect(ledger::shipment_json(ledger::shipment_from_json(json)) == json, "a shipment reads back"); });
  }
  never_refused([&] {
    ledger::Ledger books = empty_books();
    books.database().execute("PRAGMA synchronous = OFF");
    for (const std::string_view body : bodies) {
      // Any other failure would have its agent send it again for good.
      try {
        ledger::receipt_from_json(ledger::receive_shipment(books, body));
      } catch (const UsageError&) {
        break;
      }
    }
    check_books(books);
  });
}

void snapshot(std::string_view input) {
  const auto [taken, interval] = wire::shipped_snapshot_from_json(input);
  const std::string json = wire::whole_snapshot_json(taken);
  never_refused(
      [&] { expect(wire::whole_snapshot_json(wire::snapshot_from_json(json)) == json, "a snapshot reads back"); });
}

void event_stream(std::string_view input) {
  const std::vector<Event> events = client::EventReader().read(input);
  never_refused([&] {
    client::EventReader reader;
    std::size_t count = 0;
    for (std::size_t at = 0; at < input.size(); at += 7) count += reader.read(input.substr(at, 7)).size();
    expect(count == events.size(), "it does not matter how a stream is cut");
    for (const Event& event : events) {
      const std::string json = wire::event_json(event);
      expect(wire::event_json(wire::event_from_json(json)) == json, "an event reads back");
    }
  });
}

}  // namespace gauger::fuzz
