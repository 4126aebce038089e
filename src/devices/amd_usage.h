#pragma once

#include "devices/amd_census.h"
#include "model/sample.h"

namespace gauger::devices::amd {

// What /proc/PID/fdinfo says of one open file of a card.
struct Fdinfo {
  struct Engine {
    std::uint64_t busy_nanoseconds = 0;
    std::uint64_t capacity = 1;
  };

  std::string driver;
  std::string bus_id;
  // Descriptors that were duplicated, inherited or passed on have the same one.
  std::optional<std::uint64_t> client;
  std::optional<std::uint64_t> vram_bytes;
  std::optional<std::uint64_t> gtt_bytes;
  // Only those that have ever worked for it.
  std::map<std::string, Engine, std::less<>> engines;
};

Fdinfo parse_fdinfo(std::string_view text);

// How a card is known in /proc and to /dev/kfd.
struct Doors {
  std::string bus_id;
  // Of /dev/dri/cardN and /dev/dri/renderDN.
  std::optional<dev_t> display;
  std::optional<dev_t> render;
  std::vector<unsigned> gpu_ids;
  bool counts_gtt = false;
};

// One card's processes. Their use is a rate, so it keeps each client's last counts.
class Usage {
 public:
  explicit Usage(std::filesystem::path proc_root) : proc_root_(std::move(proc_root)) {}

  // Sets the card's processes, and the load of its video engines.
  void read(const Doors& doors, const Roll& roll, Duration uptime, DeviceSample& card);

 private:
  struct Client {
    int pid = 0;
    Fdinfo info;
  };
  // By its id, or by its PID if the kernel gives no id.
  using Clients = std::map<std::pair<std::uint64_t, int>, Client>;

  Clients read_clients(const Doors& doors, const Roll& roll) const;

  std::filesystem::path proc_root_;
  std::optional<Duration> read_at_;
  Clients before_;
};

}  // namespace gauger::devices::amd
