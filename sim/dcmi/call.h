#pragma once

#include <cstring>

#include "sim/dcmi/api.h"
#include "sim/stand_in/stand_in.h"

namespace gauger::sim::dcmi {

enum class Family { k310, k310P, k910A, k910B, kA3, k950 };

Family family_of(const Device& chip);
inline bool has_hbm(Family family) { return family != Family::k310 && family != Family::k310P; }
inline bool has_ddr(Family family) { return !has_hbm(family) || family == Family::k910A; }

// Of the chip's AI Cores and its own memory, which is the HBM if it has any.
Telemetry telemetry_of(const Call& call);
inline unsigned whole(Figure figure) { return static_cast<unsigned>(std::llround(figure.value_or(0))); }

// A chip by its card and its place there or, without a card, by its logic id.
struct Address {
  std::optional<int> card;
  int number = 0;
};

// What the scenario's faults make of a call, once it has stopped hanging. A machine has one family of calls.
int strike(const Call& call);
// The same for a call that needs the library to have been started.
int admit(const Call& call);
// The same for a call about a chip, which is looked up in the table that was made at the start.
int admit(Call& call, const Address& address);

// The chip's place in that table.
std::optional<int> logic_id_of(Session& session, const Address& address);

// Runs `body(call, *output)` if the call is admitted. Like the real library, it spoils the output when it fails.
template <class Output, class Body>
int answer(const char* function, const Address& address, Output* output, Body body) {
  if (output == nullptr) return kBadParameter;
  Call call{function, Vendor::kAscend};
  int code = admit(call, address);
  *output = {};
  if (code == kOk) code = body(call, *output);
  if (code != kOk) std::memset(output, 0x01, sizeof *output);
  if (std::is_class_v<Output> && code == kOk && call.scene.scenario->drivers.long_structures) {
    std::memset(output + 1, 0x01, 16);
  }
  return code;
}

}  // namespace gauger::sim::dcmi
