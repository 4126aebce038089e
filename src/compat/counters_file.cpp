#include "compat/counters_file.h"

#include <csv.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <set>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

namespace gauger::compat {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kOtherShippedFile = "/etc/dcgm-exporter/dcp-metrics-included.csv";
constexpr std::array<std::string_view, 6> kTypes{"gauge", "counter", "label", "untyped", "histogram", "summary"};

// The fields that dcgm-exporter ships.
constexpr std::string_view kDefaultSet = R"(
DCGM_FI_DEV_SM_CLOCK, gauge, The rate of the SM clock in MHz.
DCGM_FI_DEV_MEM_CLOCK, gauge, The rate of the memory clock in MHz.
DCGM_FI_DEV_MEMORY_TEMP, gauge, How hot the memory is in degrees Celsius.
DCGM_FI_DEV_GPU_TEMP, gauge, How hot the GPU is in degrees Celsius.
DCGM_FI_DEV_POWER_USAGE, gauge, The watts that the board draws.
DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION, counter, Millijoules used since the driver started.
DCGM_FI_DEV_PCIE_REPLAY_COUNTER, counter, PCIe packets that had to be sent again.
DCGM_FI_DEV_GPU_UTIL, gauge, The percentage of time in which a kernel ran.
DCGM_FI_DEV_MEM_COPY_UTIL, gauge, The percentage of time in which memory was read or written.
DCGM_FI_DEV_ENC_UTIL, gauge, How busy the video encoder is in percent.
DCGM_FI_DEV_DEC_UTIL, gauge, How busy the video decoder is in percent.
DCGM_FI_DEV_XID_ERRORS, gauge, The XID that ails the GPU now, or 0.
DCGM_FI_DEV_FB_FREE, gauge, MiB of the device's memory that are free.
DCGM_FI_DEV_FB_USED, gauge, MiB of the device's memory that are in use.
DCGM_FI_DEV_FB_RESERVED, gauge, MiB of the device's memory that the driver keeps.
DCGM_FI_DEV_NVLINK_BANDWIDTH_TOTAL, counter, Traffic over all NVLinks in about MB/s. It is a rate, despite its type.
DCGM_FI_DEV_VGPU_LICENSE_STATUS, gauge, 1 if a vGPU licence is in force, else 0.
DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS, counter, Rows of memory replaced after an uncorrectable error.
DCGM_FI_DEV_CORRECTABLE_REMAPPED_ROWS, counter, Rows of memory replaced after correctable errors.
DCGM_FI_DEV_ROW_REMAP_FAILURE, gauge, 1 if a row could not be replaced, else 0.
DCGM_FI_DRIVER_VERSION, label, The driver's version.
DCGM_FI_PROF_GR_ENGINE_ACTIVE, gauge, The part of the time in which graphics or compute work ran.
DCGM_FI_PROF_PIPE_TENSOR_ACTIVE, gauge, The part of the time in which the tensor cores worked.
DCGM_FI_PROF_DRAM_ACTIVE, gauge, The part of the memory's bandwidth that was used.
DCGM_FI_PROF_PCIE_TX_BYTES, gauge, Bytes sent over PCIe each second.
DCGM_FI_PROF_PCIE_RX_BYTES, gauge, Bytes received over PCIe each second.
)";

// Each line is a row by itself, so a stray quote cannot swallow those below it.
std::vector<std::string> cells_of(std::string_view line) {
  std::vector<std::string> cells;
  const auto take = [](void* text, std::size_t size, void* into) {
    static_cast<std::vector<std::string>*>(into)->emplace_back(trim({static_cast<const char*>(text), size}));
  };
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_blk_size(&parser, line.size() + 1);
  csv_parse(&parser, line.data(), line.size(), take, nullptr, &cells);
  csv_fini(&parser, take, nullptr, &cells);
  csv_free(&parser);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::string heading_of(const std::string& name, std::string_view type, std::string_view help) {
  std::string heading = "# HELP " + name + " ";
  for (const char letter : printable(help)) heading.append(letter == '\\' ? 2 : 1, letter);
  return heading.append("\n# TYPE ").append(name).append(" ").append(type).append("\n");
}

class Reader {
 public:
  // Throws the cause if it is no row of a counters file.
  void take(const std::vector<std::string>& cells) {
    const std::string& name = cells[0];
    if (cells.size() < 2) throw Error(quote(name) + " is not `field, type, help text`, with commas between them");
    std::string type = to_lower(cells[1]);
    if (std::ranges::count(kTypes, type) == 0) {
      throw Error(quote(cells[1]) + " is not a type; there are " + join(kTypes, ", "));
    }
    has_rows_ = true;
    const CounterField* field = find_counter_field(name);
    if (!seen_.emplace(name, type == "label").second) return warn(name, "is listed again, and its first row counts");
    if (field == nullptr) return warn(name, "is not a field that gauger can serve");
    if (type == "label") {
      if (field->read == nullptr && field->text == nullptr) return warn(name, "cannot be a label, and is left out");
      return counters_.labels.push_back({name, field});
    }
    if (field->text != nullptr) return warn(name, "is text, and is left out; give it the type `label`");
    if (type == "histogram" || type == "summary") {
      warn(name, "has one value, so it is served as untyped and not as a " + type);
      type = "untyped";
    }
    // A help text may have commas that nobody quoted.
    counters_.series.push_back({name, field, heading_of(name, type, join(std::span(cells).subspan(2), ", "))});
  }

  bool has_rows() const { return has_rows_; }

  Counters finish() {
    std::ranges::sort(counters_.labels, {}, &Counter::name);
    auto& series = counters_.series;
    if (const auto util = std::ranges::find(series, kAmbiguousUtilization, &Counter::name); util != series.end()) {
      if (std::ranges::any_of(series, [](const Counter& other) { return came_with_base_units(*other.field); })) {
        util->field = find_counter_field(kUtilizationAsRatio);
      } else {
        warn(util->name, "runs from 0 to 100, as in DCGM 4.6; list a field of 4.7's base units to get 0 to 1");
      }
    }
    return std::move(counters_);
  }

 private:
  void warn(std::string_view name, const std::string& what) { counters_.warnings.push_back(quote(name) + " " + what); }

  Counters counters_;
  std::set<std::pair<std::string, bool>> seen_;
  bool has_rows_ = false;
};

}  // namespace

Counters parse_counters(std::string_view text, const std::string& source) {
  if (text.find('\0') != std::string_view::npos) throw Error(source + " is not text in UTF-8; save it as that");
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Reader reader;
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    try {
      if (trim(line).find('\r') != std::string_view::npos) throw Error("it has a carriage return; end lines with LF");
      const auto cells = cells_of(line);
      if (!cells.empty() && !cells[0].starts_with('#')) reader.take(cells);
    } catch (const Error& error) {
      throw Error(fmt::format("{}, line {}: {}", source, number, error.what()));
    }
  }
  if (!reader.has_rows()) throw Error(source + " lists no field");
  return reader.finish();
}

std::shared_ptr<const Counters> CountersFile::read_if_changed() {
  struct stat status{};
  const bool is_absent = ::stat(path_.c_str(), &status) != 0 && errno == ENOENT;
  const std::array<std::int64_t, 4> stamp{static_cast<std::int64_t>(status.st_ino), status.st_size,
                                          status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
  // A pipe can be read only once.
  if (stamp_ && (stamp == stamp_ || S_ISFIFO(status.st_mode))) return nullptr;
  stamp_ = stamp;
  if (is_absent && (path_.empty() || path_ == kDefaultCountersFile || path_ == kOtherShippedFile)) {
    return std::make_shared<Counters>(parse_counters(kDefaultSet, "the default set"));
  }
  return std::make_shared<Counters>(parse_counters(read_file(path_, kLongestCountersFile), path_));
}

}  // namespace gauger::compat
