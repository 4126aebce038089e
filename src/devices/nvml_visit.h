#pragma once

#include "devices/driver.h"
#include "devices/nvml_api.h"

namespace gauger::devices::nvml {

// The driver has no such call, or not in this version. Another version may work.
bool is_unavailable(int code);

// One round of calls to one GPU. Their codes are the evidence for its health.
class Visit {
 public:
  Visit(const Api& api, ErrorCount& errors, const Moment& now) : api_(api), errors_(errors), now_(now) {}

  const Api& api() const { return api_; }
  const Moment& now() const { return now_; }

  // Whether the call succeeded. Every code passes through here.
  bool ok(int code);
  bool lost() const { return lost_; }
  // What the codes so far say against the GPU; kUnknown if nothing.
  Health complaint() const { return complaint_; }

  template <class Value>
  std::optional<Value> get(const Function<Device, Value*>& function, Device device) {
    Value value{};
    return ok(function(device, &value)) ? std::optional(value) : std::nullopt;
  }

  std::optional<std::string> text(const Function<Device, char*, unsigned>& function, Device device);

  // Fills in the total and the use, and returns the driver's code.
  int read_memory(Device device, Readings& readings);

 private:
  const Api& api_;
  ErrorCount& errors_;
  Moment now_;
  bool lost_ = false;
  Health complaint_ = Health::kUnknown;
};

}  // namespace gauger::devices::nvml
