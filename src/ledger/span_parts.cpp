#include "ledger/span_parts.h"

#include <fmt/core.h>

#include <bit>
#include <set>

namespace gauger::ledger {
namespace {

// The day, cut so that each stretch is one bucket, or else whole buckets with no period's edge between them.
std::vector<Interval> stretches_of(Interval day, Seconds bucket_seconds, const Periods& periods) {
  std::set<Seconds> edges{day.from, day.to};
  for (const Interval& period : periods.touching(day)) {
    for (const Seconds edge : {std::max(period.from, day.from), std::min(period.to, day.to)}) {
      edges.insert({round_down(edge, bucket_seconds), round_up(edge, bucket_seconds)});
    }
  }
  std::vector<Interval> stretches;
  for (auto edge = std::next(edges.begin()); edge != edges.end(); ++edge)
    stretches.push_back({*std::prev(edge), *edge});
  return stretches;
}

// A span's amounts are the sum of its buckets, so one stretch is what the others leave. That pays if the stretch is
// longer than those outside the window, which then have to be read too.
std::optional<Interval> stretch_to_deduce(std::span<const Interval> stretches, Seconds bucket_seconds,
                                          Interval window) {
  Interval longest;
  Seconds outside = 0;
  for (const Interval stretch : stretches) {
    if (stretch.within(window).empty()) {
      outside += stretch.length();
    } else if (stretch.length() > longest.length()) {
      longest = stretch;
    }
  }
  return longest.length() > std::max(outside, bucket_seconds) ? std::optional(longest) : std::nullopt;
}

// The sum of the buckets in `stretch`, for each span.
std::vector<Amounts> bucket_sums(Database& database, std::span<const SpanRow> spans, Interval stretch) {
  static const std::string select = [] {
    std::string sums;
    for (const auto& column : kAmountColumns) sums += fmt::format("CAST(SUM({}) AS BIGINT), ", column.name);
    return "SELECT span_id, " + sums +
           "MAX(peak_memory_bytes) FROM buckets WHERE seconds = ? AND started >= ? AND started < ? AND span_id IN (";
  }();
  std::vector<Amounts> sums(spans.size());
  std::map<Id, Amounts*> wanted;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    if (!spans[i].time.within(stretch).empty()) wanted[spans[i].id] = &sums[i];
  }
  if (wanted.empty()) return sums;

  // Padded, so that few statements have to be prepared.
  const std::size_t places = std::bit_ceil(wanted.size());
  auto row = database.prepare(select + placeholders(places) + ") GROUP BY span_id");
  row.bind(spans.front().bucket_seconds, stretch.from, stretch.to);
  for (const auto& [id, sum] : wanted) row.bind(id);
  for (std::size_t i = wanted.size(); i < places; ++i) row.bind(wanted.rbegin()->first);
  while (row.next()) {
    Amounts* sum = wanted.at(row.integer());
    *sum = read_amounts(row);
  }
  return sums;
}

void spread_over_periods(std::span<const SpanRow> spans, Interval stretch, std::span<const Amounts> sums,
                         const Periods& periods, std::vector<std::vector<Amounts>>& parts) {
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const Interval time = spans[i].time.within(stretch);
    const Interval* first = periods.touching(spans[i].time).data();
    for (const Interval& period : periods.touching(time))
      parts[i][&period - first] += part_within(sums[i], time, period);
  }
}

void add_buckets(Database& database, std::span<const SpanRow> spans, const Periods& periods, bool with_peaks,
                 std::vector<std::vector<Amounts>>& parts) {
  const Seconds bucket_seconds = spans.front().bucket_seconds;
  const Seconds midnight = round_down(spans.front().time.from, kDay);
  const auto stretches = stretches_of({midnight, midnight + kDay}, bucket_seconds, periods);
  const auto deduced = with_peaks ? std::nullopt : stretch_to_deduce(stretches, bucket_seconds, periods.window());
  std::vector<Amounts> rest(spans.size());
  std::ranges::transform(spans, rest.begin(), &SpanRow::amounts);
  for (const Interval stretch : stretches) {
    if (deduced ? stretch == *deduced : stretch.within(periods.window()).empty()) continue;
    const auto sums = bucket_sums(database, spans, stretch);
    spread_over_periods(spans, stretch, sums, periods, parts);
    for (std::size_t i = 0; i < spans.size(); ++i) rest[i] -= sums[i];
  }
  if (deduced) spread_over_periods(spans, *deduced, rest, periods, parts);
}

}  // namespace

std::vector<std::vector<Amounts>> parts_of_spans(Database& database, std::span<const SpanRow> spans,
                                                 const Periods& periods, bool with_peaks) {
  std::vector<std::vector<Amounts>> parts;
  for (const SpanRow& span : spans) parts.emplace_back(periods.touching(span.time).size());
  if (!spans.empty() && spans.front().bucket_seconds > 0) add_buckets(database, spans, periods, with_peaks, parts);
  // Time that was held with no reading has no bucket.
  for (std::size_t i = 0; i < spans.size(); ++i) {
    auto part = parts[i].begin();
    for (const Interval period : periods.touching(spans[i].time)) {
      (part++)->allocated = Int128{spans[i].share} * spans[i].time.within(period).length();
    }
  }
  return parts;
}

}  // namespace gauger::ledger
