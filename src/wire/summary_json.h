#pragma once

#include "model/summary.h"
#include "settings/zone.h"
#include "wire/record.h"

namespace gauger::wire {

// Its start, its end, its booked part and its amounts.
Record point_record(const TimelinePoint& point, const settings::Zone& zone);
// Free and down hours are unknown where no device was watched.
Record point_fleet_record(const Fleet& fleet);
// What it is known by and how it ran, without its amounts.
Record job_record(const JobTotal& job, const settings::Zone& zone);

std::string timeline_json(const Timeline& timeline, const settings::Zone& zone);
// All of the plain report's members, and more.
std::string summary_json(const Summary& summary, const settings::Zone& zone);

}  // namespace gauger::wire
