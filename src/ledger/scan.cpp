#include "ledger/scan.h"

#include <fmt/core.h>

#include <bit>

#include "ledger/rows.h"

namespace gauger::ledger {
namespace {

// Those that are met by equal text alone, the likeliest to leave little first.
constexpr std::array kFieldsForSql{Field::kRun,         Field::kJob,       Field::kPodUid,  Field::kJobAlias,
                                   Field::kContainerId, Field::kPod,       Field::kDevice,  Field::kNode,
                                   Field::kGang,        Field::kJobName,   Field::kUser,    Field::kNamespace,
                                   Field::kAccount,     Field::kPartition, Field::kCluster, Field::kQos};

// An unknown name is in no index.
bool can_be_sought(const std::string& value) { return !value.empty(); }

const Filter* filter_on_runs(const Scan& scan) {
  const Filter* filter = scan.narrowest();
  return filter != nullptr && filter->field <= Field::kRun ? filter : nullptr;
}

}  // namespace

void Scan::hand_over(Item& item, const Interval& period, Interval time) const {
  item.time = time.within(period);
  for (const Field field : fields) {
    if (is_calendar(field)) item[field] = periods.label(period, field);
  }
  take(item);
}

std::string Scan::run_columns_of(std::string_view table) const {
  std::string columns;
  for (const Field field : fields) {
    if (field <= Field::kRun) columns.append(", ").append(columns_of({&field, 1}, table));
  }
  return columns;
}

void Scan::read_run_labels(Statement& row, Item& item) const {
  for (const Field field : fields) {
    if (field <= Field::kRun) item[field] = row.text();
  }
}

const Filter* Scan::narrowest() const {
  if (!job.empty()) return nullptr;
  for (const Field field : kFieldsForSql) {
    const auto filter = std::ranges::find(where, field, &Filter::field);
    if (filter != where.end() && !filter->values.empty() && std::ranges::all_of(filter->values, can_be_sought))
      return &*filter;
  }
  return nullptr;
}

std::string Scan::job_condition(std::string_view table) const {
  if (const Filter* filter = filter_on_runs(*this)) {
    const auto test_of = [&](Field field) {
      return fmt::format("({0} <> '' AND {0} {1})", columns_of({&field, 1}, table), in_list_of(*filter));
    };
    const std::string alias = filter->field == Field::kJob ? " OR " + test_of(Field::kJobAlias) : "";
    return " AND (" + test_of(filter->field) + alias + ")";
  }
  if (job.empty()) return {};
  return fmt::format(
      " AND (({0}.job = ? AND {0}.job <> '') OR ({0}.job_alias <> '' AND {0}.job_alias = ?)"
      " OR ({0}.job_alias <> '' AND {0}.job_alias > ? AND {0}.job_alias < ?)"
      " OR ({0}.job_alias <> '' AND {0}.job_alias > ? AND {0}.job_alias < ?))",
      table);
}

std::vector<std::string> Scan::job_values() const {
  if (const Filter* filter = filter_on_runs(*this)) {
    auto values = in_values_of(*filter);
    if (filter->field == Field::kJob) std::ranges::copy(in_values_of(*filter), std::back_inserter(values));
    return values;
  }
  if (job.empty()) return {};
  // In the order of bytes, ',' follows '+' and '`' follows '_'.
  return {job, job, job + "+", job + ",", job + "_", job + "`"};
}

// Padded, so that few statements have to be prepared.
std::string in_list_of(const Filter& filter) {
  return "IN (" + placeholders(std::bit_ceil(filter.values.size())) + ")";
}

std::vector<std::string> in_values_of(const Filter& filter) {
  auto values = filter.values;
  values.resize(std::bit_ceil(values.size()), filter.values.back());
  return values;
}

void count_in_fleet(Fleet& fleet, const Item& item) {
  switch (item.kind) {
    case SpanKind::kHeld:
      fleet.allocated += item.amounts.allocated;
      break;
    case SpanKind::kUnwatched:
      fleet.unwatched += item.amounts.allocated;
      break;
    case SpanKind::kCapacity:
      fleet.capacity.amounts += item.amounts;
      break;
    case SpanKind::kDown:
      fleet.down += item.amounts.allocated;
      break;
    case SpanKind::kScraped:
      fleet.scraped.amounts += item.amounts;
      break;
  }
}

void scan_books(Database& database, const Scan& scan, Fleet& fleet) {
  if (!scan.job.empty()) {
    scan_spans(database, scan);
    scan_claims(database, scan);
    return;
  }
  const Scan everything{scan.periods, scan.fields, "", [&](const Item& item) {
                          count_in_fleet(fleet, item);
                          scan.take(item);
                        }};
  if (can_use_days(scan) || scan.narrowest() == nullptr) {
    scan_spans(database, everything);
  } else {
    // The fleet needs no names, so the roll-ups have it.
    const Periods uncut(scan.periods.window(), {}, settings::Zone("UTC"), {});
    scan_spans(database, {uncut, {}, "", [&](const Item& item) { count_in_fleet(fleet, item); }});
    scan_spans(database, scan);
  }
  scan_claims(database, everything);
}

std::int64_t buckets_in(Database& database, Interval window) {
  auto row = database.prepare(
      fmt::format("SELECT CAST(SUM(allocated / {}) AS BIGINT) FROM days WHERE started >= ? AND started < ?",
                  kWhole * kQuarterHour));
  row.bind(round_down(window.from, kDay), window.to).next();
  return row.optional_integer().value_or(0);
}

std::optional<Interval> extent_of(Database& database) {
  // No span crosses a midnight, so the first to start is among those that end within a day of the first to end.
  auto row = database.prepare(
      "SELECT MIN(started), MAX(ended) FROM ("
      "SELECT started, ended FROM spans WHERE ended <= (SELECT MIN(ended) FROM spans) + 86400 "
      "UNION ALL SELECT MAX(ended), MAX(ended) FROM spans "
      "UNION ALL SELECT started, ended FROM imports WHERE ended > started) AS ends");
  row.next();
  const auto from = row.optional_integer();
  return from ? std::optional(Interval{*from, row.integer()}) : std::nullopt;
}

}  // namespace gauger::ledger
