#pragma once

#include "sim/nvml/api.h"
#include "sim/stand_in/stand_in.h"

namespace gauger::sim::nvml {

inline constexpr unsigned kNoInstance = 0xFFFFFFFF;

// It works only while what it names exists.
struct Handle {
  std::string device_uuid;
  // Empty for a whole GPU.
  std::string slice_uuid;

  auto operator<=>(const Handle&) const = default;
};

// The same address each time.
const Handle* handle_of(const Handle& name);
inline const Handle* handle_of(const Device& device, const Slice* slice) {
  return handle_of({device.uuid, slice ? slice->uuid : ""});
}

PciInfo pci_info_at(unsigned char bus);
Return give_text(const std::string& text, char* buffer, unsigned length);

// The handles that a function takes.
enum class Takes { kGpu, kSlice, kEither };

// What the scenario's faults make of a call, once it has stopped hanging.
Return strike(const Call& call);
// The same for a call that needs the library to have been started.
Return admit(const Call& call);
// The same for a call about a handle, which is looked up.
Return admit(Call& call, const Handle* handle, Takes takes);

inline bool in_mig_mode(const Call& call) { return !call.scene.slices(*call.device).empty(); }
// The memory and processes of a GPU in MIG mode, as a whole, take privileges.
inline bool lacks_privileges(const Call& call) {
  return !call.slice && in_mig_mode(call) && call.suffers(Fault::Kind::kUnprivileged);
}
// Slices that share a GPU instance are numbered from 0.
unsigned compute_instance_of(const Scene& scene, const Device& device, const Slice& slice);

// Runs `body(call)` if the call is admitted and `output` is not null.
template <class Body>
Return answer(const char* function, const Handle* handle, Takes takes, const void* output, Body body) {
  Call call{function, Vendor::kNvidia};
  const Return code = admit(call, handle, takes);
  return code != kSuccess ? code : output == nullptr ? kInvalidArgument : body(call);
}

// For a function that cannot fail once admitted: stores `value(call)`.
template <class Output, class Value>
Return give(const char* function, const Handle* handle, Takes takes, Output* output, Value value) {
  return answer(function, handle, takes, output, [&](const Call& call) {
    *output = static_cast<Output>(value(call));
    return kSuccess;
  });
}

}  // namespace gauger::sim::nvml
