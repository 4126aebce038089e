#pragma once

#include "top/history.h"
#include "top/line.h"

// How the lists and the details put things.
namespace gauger::top {

struct Phrase {
  std::string text;
  Ink ink = Ink::kPlain;
};

// In whole seconds.
std::string age(Duration length);
Ink ink_of(Health verdict);

// Without its maker, who is in the device's label.
std::string model_of(const DeviceInfo& info);
Phrase state_of(const Device& device, Instant now);
// `71.5/80.0 GiB`.
std::string memory_of(const Device& device);
// With `~` if it was judged from memory.
std::string use_of(Figure ratio, bool estimated);
std::string share_of(const Tenant& tenant);
// Whether it is busy or idle, and for how long.
Phrase activity_of(const History& history, const Device& device, const Tenant& tenant);
// Its rule and its code.
std::string name_of(const Incident& incident);

}  // namespace gauger::top
