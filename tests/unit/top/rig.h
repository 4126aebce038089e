#pragma once

#include "top/screen.h"

namespace gauger::top {

inline constexpr Instant kStart{std::chrono::seconds{1'800'000'000}};
inline constexpr std::uint64_t kGibibyte = 1 << 30;

// The process's locale while it lasts.
class Locale {
 public:
  explicit Locale(const char* name = "C.UTF-8");
  ~Locale();
  Locale(const Locale&) = delete;
  Locale& operator=(const Locale&) = delete;

 private:
  std::string before_;
};

Device gpu(int index, Figure use);
Device slice_of(const Device& parent, int instance);
// Gives `device` a holder of all of it, with one process.
Device held(Device device, const std::string& user, Figure use, int pid = 100);
std::shared_ptr<const Snapshot> at(int second, std::vector<Device> devices);

std::string text_of(const Line& line);

// A node on a screen, and a user at the keys.
struct Rig {
  explicit Rig(std::vector<Device> devices, Size terminal = {80, 24});

  // One second later.
  void next(std::vector<Device> devices);
  void press(Key::Name name);
  void type(std::string_view letters);
  Lines lines();
  std::string text();
  // The first line that has these words, with one space in place of many; empty if there is none.
  std::string line_with(std::string_view words);
  // The lines that have these words.
  int count(std::string_view words);

  Locale locale;
  History history;
  View view;
  Size size;
  std::optional<Outage> outage;
  int second = 0;
};

}  // namespace gauger::top
