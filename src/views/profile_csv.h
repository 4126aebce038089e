#pragma once

#include "profile/rates.h"

namespace gauger::views {

// With a header. What is unknown is an empty cell.
std::string rates_csv(const profile::Table& rates);

}  // namespace gauger::views
