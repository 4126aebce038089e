#pragma once

#include <atomic>
#include <cmath>
#include <set>

#include "sim/scenario/stage.h"

// What both stand-in libraries need. Each has its own copy.
namespace gauger::sim {

// What a library remembers of the program that uses it. It starts afresh with each Stage.
struct Session {
  std::shared_ptr<Stage> stage;
  // Starts that have not been shut down.
  std::atomic<int> starts{0};
  std::mutex mutex;
  // The chips that DCMI found when it started.
  std::vector<Device> table;
  // The chips whose flaky process list has just failed.
  std::set<std::string> just_failed;
  // The chips that several containers may open.
  std::set<std::string> shared;
  // The vNPUs that this program has destroyed, by their chip and id.
  std::set<std::pair<std::string, int>> destroyed;
};

// Plays what was attached, or else the file named by GAUGER_SCENARIO. Null, after a message, if there is neither.
std::shared_ptr<Session> current_session();

// One call into a library.
struct Call {
  std::string_view name;
  Vendor vendor;
  std::shared_ptr<Session> session = current_session();
  Scene scene = session ? session->stage->scene() : Scene{};
  const Device* device = nullptr;
  const Slice* slice = nullptr;

  const Fault* suffers(Fault::Kind kind) const { return scene.fault(kind, vendor, device, name); }
  // Blocks while the scenario says that this call hangs. The call then answers for the moment when it began.
  void hang_if_told() const;
};

// Whether the library is to export a function, under the scenario that it plays now.
bool is_offered(const char* function);

// Adds a line to the file that GAUGER_CALL_LOG names, if it names one.
void log_call(const char* function);

inline unsigned percent_of(double ratio) { return static_cast<unsigned>(std::lround(ratio * 100)); }

// Whether `text` and its final zero fitted.
bool copy_text(const std::string& text, char* buffer, std::size_t size);

}  // namespace gauger::sim

// Exports `space::name` as the C function `name`. It is an indirect function: the dynamic linker asks us for its
// address at each dlsym, which lets a scenario say that the symbol is missing. NOLINTBEGIN(bugprone-macro-parentheses)
#define GAUGER_EXPORT(space, name)                       \
  extern "C" decltype(&space::name) locate_##name() {    \
    if (!gauger::sim::is_offered(#name)) return nullptr; \
    return [](auto... arguments) {                       \
      gauger::sim::log_call(#name);                      \
      return space::name(arguments...);                  \
    };                                                   \
  }                                                      \
  extern "C" __attribute__((ifunc("locate_" #name))) decltype(space::name) name
// NOLINTEND(bugprone-macro-parentheses)
