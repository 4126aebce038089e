#pragma once

#include "model/finding_rules.h"
#include "settings/yaml_entry.h"

namespace gauger::settings {

FindingRules finding_rules_of(const Entry& section);

}  // namespace gauger::settings
