#include "ledger/tally.h"

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "model/model_names.h"

namespace gauger::ledger {
namespace {

// No byte of UTF-8.
constexpr char kBetweenParts = '\xFF';

bool is_part_of(std::string_view alias, std::string_view job) {
  return alias.starts_with(job) && (alias.size() == job.size() || alias[job.size()] == '_' || alias[job.size()] == '+');
}

Bill bill_at(const Amounts& amounts, std::optional<Money> per_hour) {
  if (!per_hour) return {amounts};
  const DeviceTime gang_wait = amounts.gang_wait.value_or(0);
  return {amounts, amounts.allocated, amounts.allocated * *per_hour, gang_wait, gang_wait * *per_hour};
}

void itemise(ReportRow& row, const Item& item) {
  if (!row.item) {
    row.item = {.held = item.time};
    for (const Field field : kRunFields) value_of(row.item->run, field) = item[field];
  }
  auto& [run, held, sources] = *row.item;
  held = spanning(held, item.time);
  const auto place = std::ranges::lower_bound(sources, item.source);
  if (place == sources.end() || *place != item.source) sources.emplace(place, item.source);
}

}  // namespace

Tally::Tally(const Query& query) : query_(query), itemised_(std::ranges::count(query.by, Field::kRun) > 0) {
  std::set<Field> fields(query.by.begin(), query.by.end());
  for (const Filter& filter : query.where) fields.insert(filter.field);
  if (!query.job.empty() || std::ranges::count(query.where, Field::kJob, &Filter::field) > 0) {
    fields.insert({Field::kJob, Field::kJobAlias});
  }
  if (!query.prices.prices.empty()) fields.insert({Field::kModel, Field::kPartition, Field::kQos});
  if (itemised_) fields.insert(kRunFields.begin(), kRunFields.end());
  fields_.assign(fields.begin(), fields.end());
}

void Tally::add(const Item& item) {
  if (is_wanted(item)) enter(item, bill_of(item));
}

void Tally::add_line(const Item& item, std::optional<Money> per_hour) {
  if (is_holding(item.kind) && !item.amounts.is_nothing() && meets_filters(item)) {
    enter(item, bill_at(item.amounts, per_hour));
  }
}

void Tally::enter(const Item& item, const Bill& bill) {
  total_ += bill;
  if (query_.by.empty()) return;
  ReportRow& row = row_of(item);
  row.bill += bill;
  if (itemised_) itemise(row, item);
}

void Tally::finish(Report& report) {
  std::ranges::sort(rows_, [&](const ReportRow& one, const ReportRow& other) {
    for (std::size_t i = 0; i < query_.by.size(); ++i) {
      if (is_calendar(query_.by[i]) && one.labels[i] != other.labels[i]) return one.labels[i] < other.labels[i];
    }
    return std::tie(other.bill.amounts.allocated, one.labels) < std::tie(one.bill.amounts.allocated, other.labels);
  });
  report.total = total_;
  report.rows = std::move(rows_);
}

bool Tally::is_wanted(const Item& item) {
  return is_holding(item.kind) && (item.amounts.allocated != 0 || item.amounts.burst != 0) && meets_filters(item);
}

Bill Tally::bill_of(const Item& item) { return bill_at(item.amounts, price_of(item)); }

bool Tally::meets_filters(const Item& item) {
  if (!query_.job.empty() && item[Field::kJob] != query_.job && !is_part_of(item[Field::kJobAlias], query_.job)) {
    return false;
  }
  return std::ranges::all_of(query_.where, [&](const Filter& filter) { return matches(filter, item); });
}

bool Tally::matches(const Filter& filter, const Item& item) {
  const std::string_view label = item[filter.field];
  return std::ranges::any_of(filter.values, [&](const std::string& value) {
    if (value == label) return true;
    if (filter.field == Field::kJob) return !value.empty() && value == item[Field::kJobAlias];
    if (filter.field == Field::kState) return to_upper(value) == to_upper(label);
    if (filter.field != Field::kModel) return false;
    const auto [alias, is_new] = aliases_.try_emplace(key_.assign(value).append(1, kBetweenParts).append(label));
    if (is_new) alias->second = is_alias_of(value, label);
    return alias->second;
  });
}

std::optional<Money> Tally::price_of(const Item& item) {
  const auto& prices = query_.prices.prices;
  if (prices.empty()) return std::nullopt;
  // The same prices have begun wherever this count is the same.
  key_ =
      std::to_string(std::ranges::count_if(prices, [&](const Price& price) { return price.from <= item.time.from; }));
  for (const Field field : {Field::kModel, Field::kPartition, Field::kQos}) {
    key_.append(1, kBetweenParts).append(item[field]);
  }
  const auto [price, is_new] = prices_.try_emplace(key_);
  if (is_new) {
    price->second =
        query_.prices.per_hour(item[Field::kModel], item[Field::kPartition], item[Field::kQos], item.time.from);
  }
  return price->second;
}

ReportRow& Tally::row_of(const Item& item) {
  key_.clear();
  for (const Field field : query_.by) key_.append(item[field]).append(1, kBetweenParts);
  const auto [place, is_new] = places_.try_emplace(key_, rows_.size());
  if (is_new) {
    if (rows_.size() == query_.most_rows) {
      throw UsageError("the report would have more than " +
                       count_of(static_cast<std::int64_t>(query_.most_rows), "row") +
                       "; ask for a shorter window or fewer fields");
    }
    ReportRow& row = rows_.emplace_back();
    for (const Field field : query_.by) row.labels.emplace_back(item[field]);
  }
  return rows_[place->second];
}

}  // namespace gauger::ledger
