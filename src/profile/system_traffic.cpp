#include "base/folder.h"
#include "base/scanning.h"
#include "base/text.h"
#include "profile/kernel_table.h"
#include "profile/system_collectors.h"

namespace gauger::profile {
namespace {

namespace fs = std::filesystem;
using Source = TrafficTotals::Source;

// What tells the disks' table from the network's.
struct TrafficFormat {
  std::array<const char*, 4> columns;
  std::optional<Source> (*parse)(std::string_view line);
};

class Traffic final : public Collector {
 public:
  Traffic(KernelTable table, const TrafficFormat& format, TrafficTotals::Filter counts)
      : table_(std::move(table)), format_(format), totals_(std::move(counts)) {}

  void describe(Description& description) override {
    for (const char* name : format_.columns) description.columns.push_back({name, Column::Kind::kCounter});
  }

  void read(const Tick& /*tick*/, std::span<double> values) override {
    sources_.clear();
    for (std::string_view text = table_.read(); !text.empty();) {
      if (const auto source = format_.parse(take_line(text))) sources_.push_back(*source);
    }
    if (sources_.empty()) return;
    std::ranges::transform(totals_.add(sources_), values.begin(),
                           [](auto total) { return static_cast<double>(total); });
  }

 private:
  KernelTable table_;
  TrafficFormat format_;
  TrafficTotals totals_;
  std::vector<Source> sources_;
};

std::optional<Source> parse_disk(std::string_view line) {
  // Whatever the disk's own sectors are.
  constexpr std::uint64_t kSector = 512;
  enum Field { kReads, kReadsMerged, kSectorsRead, kReadTime, kWrites, kWritesMerged, kSectorsWritten, kFields };
  std::array<std::uint64_t, 2> major_and_minor{};
  if (!take_numbers(line, major_and_minor)) return std::nullopt;
  const std::string_view name = take_word(line);
  std::array<std::uint64_t, kFields> fields{};
  if (!take_numbers(line, fields)) return std::nullopt;
  return Source{name,
                {fields[kSectorsRead] * kSector, fields[kSectorsWritten] * kSector, fields[kReads], fields[kWrites]}};
}

std::string_view without_number(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

// The kernel adds a number to the disk's name, with a `p` before it if that name ends in a digit.
std::string_view disk_of_partition(std::string_view name) {
  const std::string_view stem = without_number(name);
  if (stem.size() == name.size()) return {};
  const bool has_p = stem.size() > 1 && stem.back() == 'p' && is_digit(stem[stem.size() - 2]);
  return has_p ? stem.substr(0, stem.size() - 1) : stem;
}

// `nvme0c1n2` is one of the paths to `nvme0n2`.
bool is_nvme_path_to(std::string_view path, std::string_view disk) {
  if (!disk.starts_with("nvme")) return false;
  const auto at = disk.rfind('n');
  return path.starts_with(disk.substr(0, at)) && path.substr(at).starts_with('c') && path.ends_with(disk.substr(at));
}

// Only the disks at the bottom count. Names tell the usual cases even where a container has no /sys/block.
bool is_bottom_disk(const fs::path& sys_root, std::string_view name, std::span<const Source> all) {
  for (const std::string_view in_memory_or_stacked : {"loop", "ram", "zram", "dm-", "md", "zd"}) {
    if (name.starts_with(in_memory_or_stacked)) return false;
  }
  const std::string_view whole = disk_of_partition(name);
  if (std::ranges::any_of(
          all, [&](const Source& other) { return other.name == whole || is_nvme_path_to(other.name, name); })) {
    return false;
  }
  std::string folder(name);
  std::ranges::replace(folder, '/', '!');
  return names_in(sys_root / "block" / folder / "slaves").empty();
}

std::optional<Source> parse_interface(std::string_view line) {
  enum Field { kReceivedBytes, kReceivedPackets, kSentBytes = 8, kSentPackets, kFields };
  const auto colon = line.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  std::string_view numbers = line.substr(colon + 1);
  std::array<std::uint64_t, kFields> fields{};
  if (!take_numbers(numbers, fields)) return std::nullopt;
  return Source{trim(line.substr(0, colon)),
                {fields[kReceivedBytes], fields[kSentBytes], fields[kReceivedPackets], fields[kSentPackets]}};
}

// A bond, a bridge or a VLAN, whose packets its lower interfaces count too.
bool is_stacked_interface(const fs::path& sys_root, std::string_view name) {
  return std::ranges::any_of(names_in(sys_root / "class/net" / name),
                             [](const std::string& entry) { return entry.starts_with("lower_"); });
}

std::string network_namespace(const fs::path& process) {
  std::error_code unreadable;
  return fs::read_symlink(process / "ns/net", unreadable);
}

}  // namespace

std::unique_ptr<Collector> open_disks(const Plan& plan, const Notify& notify) {
  static constexpr TrafficFormat kFormat{
      {"system.read_bytes", "system.written_bytes", "system.read_calls", "system.write_calls"}, parse_disk};
  KernelTable table(plan.proc_root / "diskstats");
  if (!table.defect().empty()) notify("the node's disks are unknown: " + table.defect());
  return std::make_unique<Traffic>(std::move(table), kFormat, std::bind_front(is_bottom_disk, plan.sys_root));
}

std::unique_ptr<Collector> open_network(const Plan& plan, const Notify& notify) {
  static constexpr TrafficFormat kFormat{
      {"network.received_bytes", "network.sent_bytes", "network.received_packets", "network.sent_packets"},
      parse_interface};
  const fs::path process = plan.proc_root / std::to_string(plan.pid);
  // Held open, it outlives the process, so the last row has it too.
  KernelTable table(process / "net/dev");
  if (!table.defect().empty()) notify("the network is unknown: " + table.defect());
  // /sys shows our own interfaces, whose names may mean others to the process.
  const std::string theirs = network_namespace(process);
  const bool is_ours = theirs.empty() || theirs == network_namespace(plan.proc_root / "self");
  return std::make_unique<Traffic>(std::move(table), kFormat,
                                   [is_ours, root = plan.sys_root](std::string_view name, std::span<const Source>) {
                                     return name != "lo" && !(is_ours && is_stacked_interface(root, name));
                                   });
}

}  // namespace gauger::profile
