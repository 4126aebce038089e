#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "model/telemetry.h"
#include "sim/scenario/timing.h"

// A scenario as its file gives it; docs/simulation.md explains each key. Times count from the scenario's start.
namespace gauger::sim {

inline constexpr std::uint64_t kMebibyte = 1 << 20;
// Copies count one each.
inline constexpr int kMostProcesses = 4096;
inline constexpr int kMostNvlinks = 36;

enum class Vendor { kNvidia, kAscend };

enum class Architecture { kKepler, kMaxwell, kPascal, kVolta, kTuring, kAmpere, kAda, kHopper, kBlackwell };

// What only an NVIDIA device has.
struct Gpu {
  Architecture architecture = Architecture::kAmpere;
  std::string serial, vbios, inforom;
  double power_limit_watts = 0;
  int pcie_generation = 0, pcie_width = 0;
  int numa_node = 0;
  // The first and the last of each range.
  std::vector<std::pair<int, int>> cpus;
  // Its host bridge, then the PCIe switches down to it.
  std::vector<std::string> upstream;
  std::string board;
  // The far end of each: a place in Scenario::devices, or else an NVSwitch.
  std::vector<std::optional<std::size_t>> nvlinks;

  int nvswitch_links() const { return static_cast<int>(std::ranges::count(nvlinks, std::optional<std::size_t>{})); }
};

// A reading that the scenario sets.
struct Counter {
  Figure Telemetry::* reading;
  Curve curve;
};

struct Slice {
  std::string name;
  // A vNPU has none.
  std::string uuid;
  std::string profile;
  // The MIG GPU instance, or the vNPU's id.
  int instance = 0;
  // Its compute slices or AI Cores.
  int units = 0;
  // Of a MIG slice: those of its GPU instance, which it may share.
  int instance_units = 0;
  std::uint64_t memory_bytes = 0;
  Window window;
};

struct Device {
  std::string name;
  Vendor vendor = Vendor::kNvidia;
  std::string model;
  std::string uuid;
  int minor = 0;
  int bus = 0;
  int card = 0;
  int units = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t reserved_bytes = 0;
  bool unified = false;
  bool gpm = false;
  double idle_watts = 0, busy_watts = 0;
  double idle_celsius = 0, busy_celsius = 0;
  // Beside what its processes cause.
  Curve load, memory_used;
  std::vector<Counter> counters;
  Gpu gpu;
  Window window;
  std::vector<Slice> slices;
  // Places in Scenario::processes.
  std::vector<std::size_t> processes;

  // Null if the scenario does not set it.
  const Curve* counter(Figure Telemetry::* reading) const;
};

// Places in Scenario::devices and Device::slices.
struct Place {
  std::size_t device = 0;
  std::optional<std::size_t> slice;

  bool operator==(const Place&) const = default;
};

enum ProcessList : unsigned { kComputeList = 1, kGraphicsList = 2, kMpsList = 4 };

struct Process {
  Place place;
  std::optional<int> pid;
  std::string name, user, job, pod_uid, container_id;
  bool invisible = false;
  bool helper = false;
  unsigned lists = kComputeList;
  Curve load, memory;
  // Its place in Scenario::jobs if it is written inside a job. `window` then counts from each start of that job.
  std::optional<std::size_t> within_job;
  Window window;
  int copies = 1;
  std::optional<Duration> lifetime;
  // How many copies of processes come before it.
  int first_slot = 0;
};

struct Job {
  struct Grant {
    Place place;
    double share = 1;
  };

  std::int64_t id = 0;
  std::string user, account, name, partition, qos, final_state;
  std::vector<Grant> grants;
  Window window;
};

enum class FabricState { kNotStarted, kStarting, kFailed, kUp };
enum class FabricProblem {
  kDegradedBandwidth,
  kRouteRecovery,
  kRouteUnhealthy,
  kAccessTimeoutRecovery,
  kIncorrectConfiguration
};

struct Fault {
  enum class Kind {
    kHang,
    kError,
    kUnsupported,
    kLost,
    kRefused,
    kNotLoaded,
    // NVML's alone.
    kResetRequired,
    kMismatch,
    kThrottled,
    kEnergyReset,
    kUnknownMemory,
    kHostMemory,
    kGrowingList,
    kGpmNan,
    kXid,
    kUnprivileged,
    kPowerCapped,
    kInforomCorrupt,
    kNvlinkDown,
    kFabric,
    // DCMI's alone.
    kOccupied,
    kHealth,
    kFlakyList,
    kBadMemory,
    kProfiling,
  };

  Kind kind = Kind::kHang;
  std::optional<Vendor> vendor;
  std::optional<std::size_t> device;
  // How the names of the functions that it strikes begin.
  std::string call;
  // A return code, an XID, or a level of health.
  std::int64_t code = 0;
  // Of XIDs, or of links.
  int count = 1;
  // The MIG GPU instance of an XID.
  std::optional<int> instance;
  std::vector<unsigned> error_codes;
  FabricState fabric_state = FabricState::kFailed;
  std::vector<FabricProblem> fabric_problems;
  Window window;
};

enum class ProcessLayout { kCurrent, kV1, kV2, kEarlyR535 };

struct Drivers {
  std::string nvml_version, dcmi_version;
  ProcessLayout process_layout = ProcessLayout::kCurrent;
  bool zero_hbm = false;
  bool long_structures = false;
  std::vector<std::string> missing_symbols;
};

struct Scenario {
  std::string node, cluster;
  std::optional<Instant> start;
  Drivers drivers;
  std::vector<Device> devices;
  std::vector<Process> processes;
  bool has_scheduler = false;
  std::vector<Job> jobs;
  std::vector<Fault> faults;
};

// Throws an Error with the file, line and cause.
Scenario read_scenario(const std::filesystem::path& file);

// The same number for the same text, on any machine.
std::uint32_t digest_of(std::string_view text);

}  // namespace gauger::sim
