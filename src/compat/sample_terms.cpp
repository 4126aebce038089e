#include "compat/sample_terms.h"

#include <cmath>

namespace gauger::compat {
namespace {

// In the order of Path, whose numbers are go-dcgm's too.
constexpr auto kPathWords = std::to_array<std::string_view>({"", "SYS", "NODE", "PHB", "PXB", "PIX", "PSB"});
static_assert(kPathWords.size() == static_cast<std::size_t>(Path::kBoard) + 1);

Whole whole_units(Figure bytes, double unit) { return bytes ? whole(std::floor(*bytes / unit)) : std::nullopt; }

}  // namespace

Whole whole(Figure figure, double scale) {
  // What no integer can hold is no reading.
  const bool fits = figure && std::abs(*figure * scale) < 0x1p63;
  return fits ? Whole{std::llround(*figure * scale)} : std::nullopt;
}

Whole whole_mebibytes(Figure bytes) { return whole_units(bytes, 1 << 20); }
Whole whole_kibibytes(Figure bytes) { return whole_units(bytes, 1 << 10); }

Figure fine_percent(Figure ratio) { return ratio ? Figure{std::round(*ratio * 1e4) / 100} : std::nullopt; }

std::string supported_word(const Device& device) { return device.info.is_identified() ? "Yes" : "No"; }

std::string status_word(Health health) {
  switch (health) {
    case Health::kHealthy:
      return "Healthy";
    case Health::kWarning:
      return "Warning";
    case Health::kFailure:
      return "Failure";
    case Health::kUnknown:
      break;
  }
  return "";
}

std::string watch_name(System system) {
  switch (system) {
    case System::kPcie:
      return "PCIe watches";
    case System::kNvlink:
      return "NVLINK watches";
    case System::kMemory:
      return "Memory watches";
    case System::kCompute:
      return "Streaming Multiprocessor watches";
    case System::kInforom:
      return "Inforom watches";
    case System::kThermal:
      return "Temperature watches";
    case System::kPower:
      return "Power watches";
    case System::kDriver:
      break;
  }
  return "Driver-related watches";
}

Whole link_number(const Link& link) {
  if (link.direct_links > 0) return static_cast<int>(Path::kBoard) + link.direct_links;
  return link.path == Path::kUnknown ? std::nullopt : Whole{static_cast<int>(link.path)};
}

std::string link_word(const Link& link) {
  if (link.direct_links > 0) return "NV" + std::to_string(link.direct_links);
  return std::string(kPathWords.at(static_cast<std::size_t>(link.path)));
}

}  // namespace gauger::compat
