#include "owners/hami_annotations.h"

#include <array>

#include "base/error.h"
#include "base/text.h"

namespace gauger::owners {
namespace {

constexpr std::int64_t kMostHamiAmount = std::int64_t{1} << 31;

HamiDevice parse_hami_device(std::string_view text) {
  const auto fields = split(text, ',');
  const auto amount = [&](std::size_t place) {
    const auto number = place < fields.size() ? parse_number<std::int64_t>(fields[place]) : std::nullopt;
    if (number && *number >= 0 && *number < kMostHamiAmount && !fields[0].empty()) return *number;
    throw Error(quote(text) + " is not like UUID,TYPE,MIB,CORES");
  };
  const std::int64_t cores = amount(3);
  return {std::string(fields[0]), std::string(fields[1]), amount(2), cores};
}

}  // namespace

HamiDevices parse_hami_devices(std::string_view text) {
  HamiDevices containers;
  for (const std::string_view list : split(text, ';')) {
    auto& devices = containers.emplace_back();
    for (const std::string_view device : split(list, ':')) {
      if (!device.empty()) devices.push_back(parse_hami_device(device));
    }
  }
  // HAMi's own plugin adds a `;` each time that it writes the annotation back.
  while (!containers.empty() && containers.back().empty()) containers.pop_back();
  return containers;
}

std::string hami_text(const HamiDevices& containers) {
  std::string text;
  for (const auto& devices : containers) {
    for (const auto& [uuid, word, memory_mib, core_percent] : devices) {
      text += join(std::array{uuid, word, std::to_string(memory_mib), std::to_string(core_percent)}, ",") + ":";
    }
    text += ';';
  }
  return text;
}

}  // namespace gauger::owners
