#pragma once

#include <unordered_map>

#include "ledger/query.h"
#include "ledger/scan.h"

namespace gauger::ledger {

// Filters, prices and groups the items of a scan into a report's rows.
class Tally {
 public:
  explicit Tally(const Query& query);

  // The labels that items must carry.
  const std::vector<Field>& fields() const { return fields_; }

  void add(const Item& item);

  // Gives the report its total and its rows: in the calendar's order, and then the largest first.
  void finish(Report& report);

 private:
  bool is_wanted(const Item& item);
  bool matches(const Filter& filter, const Item& item);
  Bill bill_of(const Item& item);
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
