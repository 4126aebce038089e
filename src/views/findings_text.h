#pragma once

#include <span>

#include "model/finding.h"
#include "settings/zone.h"

namespace gauger::views {

// "u1, job 7 (train)". It holds anybody's words as they are.
std::string owner_label(const Finding& finding);

// A numbered paragraph for each, safe on a terminal.
std::string finding_entries(std::span<const Finding> findings, std::string_view currency);

std::string findings_text(const FindingList& list, const settings::Zone& zone);
// What ends a job's card; nothing if there is none.
std::string findings_on_card(const FindingList& list);

// A row for each, with the JSON's names but without `figures`.
std::string findings_csv(const FindingList& list, const settings::Zone& zone);

}  // namespace gauger::views
