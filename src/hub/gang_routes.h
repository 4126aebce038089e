#pragma once

#include "gang/watcher.h"
#include "views/exposition.h"

// What a hub serves of its watch of gangs. `watcher` is null if it has none.
namespace gauger::hub {

// Throws NotFound, or ledger::TryAgain before the first survey.
std::string answer_about_gangs(const gang::Watcher* watcher, std::string_view path);
void add_gang_series(const gang::Watcher* watcher, views::Exposition& page);

}  // namespace gauger::hub
