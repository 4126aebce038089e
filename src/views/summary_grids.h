#pragma once

#include "model/summary.h"
#include "settings/zone.h"
#include "views/page.h"

// The utilisation report's tables, alike in text and in HTML. One with no rows is not to be shown.
namespace gauger::views {

// Whether the table by namespace stands in the users' place, as none of them is known.
bool namespaces_lead(const Summary& summary);
// The users, or the namespaces if they lead.
Grid holders_grid(const Summary& summary);
Grid jobs_grid(const Summary& summary, const settings::Zone& zone);
// The runs' states, the rows of a `--by` other than the holders', and the adjustments.
std::vector<Grid> further_grids(const Summary& summary);

}  // namespace gauger::views
