#include "sim/stand_in/stand_in.h"

#include <cstdlib>
#include <thread>

#include "base/error.h"
#include "base/log.h"

namespace gauger::sim {
namespace {

struct Current {
  std::mutex mutex;
  std::shared_ptr<Session> session;
  bool settled = false;

  void play(std::shared_ptr<Stage> stage) {
    session = std::make_shared<Session>();
    session->stage = std::move(stage);
    settled = true;
  }
};

// A C interface leaves nowhere else to keep this. It is null while the dynamic linker binds a program that was linked
// against us, and is never destroyed, as a call may still be hanging when the program exits.
Current* const current = new Current;

bool layout_lacks(ProcessLayout layout, std::string_view function) {
  if (layout == ProcessLayout::kCurrent) return false;
  if (function == "nvmlDeviceGetRunningProcessDetailList") return true;
  if (layout == ProcessLayout::kEarlyR535) return false;
  return function == "nvmlDeviceGetConfComputeMemSizeInfo" || function.ends_with("RunningProcesses_v3") ||
         (layout == ProcessLayout::kV1 && function.ends_with("RunningProcesses_v2"));
}

}  // namespace

std::shared_ptr<Session> current_session() {
  const std::lock_guard lock(current->mutex);
  if (std::exchange(current->settled, true)) return current->session;
  try {
    const char* file = std::getenv("GAUGER_SCENARIO");
    if (file == nullptr) throw Error("this driver is a stand-in; set GAUGER_SCENARIO to a scenario file");
    current->play(std::make_shared<Stage>(file, system_clock()));
  } catch (const Error& error) {
    log_line(error.what());
  }
  return current->session;
}

void Call::hang_if_told() const {
  if (!suffers(Fault::Kind::kHang)) return;
  for (Scene now = scene; now.fault(Fault::Kind::kHang, vendor, device ? now.device(device->uuid) : nullptr, name);
       now = session->stage->scene()) {
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
  }
}

bool is_offered(const char* function) {
  const auto session = current ? current_session() : nullptr;
  if (!session) return true;
  const Scene scene = session->stage->scene();
  const Drivers& drivers = scene.scenario->drivers;
  return std::ranges::count(drivers.missing_symbols, function) == 0 && !layout_lacks(drivers.process_layout, function);
}

bool copy_text(const std::string& text, char* buffer, std::size_t size) {
  if (text.size() >= size) return false;
  buffer[text.copy(buffer, size)] = '\0';
  return true;
}

extern "C" Attach gauger_stand_in;

void gauger_stand_in(const std::shared_ptr<Stage>& stage) {
  const std::lock_guard lock(current->mutex);
  current->play(stage);
}

}  // namespace gauger::sim
