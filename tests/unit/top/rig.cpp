#include "rig.h"

#include <clocale>
#include <filesystem>

#include "base/error.h"

namespace gauger::top {

Locale::Locale(const char* name) : before_(std::setlocale(LC_CTYPE, nullptr)) {
  if (std::setlocale(LC_CTYPE, name) == nullptr) throw Error(std::string("there is no locale ") + name);
}

Locale::~Locale() { std::setlocale(LC_CTYPE, before_.c_str()); }

Device gpu(int index, Figure use) {
  Device device{.info = {.uuid = "GPU-" + std::to_string(index), .index = index, .vendor = "nvidia"}};
  device.info.model = "NVIDIA H100 80GB HBM3";
  device.sample_age = Duration{};
  device.readings = {Health::kHealthy, 80 * kGibibyte, 20 * kGibibyte, use, 300, std::nullopt, 60};
  return device;
}

Device slice_of(const Device& parent, int instance) {
  Device slice = gpu(parent.info.index, std::nullopt);
  slice.info.uuid = "MIG-" + std::to_string(instance);
  slice.info.parent_uuid = parent.info.uuid;
  slice.info.instance = instance;
  slice.info.profile = "3g.40gb";
  return slice;
}

Device held(Device device, const std::string& user, Figure use, int pid) {
  const Run run{.key = "user/" + user, .owner = {.user = user}};
  device.tenants.push_back({run, kWhole, kWhole, "slurm", to_seconds(kStart) - kHour, true, kGibibyte, use});
  device.processes.push_back({.pid = pid,
                              .name = "python",
                              .run_key = run.key,
                              .owner = run.owner,
                              .memory_bytes = kGibibyte,
                              .utilization_ratio = use});
  return device;
}

std::shared_ptr<const Snapshot> at(int second, std::vector<Device> devices) {
  return std::make_shared<Snapshot>(
      Snapshot{.time = kStart + std::chrono::seconds{second}, .node = "n1", .devices = std::move(devices)});
}

std::string text_of(const Line& line) {
  std::u32string letters;
  for (const Glyph& glyph : line.glyphs()) {
    if (glyph.letter != 0) letters += static_cast<char32_t>(glyph.letter);
  }
  return std::filesystem::path(letters).string();
}

Rig::Rig(std::vector<Device> devices, Size terminal)
    : history(at(0, std::move(devices)), std::chrono::seconds{1}), size(terminal) {}

void Rig::next(std::vector<Device> devices) { history.record(at(++second, std::move(devices))); }

void Rig::press(Key::Name name) {
  lines();
  view = after_key(view, {name});
  lines();
}

void Rig::type(std::string_view letters) {
  for (const char letter : letters) {
    lines();
    view = after_key(view, {.text = {letter}});
  }
}

Lines Rig::lines() {
  Screen screen = compose({history, "12:00:00", outage}, view, size);
  view = screen.view;
  return screen.lines;
}

std::string Rig::text() {
  std::string all;
  for (const Line& line : lines()) all.append(text_of(line)).append("\n");
  return all;
}

std::string Rig::line_with(std::string_view words) {
  for (const Line& line : lines()) {
    std::string text = text_of(line);
    text.erase(std::unique(text.begin(), text.end(), [](char one, char other) { return one == ' ' && other == ' '; }),
               text.end());
    if (text.find(words) != std::string::npos) return text;
  }
  return "";
}

int Rig::count(std::string_view words) {
  return static_cast<int>(
      std::ranges::count_if(lines(), [&](const Line& line) { return text_of(line).find(words) != std::string::npos; }));
}

}  // namespace gauger::top
