#pragma once

#include <iterator>

#include "ledger/sql.h"

// One statement for many rows, as each costs a round trip to PostgreSQL.
namespace gauger::ledger {

// `each` stands once for every item, between commas.
struct BatchSql {
  std::string before;
  std::string each;
  std::string after;
};

inline std::string row_of(std::size_t columns) { return "(" + placeholders(columns) + ")"; }

// Goes through `items` in their order. `bind(statement, item)` binds one, and `finish(statement)` binds what follows
// them and runs the statement.
template <class Items>
void in_batches(Database& database, const BatchSql& sql, const Items& items, const auto& bind, const auto& finish) {
  // Few sizes, as each is a statement that stays prepared.
  constexpr std::size_t kStep = 16;
  constexpr std::size_t kMost = 64;
  auto item = std::begin(items);
  for (std::size_t left = std::size(items); left > 0;) {
    const std::size_t count = left <= kStep ? left : std::min(left - left % kStep, kMost);
    std::string text = sql.before + sql.each;
    for (std::size_t i = 1; i < count; ++i) text.append(", ").append(sql.each);
    auto statement = database.prepare(text + sql.after);
    for (std::size_t i = 0; i < count; ++i) bind(statement, *item++);
    finish(statement);
    left -= count;
  }
}

template <class Items>
void in_batches(Database& database, const BatchSql& sql, const Items& items, const auto& bind) {
  in_batches(database, sql, items, bind, [](Statement& statement) { statement.queue(); });
}

inline constexpr auto kBindItself = [](Statement& statement, const auto& item) { statement.bind(item); };

}  // namespace gauger::ledger
