#include "ledger/vacancy.h"

namespace gauger::ledger {
namespace {

const std::string& physical_uuid(const DeviceInfo& device) {
  return device.is_slice() ? device.parent_uuid : device.uuid;
}

// What the books have at one moment, or how that changes.
struct Load {
  Share watched = 0;
  // Held or down: of the physical device with all its slices, and of the one device or slice.
  Share family = 0;
  Share own = 0;
};

std::map<Seconds, Load> changes_within(Database& database, const DeviceInfo& device, Interval time) {
  std::map<Seconds, Load> changes{{time.from, {}}, {time.to, {}}};
  auto row = database.prepare(
      "SELECT s.started, s.ended, s.kind, s.share, d.uuid FROM spans s JOIN devices d ON d.id = s.device_id "
      "WHERE s.ended > ? AND s.ended <= ? AND s.started < ? AND ? IN (d.uuid, d.parent_uuid) "
      "AND s.source <> 'prometheus'");
  for (row.bind(time.from, round_up(time.to, kDay), time.to, physical_uuid(device)); row.next();) {
    const Interval booked = time.within({row.integer(), row.integer()});
    const bool is_capacity = static_cast<SpanKind>(row.integer()) == SpanKind::kCapacity;
    const Share share = row.integer();
    const auto add_to = [&](Share Load::* part) {
      changes[booked.from].*part += share;
      changes[booked.to].*part -= share;
    };
    add_to(is_capacity ? &Load::watched : &Load::family);
    if (!is_capacity && row.text() == device.uuid) add_to(&Load::own);
  }
  return changes;
}

}  // namespace

std::vector<Vacancy> vacancies_of(Database& database, const DeviceInfo& device, Interval time, Share wanted) {
  if (time.empty()) return {};
  std::vector<Vacancy> vacancies;
  Load load;
  Seconds from = time.from;
  for (const auto& [now, change] : changes_within(database, device, time)) {
    const Vacancy next{
        {from, now}, std::min({wanted, kWhole - load.family, device.fraction - load.own}), load.watched > 0};
    Vacancy* last = vacancies.empty() ? nullptr : &vacancies.back();
    if (last != nullptr && last->time.to == from && last->share == next.share && last->watched == next.watched) {
      last->time.to = now;
    } else if (next.share > 0 && !next.time.empty()) {
      vacancies.push_back(next);
    }
    load = {load.watched + change.watched, load.family + change.family, load.own + change.own};
    from = now;
  }
  return vacancies;
}

Seconds last_watched(Database& database, const DeviceInfo& device, Seconds time) {
  auto row = database.prepare(
      "SELECT COALESCE(MAX(ended), 0) FROM spans WHERE run_id = 0 AND kind = ? AND started < ? "
      "AND device_id IN (SELECT id FROM devices WHERE uuid = ?)");
  row.bind(static_cast<int>(SpanKind::kCapacity), time, physical_uuid(device)).next();
  return row.integer();
}

}  // namespace gauger::ledger
