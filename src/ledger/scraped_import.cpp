#include "ledger/scraped_import.h"

#include <thread>

#include "ledger/posting.h"
#include "ledger/run_store.h"
#include "ledger/scraped_spans.h"
#include "ledger/scraped_store.h"
#include "model/conduct.h"

namespace gauger::ledger {
namespace {

struct HistorySpan {
  // Without its ids.
  SpanRow row;
  // Its key is empty for the whole device's span.
  Run run;
  DeviceInfo device;
  Buckets buckets;
};

// All the history of a physical device within part of a UTC day.
struct HistoryDay {
  std::string physical_uuid;
  std::string node;
  Interval time;
  std::vector<HistorySpan> spans;
};

class HistoryWriter {
 public:
  // What becomes of the history that the ledger has of the same time.
  enum class Earlier { kReplaced, kStands };

  HistoryWriter(Ledger& ledger, Earlier earlier)
      : ledger_(ledger), database_(ledger.database()), earlier_(earlier), eraser_(database_) {}

  // Returns whether it has just committed.
  bool write(const HistoryDay& day) {
    if (!transaction_) begin();
    const DeviceKin kin = kin_of(database_, day.physical_uuid, day.node);
    std::vector<Interval> taken;
    for (const auto* devices : {&kin.same, &kin.neighbours}) {
      if (earlier_ == Earlier::kReplaced) {
        outcome_.replaced += eraser_.erase(*devices, day.time, false);
      } else {
        add_booked("source = 'prometheus'", *devices, day.time, taken);
      }
    }

    static const std::string capacity = "run_id = 0 AND kind = 2";
    static const std::string unwatched = "kind = 1 AND source <> 'prometheus'";
    const bool is_unnamed = day.physical_uuid.starts_with(kUnnamedDevice);
    add_booked(capacity, is_unnamed ? kin.neighbours : kin.same, day.time, taken);
    const auto unseen = without({&day.time, 1}, joined(taken));
    add_booked(unwatched, is_unnamed ? kin.namesakes : kin.same, day.time, taken);
    const auto unbooked = without({&day.time, 1}, joined(taken));
    for (const HistorySpan& span : day.spans) write_span(span, day.node, span.run.key.empty() ? unseen : unbooked);

    if (system_clock().uptime() < commit_at_) return false;
    commit();
    std::this_thread::sleep_for(kPause);
    return true;
  }

  HistoryOutcome finish() {
    if (transaction_) commit();
    return outcome_;
  }

 private:
  // Reconciling comes on top.
  static constexpr Duration kTimeForWriting{250};
  static constexpr Duration kPause{6};

  void begin() {
    transaction_.emplace(database_, Database::Access::kWrite);
    commit_at_ = system_clock().uptime() + kTimeForWriting;
    // Real history may join a simulation, whose reports stay marked.
    if (!ledger_.is_simulated()) ledger_.admit(false);
  }

  void commit() {
    eraser_.reconcile_claims();
    if (transaction_) transaction_->commit();
    transaction_.reset();
  }

  void add_booked(const std::string& condition, std::span<const Id> devices, Interval time, std::vector<Interval>& to) {
    for (const Id device : devices) {
      auto row = database_.prepare("SELECT started, ended FROM spans WHERE " + condition +
                                   " AND device_id = ? AND started >= ? AND started < ?");
      for (row.bind(device, round_down(time.from, kDay), time.to); row.next();)
        to.push_back({row.integer(), row.integer()});
    }
  }

  void write_span(const HistorySpan& span, const std::string& node, std::span<const Interval> open) {
    DeviceTime kept = 0;
    for (const Interval time : open) kept += DeviceTime{span.row.share} * span.row.time.within(time).length();
    const bool is_held = !span.run.key.empty();
    if (is_held) {
      outcome_.stored += kept;
      outcome_.left_to_agents += DeviceTime{span.row.share} * span.row.time.length() - kept;
    }
    if (kept == 0) return;
    // Read each time, as an imported row may since have given it names.
    const RunRow run = is_held ? save_run(database_, span.run) : RunRow{};
    SpanRow row = span.row;
    row.run_id = run.id;
    row.device_id = device_id_of(span.device, node);
    row.grouping_id = grouping_of(database_, run.run, row.device_id);
    for (const Interval time : open) save_part(database_, row, span.buckets, time);
    if (is_held) eraser_.note(run.id);
  }

  // Unlike an agent's sight of a device, it says nothing of where the device is now.
  Id device_id_of(const DeviceInfo& device, const std::string& node) {
    Id id = 0;
    bool is_misnamed = false;
    {
      auto known = database_.prepare("SELECT id, model FROM devices WHERE uuid = ? AND node = ?");
      if (known.bind(device.uuid, node).next()) {
        id = known.integer();
        const std::string_view model = known.text();
        // An agent may have named any other.
        is_misnamed = model != device.model && (model.empty() || device.uuid.starts_with(kUnnamedDevice));
      }
    }
    if (is_misnamed && !device.model.empty()) correct_model(database_, id, device.model);
    if (id != 0) return id;
    auto insert = database_.prepare(
        "INSERT INTO devices (uuid, node, parent_uuid, vendor, model, profile) VALUES (?, ?, ?, ?, ?, ?) RETURNING id");
    insert.bind(device.uuid, node, device.parent_uuid, device.vendor, device.model, device.profile).next();
    return insert.integer();
  }

  Ledger& ledger_;
  Database& database_;
  Earlier earlier_;
  HistoryEraser eraser_;
  std::optional<Transaction> transaction_;
  Duration commit_at_{};
  HistoryOutcome outcome_;
};

HistorySpan unpack_span(const ScrapedHistory& history, const ScrapedDevice& device, const ScrapedSpan& span,
                        Seconds now) {
  HistorySpan unpacked{{.kind = span.run == kNoIndex ? SpanKind::kScraped : SpanKind::kUnwatched,
                        .time = span.time,
                        .share = span.share,
                        .granted = span.granted,
                        .source = std::string(kByPrometheus),
                        .bucket_seconds = span.time.to <= now - kQuarterHoursKept ? kHour : kQuarterHour},
                       span.run == kNoIndex ? Run{} : history.runs[span.run],
                       span.slice == kNoIndex ? device.info : device.slices[span.slice]};
  Seconds started = round_down(span.time.from, kQuarterHour);
  for (const ScrapedBucket& bucket : span.buckets) {
    Amounts amounts{.allocated = DeviceTime{span.share} * span.time.within({started, started + kQuarterHour}).length(),
                    .metered = bucket.metered,
                    .energy_millijoules = bucket.energy_millijoules};
    if (bucket.peak_memory_bytes >= 0) amounts.peak_memory_bytes = bucket.peak_memory_bytes;
    unpacked.buckets[round_down(started, unpacked.row.bucket_seconds)] +=
        with_use(amounts, {bucket.measured, bucket.without_process, bucket.busy, bucket.estimated});
    started += kQuarterHour;
  }
  return unpacked;
}

// By physical UUID and node, each with its row's id.
using HistoryDevices = std::map<std::pair<std::string, std::string>, std::map<Id, DeviceInfo>>;

HistoryDevices devices_with_history(Database& database) {
  HistoryDevices devices;
  auto row = database.prepare(
      "SELECT id, node, uuid, parent_uuid, vendor, model, profile FROM devices "
      "WHERE id IN (SELECT device_id FROM spans WHERE source = 'prometheus')");
  while (row.next()) {
    const Id id = row.integer();
    const std::string node(row.text());
    const DeviceInfo device{.uuid = std::string(row.text()),
                            .parent_uuid = std::string(row.text()),
                            .vendor = std::string(row.text()),
                            .model = std::string(row.text()),
                            .profile = std::string(row.text())};
    devices[{device.is_slice() ? device.parent_uuid : device.uuid, node}][id] = device;
  }
  return devices;
}

}  // namespace

HistoryOutcome import_history(Ledger& ledger, const ScrapedHistory& history, Seconds now,
                              const std::function<void(double)>& progress) {
  const auto role = ledger.hold_role("import");
  HistoryWriter writer(ledger, HistoryWriter::Earlier::kReplaced);
  for (std::size_t i = 0; i < history.devices.size(); ++i) {
    const ScrapedDevice& device = history.devices[i];
    auto span = device.spans.begin();
    for (Seconds midnight = round_down(device.extent.from, kDay); midnight < device.extent.to; midnight += kDay) {
      HistoryDay day{device.info.uuid, device.node, device.extent.within({midnight, midnight + kDay})};
      for (; span != device.spans.end() && span->time.from < day.time.to; ++span) {
        day.spans.push_back(unpack_span(history, device, *span, now));
      }
      // Only between transactions, so that a terminal which blocks keeps no agent out.
      if (writer.write(day) && progress) progress(static_cast<double>(i) / static_cast<double>(history.devices.size()));
    }
  }
  return writer.finish();
}

DeviceTime merge_history(Ledger& from, Ledger& into) {
  static const std::string sql = select_spans() + " WHERE device_id = ? AND source = 'prometheus'";
  Database& source = from.database();
  const Transaction moment(source, Database::Access::kRead);
  // Nothing tells which of the two was imported later, and a correction must not be undone by an old copy.
  HistoryWriter writer(into, HistoryWriter::Earlier::kStands);
  for (const auto& [physical, family] : devices_with_history(source)) {
    std::map<Seconds, std::vector<SpanRow>> days;
    for (const auto& [id, device] : family) {
      for (SpanRow& span : read_spans(source.prepare(sql).bind(id)))
        days[span.time.from / kDay].push_back(std::move(span));
    }
    for (const auto& [number, spans] : days) {
      HistoryDay day{physical.first, physical.second, {kEndOfTime, 0}};
      for (const SpanRow& span : spans) {
        day.time = spanning(day.time, span.time);
        day.spans.push_back(
            {span, run_numbered(source, span.run_id), family.at(span.device_id), read_buckets(source, span)});
      }
      writer.write(day);
    }
  }
  return writer.finish().stored;
}

}  // namespace gauger::ledger
