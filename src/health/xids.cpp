#include "health/xids.h"

#include "base/text.h"
#include "health/wording.h"

namespace gauger::health {
namespace {

struct Xids {
  int first;
  int last;
  XidClass built_in;
  System system;
  std::string_view meaning;
};

constexpr int kFirstNvlink5 = 144;
constexpr int kLastNvlink5 = 150;
constexpr int kRecoveryActionChanged = 154;

using enum XidClass;
using enum System;

// The classes follow the immediate actions of NVIDIA's XID catalogue.
constexpr auto kCatalogue = std::to_array<Xids>({
    {8, 8, kWarning, kCompute, "GPU stopped processing"},
    {11, 11, kApplication, kCompute, "bad command stream"},
    {13, 13, kApplication, kCompute, "graphics engine exception"},
    {25, 25, kApplication, kCompute, "illegal command stream"},
    {31, 31, kApplication, kMemory, "memory page fault"},
    {32, 32, kApplication, kCompute, "bad command stream"},
    {37, 38, kIgnored, kDriver, "driver firmware error"},
    {39, 41, kWarning, kCompute, "copy engine error"},
    {43, 43, kApplication, kCompute, "channel stopped"},
    {44, 44, kIgnored, kCompute, "fault during a context switch"},
    {45, 45, kApplication, kCompute, "clean-up after an earlier error"},
    {46, 46, kFailure, kCompute, "GPU timed out"},
    {48, 48, kFailure, kMemory, "double-bit ECC error"},
    {54, 54, kFailure, kPower, "auxiliary power is not connected"},
    {60, 60, kWarning, kCompute, "security engine error"},
    {62, 62, kFailure, kDriver, "micro-controller halt"},
    {63, 63, kIgnored, kMemory, "row remap or page retirement recorded"},
    {64, 64, kFailure, kMemory, "row remap or page retirement failed"},
    {66, 67, kIgnored, kDriver, "illegal access by the driver"},
    {68, 68, kWarning, kCompute, "video decoder error"},
    {69, 69, kApplication, kCompute, "graphics engine class error"},
    {70, 72, kWarning, kCompute, "copy engine error"},
    {74, 74, kFailure, kNvlink, "NVLink error"},
    {75, 77, kWarning, kCompute, "copy engine error"},
    {78, 78, kWarning, kDriver, "vGPU failed to start"},
    {79, 79, kFailure, kPcie, "fallen off the bus"},
    {80, 80, kApplication, kCompute, "corrupted data sent to the GPU"},
    {82, 82, kWarning, kCompute, "JPEG decoder error"},
    {83, 84, kWarning, kCompute, "video decoder error"},
    {85, 85, kWarning, kCompute, "copy engine error"},
    {86, 86, kWarning, kCompute, "optical flow engine error"},
    {88, 89, kWarning, kCompute, "video decoder error"},
    {92, 92, kIgnored, kMemory, "high rate of single-bit ECC errors"},
    {93, 93, kIgnored, kInforom, "InfoROM wear limit passed"},
    {94, 94, kWarning, kMemory, "contained memory error"},
    {95, 95, kFailure, kMemory, "uncontained memory error"},
    {96, 98, kWarning, kCompute, "video decoder error"},
    {99, 105, kWarning, kCompute, "JPEG decoder error"},
    {106, 107, kIgnored, kDriver, "SMBPBI test message"},
    {109, 109, kFailure, kCompute, "context switch timed out"},
    {110, 110, kFailure, kDriver, "security fault"},
    {119, 119, kFailure, kDriver, "GSP call timed out"},
    {120, 120, kFailure, kDriver, "GSP error"},
    {121, 121, kIgnored, kNvlink, "chip-to-chip link error"},
    {126, 135, kWarning, kCompute, "copy engine error"},
    {136, 136, kFailure, kNvlink, "link training failed"},
    {137, 137, kIgnored, kNvlink, "NVLink privilege error"},
    {139, 139, kWarning, kCompute, "optical flow engine error"},
    {140, 140, kFailure, kMemory, "unrecovered ECC error"},
    {141, 141, kIgnored, kCompute, "fast path error"},
    {143, 143, kFailure, kDriver, "GPU failed to initialise"},
    {kFirstNvlink5, kLastNvlink5, kWarning, kNvlink, "NVLink 5 error"},
    {151, 151, kWarning, kDriver, "key rotation error"},
    {152, 153, kIgnored, kCompute, "deep learning accelerator error"},
    {kRecoveryActionChanged, kRecoveryActionChanged, kIgnored, kDriver, "recovery action changed"},
    {155, 155, kFailure, kNvlink, "NVLink software-defined error"},
    {156, 156, kFailure, kCompute, "resource retired"},
    {157, 157, kIgnored, kCompute, "resource could not be retired"},
    {158, 158, kFailure, kDriver, "fatal time-out"},
    {160, 160, kIgnored, kMemory, "memory channel retired"},
    {161, 161, kIgnored, kMemory, "memory channel could not be retired"},
    {171, 171, kFailure, kMemory, "uncorrectable DRAM error"},
    {172, 172, kFailure, kMemory, "uncorrectable SRAM error"},
});

constexpr Xids kUnknownXid{0, 0, kWarning, kDriver, "unknown error"};

const Xids& look_up(int code) {
  const auto found = std::ranges::lower_bound(kCatalogue, code, {}, &Xids::last);
  return found != kCatalogue.end() && found->first <= code ? *found : kUnknownXid;
}

// The last such word counts, as a process's name may stand before the driver's own words.
bool says_fatal(std::string_view text) {
  bool fatal = false;
  for (const std::string_view word : split(text, ' ')) {
    if (word == "Fatal" || word == "Nonfatal") fatal = word == "Fatal";
  }
  return fatal;
}

}  // namespace

std::string_view xid_meaning(int code) { return look_up(code).meaning; }

XidClass xid_class(int code, std::string_view text, const HealthRules& rules) {
  if (const auto chosen = rules.xid_classes.find(code); chosen != rules.xid_classes.end()) return chosen->second;
  if (code >= kFirstNvlink5 && code <= kLastNvlink5 && says_fatal(text)) return kFailure;
  return look_up(code).built_in;
}

System xid_system(int code) { return look_up(code).system; }

std::string_view xid_advice(int code, XidClass judged) {
  switch (code) {
    case 54:
      return "Power the node off and check the GPU's power cables.";
    case 78:
      return "Update the vGPU software so that the host's and the guest's versions match.";
    case 79:
      return kRebootAdvice;
    case 151:
      return "Restart the virtual machine.";
    default:
      break;
  }
  if (judged == kFailure) return kResetAdvice;
  if (&look_up(code) == &kUnknownXid) return "Look the code up in NVIDIA's XID catalogue, and class it in xid_classes.";
  return "Restart the job if it was hit. Ask the vendor if this comes again.";
}

bool tells_of_recovery(int code, std::string_view text) {
  return code == kRecoveryActionChanged && trim(text).ends_with("to 0x0 (None)");
}

}  // namespace gauger::health
