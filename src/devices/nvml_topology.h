#pragma once

#include <mutex>

#include "devices/nvml_links.h"

namespace gauger::devices::nvml {

// The GPUs that have answered, and how they are connected. Called from any thread; no driver call is made under its
// lock.
class Roster {
 public:
  // Lists the GPU, or brings its entry up to date.
  void enrol(const DeviceInfo& gpu, Device handle, bool mig, Duration now);
  void remove(const std::string& uuid);
  void set_wiring(const std::string& uuid, const Wiring& wiring);

  // Asks for the PCIe path to each GPU to which none is known. Both ends keep the answer.
  void trace_paths(Visit& visit, const std::string& uuid);

  // To every other GPU, in order of index.
  std::vector<Link> links_of(const std::string& uuid) const;
  // Whether something is still to come about a peer that it has only just met.
  bool awaits_news(const std::string& uuid, Duration now) const;
  // Nothing if it has no NVLinks, or MIG hides their state.
  Figure links_down(const std::string& uuid, bool on_fabric) const;

 private:
  struct Member {
    int index = 0;
    Device handle = nullptr;
    std::optional<std::uint64_t> address;
    bool mig = false;
    Duration listed_at{};
    std::optional<Wiring> wiring;
    // By the peer's UUID.
    std::map<std::string, Path> paths;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Member> members_;
};

}  // namespace gauger::devices::nvml
