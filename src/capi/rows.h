#pragma once

#include <deque>

#include "gauger/gauger.h"
#include "model/process_summary.h"
#include "model/snapshot.h"

// The model as the structs of gauger.h. They point into what they were made from, which must outlive them.
namespace gauger::capi {

// Holds the owners that rows point to.
class Owners {
 public:
  const gauger_owner* add(const std::string& run_key, const Owner& owner);

 private:
  std::deque<gauger_owner> owners_;
};

gauger_device device_row(const Device& device);
gauger_status status_row(const Device& device);
gauger_holder holder_row(const Device& device, const Tenant& tenant, Owners& owners);
gauger_holder holder_row(const Event& event, const Holder& holder, Owners& owners);
gauger_process process_row(const Device& device, const Process& process, Owners& owners);
gauger_incident incident_row(const Device& device, const Incident& incident);
gauger_link link_row(const Device& device, const Link& link);
gauger_engine engine_row(const Snapshot& snapshot);
gauger_collector collector_row(const CollectorStatus& collector);
gauger_stay stay_row(const ProcessSummary& stay, const std::vector<double>& xid_times, Owners& owners);
// Without its holders.
gauger_notice notice_row(int kind, std::int64_t subscription, const Event& event);

double figure_of(Figure figure);

}  // namespace gauger::capi
