#include <random>

#include "base/text.h"
#include "sim/scenario/sections.h"

namespace gauger::sim {
namespace {

constexpr std::size_t kMostDevices = 64;
constexpr std::size_t kMostSlices = 32;
constexpr int kMostChipsOnCard = 4;
constexpr std::uint64_t kGibibyte = 1024 * kMebibyte;

// `pattern` with a hexadecimal digit, which depends on `seed` alone, for each `x`.
std::string made_up_id(std::string pattern, const std::string& seed) {
  std::seed_seq seeds(seed.begin(), seed.end());
  std::mt19937 random(seeds);
  for (char& digit : pattern) {
    if (digit == 'x') digit = "0123456789abcdef"[random() % 16];
  }
  return pattern;
}

std::string read_nvidia_uuid(const Entry& uuid, const std::string& prefix, const std::string& seed) {
  return uuid.text(made_up_id(prefix + "-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", seed));
}

std::string read_ascend_uuid(const Entry& entry, const std::string& seed) {
  std::string uuid = to_upper(entry.text(made_up_id("xxxxxxxx-xxxxxxxx-xxxxxxxx-xxxxxxxx-xxxxxxxx", seed)));
  const auto words = split(uuid, '-');
  const auto is_word = [](std::string_view word) {
    return word.size() == 8 && word.find_first_not_of("0123456789ABCDEF") == std::string_view::npos;
  };
  if (words.size() != 5 || !std::ranges::all_of(words, is_word)) {
    entry.refuse("of an Ascend chip must be five groups of 8 hexadecimal digits, joined by '-'");
  }
  return uuid;
}

// The number that `mark` follows, in a profile such as `1c.3g.20gb` or `vir10_3c_32g`.
std::optional<int> number_before(std::string_view profile, char separator, std::string_view mark) {
  for (const auto part : split(profile.substr(0, profile.find('+')), separator)) {
    if (!part.ends_with(mark)) continue;
    if (const auto number = parse_number<std::uint16_t>(part.substr(0, part.size() - mark.size()))) return number;
  }
  return std::nullopt;
}

Slice read_slice(const Entry& entry, const Device& device, const std::string& node) {
  entry.allow({"name", "uuid", "profile", "instance", "memory", "from", "until", "period"});
  const auto position = std::ssize(device.slices);
  Slice slice{.name = entry["name"].text(device.name + "/" + std::to_string(position)),
              .profile = entry["profile"].text(),
              .window = entry.window()};
  const std::string_view profile = slice.profile;
  std::optional<int> gibibytes;
  if (device.vendor == Vendor::kNvidia) {
    slice.uuid = read_nvidia_uuid(entry["uuid"], "MIG", node + slice.name + slice.profile);
    slice.instance = static_cast<int>(entry["instance"].whole(0, 1000, position + 1));
    slice.instance_units = number_before(profile, '.', "g").value_or(0);
    slice.units = number_before(profile, '.', "c").value_or(slice.instance_units);
    gibibytes = number_before(profile, '.', "gb");
  } else {
    if (entry["uuid"]) entry["uuid"].refuse("cannot be given, as a vNPU has none");
    slice.instance = static_cast<int>(entry["instance"].whole(100, 1124, position + 100));
    if (profile.starts_with("vir")) slice.units = parse_number<int>(profile.substr(3, 2)).value_or(0);
    gibibytes = number_before(profile, '_', "g");
  }
  if (slice.units < 1 || slice.units > device.units) {
    entry["profile"].refuse("must be like 3g.20gb or vir04, and fit the device's " + count_of(device.units, "unit"));
  }
  slice.memory_bytes =
      entry["memory"].bytes(gibibytes ? *gibibytes * kGibibyte : device.memory_bytes / device.units * slice.units);
  return slice;
}

// Slices that follow one another may each fill the device, so the sum is taken when each first appears.
bool is_overfull(const Device& device) {
  return std::ranges::any_of(device.slices, [&](const Slice& newcomer) {
    int units = 0;
    for (const Slice& slice : device.slices) units += slice.window.at(newcomer.window.from) ? slice.units : 0;
    return units > device.units;
  });
}

Device read_device(const Entry& entry, const Scenario& scenario) {
  entry.allow({"name",         "vendor",          "model",      "uuid",         "minor",  "bus",        "card",
               "units",        "memory",          "reserved",   "unified",      "gpm",    "idle_watts", "busy_watts",
               "idle_celsius", "busy_celsius",    "load",       "memory_used",  "cycle",  "slices",     "from",
               "until",        "period",          "counters",   "architecture", "serial", "vbios",      "inforom",
               "power_limit",  "pcie_generation", "pcie_width", "numa",         "cpus",   "upstream",   "board",
               "nvlinks",      "nvswitch_links"});
  const auto position = std::ssize(scenario.devices);
  Device device{.name = entry["name"].text(std::to_string(position)),
                .vendor = static_cast<Vendor>(entry["vendor"].choice({"nvidia", "ascend"}, 0))};
  const bool nvidia = device.vendor == Vendor::kNvidia;
  const auto ordinal = std::ranges::count(scenario.devices, device.vendor, &Device::vendor);
  const std::string seed = scenario.node + "/" + device.name;
  device.model = entry["model"].text(nvidia ? "NVIDIA A100-SXM4-80GB" : "910B3");
  device.uuid = nvidia ? read_nvidia_uuid(entry["uuid"], "GPU", seed) : read_ascend_uuid(entry["uuid"], seed);
  device.minor = static_cast<int>(entry["minor"].whole(0, 255, ordinal));
  device.bus = static_cast<int>(entry["bus"].whole(0, 255, position + 1));
  device.card = static_cast<int>(entry["card"].whole(0, 65'535, ordinal));
  device.units = static_cast<int>(entry["units"].whole(1, 99, nvidia ? 7 : device.model.starts_with("310") ? 8 : 20));
  device.memory_bytes = entry["memory"].bytes((nvidia ? 80 : 64) * kGibibyte);
  device.reserved_bytes = entry["reserved"].bytes(0);
  device.unified = entry["unified"].flag();
  device.gpm = entry["gpm"].flag();
  device.idle_watts = entry["idle_watts"].number(0, 10'000, 60);
  device.busy_watts = entry["busy_watts"].number(0, 10'000, 400);
  device.idle_celsius = entry["idle_celsius"].number(0, 200, 30);
  device.busy_celsius = entry["busy_celsius"].number(0, 200, 70);
  device.load = entry.load_curve("load");
  device.memory_used = entry.memory_curve("memory_used");
  device.counters = read_counters(entry);
  device.gpu = read_gpu(entry, device, seed);
  device.window = entry.window();

  if (device.reserved_bytes > device.memory_bytes) entry["reserved"].refuse("must not exceed memory");
  const auto on_card = [&](const Device& other) {
    return other.vendor == Vendor::kAscend && other.card == device.card;
  };
  if (!nvidia && std::ranges::count_if(scenario.devices, on_card) >= kMostChipsOnCard) {
    entry["card"].refuse("holds " + count_of(kMostChipsOnCard, "chip") + " at most");
  }
  return device;
}

}  // namespace

void Places::add(const Entry& source, const std::string& name, Place place) {
  if (name.empty()) return;
  const Place& first = places_.emplace(name, place).first->second;
  if (first != place) source.refuse("repeats the name or UUID " + quote(name));
}

Place Places::find(const Entry& name) const {
  const auto found = places_.find(name.text());
  if (found == places_.end()) name.refuse(quote(name.text()) + " is not the name or UUID of a device or slice");
  return found->second;
}

Places read_devices(const Entry& list, Scenario& scenario) {
  Places places;
  const auto entries = list.items(kMostDevices);
  for (const Entry& entry : entries) {
    Device device = read_device(entry, scenario);
    Place place{.device = scenario.devices.size()};
    for (const auto& name : {device.name, device.uuid}) places.add(entry, name, place);
    for (const Entry& part : entry["slices"].items(kMostSlices)) {
      place.slice = device.slices.size();
      const Slice& slice = device.slices.emplace_back(read_slice(part, device, scenario.node));
      for (const auto& name : {slice.name, slice.uuid}) places.add(part, name, place);
      if (is_overfull(device)) part.refuse("does not fit beside the others in " + count_of(device.units, "unit"));
    }
    scenario.devices.push_back(std::move(device));
  }
  read_nvlinks(entries, places, scenario);
  return places;
}

}  // namespace gauger::sim
