#include <unordered_map>

#include "ledger/gang_moves.h"
#include "ledger/scan.h"
#include "ledger/span_parts.h"

namespace gauger::ledger {
namespace {

bool is_rolled_up(Field field) {
  return is_calendar(field) || field == Field::kModel || std::ranges::count(kGroupingFields, field) > 0;
}

// The whole UTC days within `period`.
Interval whole_days_of(Interval period) { return {round_up(period.from, kDay), round_down(period.to, kDay)}; }

// No query is made for one span or one grouping, as each is a round trip to a server.
class SpanScan {
 public:
  SpanScan(Database& database, const Scan& scan)
      : database_(database),
        scan_(scan),
        filter_(scan.narrowest()),
        uses_days_(can_use_days(scan)),
        is_narrowed_(!scan.job.empty() || filter_ != nullptr),
        gangs_(database, scan) {}

  void run() {
    Interval rest = scan_.periods.window();
    if (uses_days_) {
      read_groupings();
      for (const Interval& period : scan_.periods.all()) {
        const Interval days = whole_days_of(period);
        if (days.empty()) continue;
        scan_single_spans({rest.from, days.from});
        scan_days(period, days);
        rest.from = days.to;
      }
    }
    scan_single_spans(rest);
  }

 private:
  // Spans that a period's edge cuts, of one UTC day and one length of bucket, and the labels of each.
  struct Batch {
    std::vector<SpanRow> spans;
    std::vector<std::vector<std::string>> labels;
  };

  void read_groupings() {
    if (std::ranges::all_of(scan_.fields, is_calendar)) return;
    for (auto row = database_.prepare("SELECT id, " + columns_of(kGroupingFields) + ", model FROM groupings");
         row.next();) {
      for (std::string& name : groupings_[row.integer()]) name = row.text();
    }
  }

  void label_by_grouping(Item& item, Id grouping) {
    const auto& names = groupings_[grouping];
    for (std::size_t i = 0; i < kGroupingFields.size(); ++i) item[kGroupingFields[i]] = names[i];
    item[Field::kModel] = names.back();
  }

  // Summed by grouping first, so that a year costs its rows and little else.
  void scan_days(const Interval& period, Interval days) {
    static const std::string select =
        "SELECT grouping_id, kind, started, " + sum_columns() + " FROM days WHERE started >= ? AND started < ?";
    constexpr Id kKinds = 8;
    std::unordered_map<Id, Amounts> sums;
    auto day = database_.prepare(select);
    for (day.bind(days.from, days.to); day.next();) {
      const Id grouping = day.integer();
      const Id key = grouping * kKinds + day.integer();
      const Seconds midnight = day.integer();
      gangs_.tracked().mark(sums[key] += read_sums(day), {midnight, midnight + kDay});
    }
    for (const auto& [span, move] : gangs_.in(period)) {
      if (move.span_time.within(days).empty()) continue;
      sums[move.grouping_id * kKinds + static_cast<Id>(move.kind)] += move.difference;
    }
    for (const auto& [key, amounts] : sums) {
      Item item{.kind = static_cast<SpanKind>(key % kKinds), .amounts = amounts};
      label_by_grouping(item, key / kKinds);
      scan_.hand_over(item, period, days);
    }
  }

  // `time` starts and ends at midnights, or at the window's own ends, so no span is met twice.
  void scan_single_spans(Interval time) {
    // A day at a time, unless few are wanted, so that no answer of a server is larger than that.
    while (!time.empty()) {
      const Seconds end = is_narrowed_ ? time.to : std::min(time.to, round_down(time.from, kDay) + kDay);
      const bool found_any = read_spans_in({time.from, end});
      time.from = found_any || end == time.to ? end : next_booked_day(end);
    }
  }

  Seconds next_booked_day(Seconds midnight) {
    auto row = database_.prepare("SELECT MIN(ended) FROM spans WHERE ended > ?");
    row.bind(midnight).next();
    const auto ended = row.optional_integer();
    return ended ? round_down(*ended - 1, kDay) : kEndOfTime;
  }

  bool joins_names() const { return !uses_days_ || is_narrowed_; }
  bool filters_devices() const { return filter_ != nullptr && filter_->field > Field::kRun; }

  std::string select_single_spans() const {
    // Where an index finds the runs, they lead the search, and the index of ends is kept out of it.
    constexpr std::array kIndexed{Field::kRun, Field::kJob, Field::kJobAlias, Field::kPodUid};
    const bool runs_lead =
        !scan_.job.empty() || (filter_ != nullptr && std::ranges::count(kIndexed, filter_->field) > 0);
    std::string sql = "SELECT s.id, s.kind, s.started, s.ended, s.share, s.bucket_seconds, " + amount_columns();
    if (joins_names()) {
      sql += ", s.source, d.node, d.uuid, d.model" + scan_.run_columns_of("r") + " FROM " +
             (runs_lead ? "runs r JOIN spans s ON s.run_id = r.id" : "spans s LEFT JOIN runs r ON r.id = s.run_id") +
             " JOIN devices d ON d.id = s.device_id";
    } else {
      sql += ", s.grouping_id FROM spans s";
    }
    const std::string ended = runs_lead ? "s.ended + 0" : "s.ended";
    sql += " WHERE " + ended + " > ? AND " + ended + " <= ? AND s.started < ?" + scan_.job_condition("r");
    if (filters_devices())
      sql += (filter_->field == Field::kNode ? " AND d.node " : " AND d.uuid ") + in_list_of(*filter_);
    return sql;
  }

  // Returns whether there was any.
  bool read_spans_in(Interval time) {
    const auto values = filters_devices() ? in_values_of(*filter_) : scan_.job_values();
    auto row = database_.prepare(select_single_spans());
    row.bind(time.from, round_up(time.to, kDay), time.to);
    for (const std::string& value : values) row.bind(value);
    bool found_any = false;
    for (; row.next(); found_any = true) take_span(row);
    for (auto& [key, batch] : batches_) hand_over_parts(batch);
    batches_.clear();
    return found_any;
  }

  void take_span(Statement& row) {
    SpanRow span{.id = row.integer(), .kind = static_cast<SpanKind>(row.integer())};
    span.time = {row.integer(), row.integer()};
    span.share = row.integer();
    span.bucket_seconds = row.integer();
    span.amounts = read_amounts(row);
    Item item{.kind = span.kind};
    if (joins_names()) {
      item.source = row.text();
      for (const Field field : {Field::kNode, Field::kDevice, Field::kModel}) item[field] = row.text();
      scan_.read_run_labels(row, item);
    } else {
      label_by_grouping(item, row.integer());
    }

    const auto periods = scan_.periods.touching(span.time);
    if (periods.size() == 1 && span.time.within(periods.front()) == span.time) {
      hand_over(item, span, span.amounts, periods.front());
      return;
    }
    span.source = item.source;
    Batch& batch = batches_[{round_down(span.time.from, kDay), span.bucket_seconds}];
    batch.spans.push_back(std::move(span));
    auto& labels = batch.labels.emplace_back();
    for (const Field field : scan_.fields) labels.emplace_back(item[field]);
    if (batch.spans.size() == kSpansInBatch) hand_over_parts(batch);
  }

  // Empties the batch.
  void hand_over_parts(Batch& batch) {
    const auto parts = parts_of_spans(database_, batch.spans, scan_.periods, !uses_days_);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const SpanRow& span = batch.spans[i];
      Item item{.kind = span.kind, .source = span.source};
      for (std::size_t k = 0; k < scan_.fields.size(); ++k) item[scan_.fields[k]] = batch.labels[i][k];
      auto part = parts[i].begin();
      for (const Interval& period : scan_.periods.touching(span.time)) hand_over(item, span, *part++, period);
    }
    batch = {};
  }

  void hand_over(Item& item, const SpanRow& span, const Amounts& part, const Interval& period) const {
    item.amounts = part;
    if (!gangs_.tracked().empty()) {
      const GangMoves::Moves& moves = gangs_.in(period);
      if (const auto move = moves.find(span.id); move != moves.end()) item.amounts += move->second.difference;
      gangs_.tracked().mark(item.amounts, span.time.within(period));
    }
    // Days have no peak, and that of a window's edges alone would be a wrong one.
    if (uses_days_) item.amounts.peak_memory_bytes.reset();
    scan_.hand_over(item, period, span.time);
  }

  Database& database_;
  const Scan& scan_;
  const Filter* filter_;
  bool uses_days_;
  bool is_narrowed_;
  GangMoves gangs_;
  // Its fields, and then its model.
  std::unordered_map<Id, std::array<std::string, kGroupingFields.size() + 1>> groupings_;
  std::map<std::pair<Seconds, Seconds>, Batch> batches_;
};

}  // namespace

bool can_use_days(const Scan& scan) { return scan.job.empty() && std::ranges::all_of(scan.fields, is_rolled_up); }

void scan_spans(Database& database, const Scan& scan) { SpanScan(database, scan).run(); }

}  // namespace gauger::ledger
