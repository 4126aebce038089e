#pragma once

#include <span>

#include "model/finding.h"
#include "settings/zone.h"
#include "wire/object_writer.h"

namespace gauger::wire {

// The names are the same for every finding.
Record finding_record(const Finding& finding, const settings::Zone& zone);
Record finding_owner_record(const Finding& finding);

// Adds the member `findings`.
void write_findings(ObjectWriter& writer, std::span<const Finding> findings, const settings::Zone& zone);

std::string findings_json(const FindingList& list, const settings::Zone& zone);

}  // namespace gauger::wire
