#pragma once

#include "model/summary.h"
#include "settings/zone.h"
#include "views/page.h"

// What the utilisation report says, alike in text and in HTML. Nothing here is escaped.
namespace gauger::views {

// Whole from 100 up, and else as `decimal`.
std::string round_figure(std::optional<double> number);
// With its sign and the report's currency.
std::string money_in(const Report& report, std::optional<double> cost);

// `19 to 25 December 2026`; the window is not empty.
std::string window_title(Interval window, const settings::Zone& zone);
// The exact window, the zone and the filters.
std::string window_detail(const Summary& summary, const settings::Zone& zone);

// One sentence with the gist.
std::string summary_lede(const Summary& summary);

// Changes are shown only if the books span half of the previous window; against less they would be absurd.
bool shows_changes(const Summary& summary);

// A figure, what it means, and its change.
struct Headline {
  Fact fact;
  std::string change;
};
std::vector<Headline> summary_headlines(const Summary& summary);

// What must be known before the figures are trusted, and what only explains them.
std::vector<std::string> summary_cautions(const Summary& summary, const settings::Zone& zone);
std::vector<std::string> summary_notes(const Summary& summary, const settings::Zone& zone);

// `JobTotal::id`, with a pod's namespace, and a container's cut short.
std::string shown_id_of(const JobTotal& job);

// `12.50 GPU-hours, 25.00 EUR`, and `u1, job 7, train`.
std::string finding_loss(const Report& report, const Finding& finding);
std::string finding_subject(const Finding& finding);
std::string findings_title(const Summary& summary);

}  // namespace gauger::views
