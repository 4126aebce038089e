#include "ledger/rows.h"

#include "base/text.h"

namespace gauger::ledger {

std::string columns_of(std::span<const Field> fields, std::string_view table) {
  std::vector<std::string> columns;
  for (const Field field : fields) {
    columns.emplace_back(table).append(table.empty() ? "\"" : ".\"").append(to_string(field)).append("\"");
  }
  return join(columns, ", ");
}

std::string run_columns(std::string_view table) {
  const std::string prefix = table.empty() ? ", " : std::string(", ").append(table).append(".");
  return columns_of(kRunFields, table) + prefix + "submitted" + prefix + "finished";
}

void bind_run(Statement& statement, const Run& run) {
  for (const Field field : kRunFields) statement.bind(value_of(run, field));
  statement.bind(run.submitted, run.finished);
}

Run read_run(Statement& row) {
  Run run;
  for (const Field field : kRunFields) value_of(run, field) = row.text();
  run.submitted = row.optional_integer();
  run.finished = row.integer() != 0;
  return run;
}

const std::string& sum_columns() {
  static const std::string columns = [] {
    std::array<std::string_view, kAmountColumns.size()> names;
    std::ranges::transform(kAmountColumns, names.begin(), &AmountColumn::name);
    return join(names, ", ");
  }();
  return columns;
}

void bind_sums(Statement& statement, const Amounts& amounts) {
  for (const auto& column : kAmountColumns) statement.bind(amounts.*column.member);
}

Amounts read_sums(Statement& row) {
  Amounts amounts;
  for (const auto& column : kAmountColumns) amounts.*column.member = row.integer();
  return amounts;
}

const std::string& amount_columns() {
  static const std::string columns = sum_columns() + ", peak_memory_bytes";
  return columns;
}

void bind_amounts(Statement& statement, const Amounts& amounts) {
  bind_sums(statement, amounts);
  statement.bind(amounts.peak_memory_bytes);
}

Amounts read_amounts(Statement& row) {
  Amounts amounts = read_sums(row);
  amounts.peak_memory_bytes = row.optional_integer();
  return amounts;
}

}  // namespace gauger::ledger
