#include "profile/recording.h"

#include "base/error.h"
#include "base/text.h"
#include "profile/recording_merge.h"

namespace gauger::profile {
namespace {

constexpr std::size_t kMostNotes = 100;
constexpr std::size_t kLongestNote = 1000;
constexpr std::size_t kFewestMergedRows = 12;

// The vector of rows may be half empty, and the allocator has a header for each block.
std::size_t bytes_for(std::size_t numbers) { return 2 * sizeof(Row) + 32 + numbers * sizeof(double); }
std::size_t bytes_of(const Row& row) { return bytes_for(row.values.size() + row.merged.size()); }

// Up to `room` rows at which a run must end: where a counter starts, as its total counts from there, and then, from
// the newest back, marks and both ends of gaps.
std::vector<bool> rows_to_keep(const Description& description, std::span<const Row> rows, std::size_t room) {
  std::vector<bool> kept(rows.size());
  const auto keep = [&](std::size_t index) {
    if (room == 0 || kept[index]) return;
    kept[index] = true;
    --room;
  };
  for (std::size_t column = 0; column < description.columns.size(); ++column) {
    if (description.columns[column].kind != Column::Kind::kCounter) continue;
    const auto first = std::ranges::find_if(rows, [&](const Row& row) { return is_known(row.values[column]); });
    if (first != rows.end()) keep(static_cast<std::size_t>(first - rows.begin()));
  }
  for (std::size_t index = rows.size() - 1; index > 0; --index) {
    if (rows[index].marks != rows[index - 1].marks) keep(index);
  }
  const double interval = in_seconds(description.interval);
  for (std::size_t index = rows.size() - 1; index > 0; --index) {
    if (!rows[index].merged.empty()) continue;
    if (rows[index].monotonic - rows[index - 1].monotonic <= longest_unseen_step(interval)) continue;
    keep(index);
    keep(index - 1);
  }
  return kept;
}

// At most `most` rows in place of `rows`. The first stays as it is.
std::vector<Row> thin_out(const Description& description, std::span<Row> rows, std::size_t most) {
  const std::vector<bool> kept = rows_to_keep(description, rows, most / 2);
  // A power of two, so that each run of a later pass is made of whole runs of this one.
  const double origin = rows.front().monotonic;
  const std::size_t periods = most - most / 2 - 2;
  const double length = std::max(rows.back().monotonic - origin, 1e-3);
  const double resolution = std::exp2(std::ceil(std::log2(length / static_cast<double>(periods))));
  const auto period_of = [&](const Row& row) { return std::floor((row.monotonic - origin) / resolution); };

  std::vector<Row> result;
  result.push_back(std::move(rows.front()));
  RowMerger merger(description);
  std::size_t first = 1;
  for (std::size_t last = 1; last < rows.size(); ++last) {
    if (last + 1 < rows.size() && !kept[last] && period_of(rows[last + 1]) == period_of(rows[last])) continue;
    result.push_back(first == last ? std::move(rows[last])
                                   : merger.merge(result.back(), rows.subspan(first, last + 1 - first)));
    first = last + 1;
  }
  return result;
}

}  // namespace

void Recording::describe(const Description& description) {
  if (!rows_.empty() && description.columns != description_.columns) {
    throw Error("the columns of " + quote(description_.node) + " changed after its first row");
  }
  description_ = description;
}

void Recording::add(const Row& row) {
  const std::size_t columns = description_.columns.size();
  if (row.values.size() != columns || (!row.merged.empty() && row.merged.size() != merged_size(columns))) {
    throw Error("a row does not fit the " + count_of(static_cast<std::int64_t>(columns), "column") + " of its node");
  }
  if (!std::isfinite(row.monotonic)) throw Error("a row has no time");
  const double earliest = rows_.empty() ? row.monotonic : rows_.back().monotonic;
  Row& added = rows_.emplace_back(row);
  added.monotonic = std::max(added.monotonic, earliest);
  std::ranges::replace_if(added.values, [](double value) { return std::isinf(value); }, kUnknown);
  bytes_ += bytes_of(added);
  if (bytes_ > budget_bytes_) make_room();
}

// Whole rows and merged ones get three eighths of the budget each. That frees a quarter, so the cost for each row
// added is constant.
void Recording::make_room() {
  const std::size_t share = budget_bytes_ / 8 * 3;
  const std::size_t columns = description_.columns.size();
  const std::size_t most = std::max(kFewestMergedRows, share / bytes_for(columns + merged_size(columns)));
  std::size_t old = rows_.size() - 1;
  for (std::size_t recent = bytes_of(rows_.back()); old > 0; --old) {
    recent += bytes_of(rows_[old - 1]);
    if (recent > share) break;
  }
  if (old <= most) return;

  std::vector<Row> thinned = thin_out(description_, std::span(rows_).first(old), most);
  const auto end = std::ranges::move(thinned, rows_.begin()).out;
  rows_.erase(end, rows_.begin() + static_cast<std::ptrdiff_t>(old));
  bytes_ = 0;
  for (const Row& row : rows_) bytes_ += bytes_of(row);
}

void Recording::note(const std::string& text) {
  const std::string line = text.size() > kLongestNote ? valid_utf8(text.substr(0, kLongestNote)) : text;
  if (notes_.size() > kMostNotes || std::ranges::find(notes_, line) != notes_.end()) return;
  notes_.push_back(notes_.size() < kMostNotes ? line : "There were more notes, which are left out.");
}

}  // namespace gauger::profile
