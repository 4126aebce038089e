#pragma once

#include <span>

#include "ledger/sql.h"
#include "model/amounts.h"
#include "model/field.h"

// How runs and amounts, which several tables hold, become columns.
namespace gauger::ledger {

using Id = std::int64_t;

// What `days` can be grouped by, beside the model.
inline constexpr std::array kGroupingFields{Field::kCluster,   Field::kUser,      Field::kAccount,
                                            Field::kNamespace, Field::kPartition, Field::kQos};

// `table."a", table."b"`, or bare if `table` is empty.
std::string columns_of(std::span<const Field> fields, std::string_view table = {});

inline constexpr std::size_t kRunColumnCount = kRunFields.size() + 2;
std::string run_columns(std::string_view table = {});
void bind_run(Statement& statement, const Run& run);
Run read_run(Statement& row);

// The amounts that add up, and then with the peak too.
const std::string& sum_columns();
void bind_sums(Statement& statement, const Amounts& amounts);
Amounts read_sums(Statement& row);
inline constexpr std::size_t kAmountColumnCount = kAmountColumns.size() + 1;
const std::string& amount_columns();
void bind_amounts(Statement& statement, const Amounts& amounts);
Amounts read_amounts(Statement& row);

}  // namespace gauger::ledger
