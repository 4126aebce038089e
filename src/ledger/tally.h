#pragma once

#include <unordered_map>

#include "ledger/query.h"
#include "ledger/scan.h"

namespace gauger::ledger {

constexpr bool is_holding(SpanKind kind) { return kind == SpanKind::kHeld || kind == SpanKind::kUnwatched; }

// Filters, prices and groups the items of a scan into a report's rows.
class Tally {
 public:
  explicit Tally(const Query& query);

  // The labels that items must carry.
  const std::vector<Field>& fields() const { return fields_; }

  // At the query's prices.
  void add(const Item& item);
  // A line of a closed month's bill, or of an adjustment, whose amounts may be below zero.
  void add_line(const Item& item, std::optional<Money> per_hour);

  // Whether it is a holding that counts, and meets the filters.
  bool is_wanted(const Item& item);
  std::optional<Money> price_of(const Item& item);
  Bill bill_of(const Item& item);

  // Gives the report its total and its rows: in the calendar's order, and then the largest first.
  void finish(Report& report);

 private:
  bool meets_filters(const Item& item);
  bool matches(const Filter& filter, const Item& item);
  void enter(const Item& item, const Bill& bill);
  ReportRow& row_of(const Item& item);

  const Query& query_;
  std::vector<Field> fields_;
  bool itemised_;
  Bill total_;
  std::vector<ReportRow> rows_;
  // Each by its parts, joined in `key_`.
  std::unordered_map<std::string, std::size_t> places_;
  std::unordered_map<std::string, std::optional<Money>> prices_;
  std::unordered_map<std::string, bool> aliases_;
  std::string key_;
};

}  // namespace gauger::ledger
