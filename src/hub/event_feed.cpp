#include "hub/event_feed.h"

#include "api/event_stream.h"
#include "base/text.h"
#include "wire/snapshot_json.h"

namespace gauger::hub {
namespace {

constexpr std::size_t kFramesAtOnce = 64;
constexpr auto kEventsCopied = static_cast<EventId>(kMostRecords);

const std::string kEventColumns = "node, milliseconds, kind, device_uuid, message";

NodeEvent read_node_event(ledger::Statement& row) {
  return {
      std::string(row.text()),
      {Instant{Duration{row.integer()}}, std::string(row.text()), std::string(row.text()), std::string(row.text())}};
}

// Shipments commit in any order, so a number that each gave itself could appear behind a listener's place. These are
// given afterwards, by one hub at a time.
void number_arrivals(ledger::Database& database) try {
  if (!database.prepare("SELECT 1 FROM events WHERE arrival IS NULL LIMIT 1").next()) return;
  ledger::Transaction transaction(database, ledger::kBesideOthers);
  database.lock("event arrivals");
  database
      .prepare(
          "UPDATE events SET arrival = (SELECT newest FROM event_arrivals) + n.place FROM ("
          "SELECT milliseconds, id, node, kind, device_uuid, ROW_NUMBER() OVER (ORDER BY milliseconds, id) AS place "
          "FROM events WHERE arrival IS NULL) AS n WHERE events.milliseconds = n.milliseconds AND events.id = n.id "
          "AND events.node = n.node AND events.kind = n.kind AND events.device_uuid = n.device_uuid")
      .run();
  database
      .prepare(
          "UPDATE event_arrivals SET newest = (SELECT MAX(arrival) FROM events) "
          "WHERE newest < (SELECT MAX(arrival) FROM events)")
      .run();
  transaction.commit();
} catch (const ledger::TryAgain&) {
  // A merge may keep other writers out for a while, which only delays the events. If the store is away, reading fails
  // too.
  return;
}

EventId newest_arrival(ledger::Database& database) {
  auto row = database.prepare("SELECT newest FROM event_arrivals");
  return row.next() ? row.integer() : 0;
}

// The events of format 1 have only their columns.
Event with_details(Event plain, std::string_view json) {
  try {
    return wire::event_from_json(json);
  } catch (const Error&) {
    return plain;
  }
}

std::string frame_of_missed(EventId place, EventId horizon) {
  Event notice{.time = system_clock().now(), .kind = std::string(kMissedEvents), .id = horizon};
  notice.message = "events after " + std::to_string(place) + " may have been missed, as that id is not known here";
  if (place < horizon) {
    notice.missed = horizon - place;
    notice.message = "missed " + count_of(*notice.missed, "event") +
                     " of the cluster, as a stream has only the newest " + count_of(kEventsCopied, "event");
  }
  return api::frame_of(notice, "");
}

}  // namespace

void EventFeed::refresh(ledger::Ledger& books) {
  const std::lock_guard one_at_a_time(refreshing_);
  number_arrivals(books.database());
  const EventId newest = newest_arrival(books.database());
  const EventId known = last();
  if (newest == known) return;

  // The numbers go back if the store has been restored from a copy.
  const EventId after = std::max(newest < known ? 0 : known, newest - kEventsCopied);
  std::vector<Entry> fresh;
  auto row = books.database().prepare(
      "SELECT " + kEventColumns + ", json, arrival FROM events WHERE arrival > ? AND arrival <= ? ORDER BY arrival");
  for (row.bind(after, newest); row.next();) {
    auto [node, plain] = read_node_event(row);
    Event event = with_details(std::move(plain), row.text());
    event.id = row.integer();
    fresh.push_back({event.id, node, api::frame_of(event, node)});
  }

  const std::lock_guard lock(mutex_);
  if (after != known) entries_.clear();
  std::ranges::move(fresh, std::back_inserter(entries_));
  while (entries_.size() > kMostRecords) entries_.pop_front();
  last_ = newest;
}

EventId EventFeed::last() const {
  const std::lock_guard lock(mutex_);
  return last_;
}

api::Site::Stream EventFeed::stream(const std::string& node, std::optional<EventId> after) const {
  return [this, node, place = after.value_or(last())]() mutable { return next_frames(node, place); };
}

std::string EventFeed::next_frames(const std::string& node, EventId& place) const {
  const std::lock_guard lock(mutex_);
  const EventId horizon = entries_.empty() ? last_ : entries_.front().id - 1;
  if (place != 0 && (place < horizon || place > last_)) {
    return frame_of_missed(std::exchange(place, horizon), horizon);
  }
  std::string text;
  std::size_t count = 0;
  for (auto entry = std::ranges::upper_bound(entries_, place, {}, &Entry::id);
       entry != entries_.end() && count < kFramesAtOnce; ++entry) {
    place = entry->id;
    if (!node.empty() && entry->node != node) continue;
    text += entry->frame;
    ++count;
  }
  return text;
}

std::vector<NodeEvent> latest_stored_events(ledger::Ledger& books, std::size_t count) {
  std::vector<NodeEvent> events;
  auto row =
      books.database().prepare("SELECT " + kEventColumns + " FROM events ORDER BY milliseconds DESC, id DESC LIMIT ?");
  for (row.bind(count); row.next();) events.push_back(read_node_event(row));
  return events;
}

}  // namespace gauger::hub
