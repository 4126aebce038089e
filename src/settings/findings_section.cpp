#include "settings/findings_section.h"

namespace gauger::settings {

FindingRules finding_rules_of(const Entry& section) { section.refuse("UNBUILT"); }

}  // namespace gauger::settings
