// The exporter's routes, on made-up snapshots.
#include "compat/exporter.h"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/manual_clock.h"
#include "base/text.h"
#include "support/scratch.h"

namespace gauger::compat {
namespace {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

constexpr std::uint64_t kMiB = 1 << 20;

Device gpu(int index) {
  return {.info = {.uuid = "GPU-" + std::to_string(index), .index = index, .vendor = "nvidia", .model = "A  B"},
          .sample_age = 0s,
          .readings = {.health = Health::kHealthy, .temperature_celsius = 40},
          .xid_tallies = std::vector<XidTally>{}};
}

Device slice_of(const Device& parent, int instance, const std::string& profile) {
  Device slice{.info = parent.info, .sample_age = 0s, .readings = {.memory_used_bytes = instance * kMiB}};
  slice.info.parent_uuid = std::exchange(slice.info.uuid, "MIG-" + profile);
  slice.info.instance = instance;
  slice.info.profile = profile;
  return slice;
}

struct Node : engine::Source {
  std::shared_ptr<const Snapshot> snapshot() override {
    if (is_away) throw Error("it is away");
    return std::make_shared<Snapshot>(now);
  }

  Snapshot now{
      .time = to_instant(30'000), .node = "n1", .devices = {gpu(0)}, .engine = {.started = to_instant(30'000)}};
  bool is_away = false;
};

class ExporterTest : public testing::Test {
 protected:
  // Each field is a gauge unless it gives its type.
  void start(const Lines& fields, bool is_remote = false) {
    std::string rows;
    for (const std::string& field : fields) rows += field + (field.ends_with("label") ? "\n" : ",gauge,Help.\n");
    options.counters_file = scratch.write("counters.csv", rows);
    exporter.emplace(options, WebConfig{}, Exporter::Pace{1s, is_remote}, clock);
    exporter->refresh(node);
  }

  void pass(Duration time) {
    clock.advance(time);
    node.now.time += time;
    exporter->refresh(node);
  }

  http::Response get(const std::string& path) { return exporter->answer({.method = "GET", .path = path}); }

  // Its lines of dcgm-exporter's series, from the last `from` on.
  Lines lines(std::string_view from = "DCGM_") {
    Lines found;
    const std::string page = get("/metrics").body;
    for (const std::string_view line : split(page, '\n')) {
      if (line.starts_with("DCGM_")) found.emplace_back(line.substr(line.rfind(from)));
    }
    return found;
  }

  std::string values() { return join(lines(" "), ""); }

  void xid(int code, std::uint64_t count = 1) {
    auto& tallies = *board.xid_tallies;
    const auto known = std::ranges::find(tallies, code, &XidTally::code);
    if (known != tallies.end()) count += known->count;
    std::erase_if(tallies, [&](const XidTally& tally) { return tally.code == code; });
    tallies.push_back({code, count, node.now.time, "what"});
    pass(1s);
  }

  const test::Scratch scratch;
  ManualClock clock{Instant{}};
  Node node;
  Device& board = node.now.devices[0];
  SeriesOptions options;
  std::optional<Exporter> exporter;
};

TEST_F(ExporterTest, WritesTheOriginalsLabelsInOrder) {
  board.info.pci_bus_id = "00000000:04:00.0";
  board.facts.driver_version = "580";
  options.job_folder = scratch.write("jobs/0", "7\n").parent_path();
  start({"DCGM_FI_DEV_XID_ERRORS", "DCGM_FI_DRIVER_VERSION,label", "DCGM_FI_DEV_SERIAL,label"});
  EXPECT_EQ(lines("{"),
            Lines{R"({gpu="0",UUID="GPU-0",pci_bus_id="00000000:04:00.0",device="nvidia0",modelName="A  B",)"
                  R"(Hostname="n1",DCGM_FI_DRIVER_VERSION="580",err_code="0",err_msg="No Error",)"
                  R"(hpc_job="7"} 0)"});
}

TEST_F(ExporterTest, TheFlagsChangeTheLabels) {
  options.page = {.host_label = "", .old_namespace = true, .dashes_in_model = true};
  start({"DCGM_FI_DEV_GPU_TEMP"});
  EXPECT_EQ(lines(), Lines{R"(DCGM_FI_DEV_GPU_TEMP{gpu="0",uuid="GPU-0",device="nvidia0",modelName="A-B"} 40)"});
}

TEST_F(ExporterTest, UnitsAreExactAndUnknownHasNoSeries) {
  board.readings = {.memory_total_bytes = 10 * kMiB,
                    .memory_used_bytes = 3 * kMiB - 1,
                    .utilization_ratio = 0.29,
                    .power_watts = 61.5,
                    .energy_millijoules = 123'456'789'012'345};
  board.telemetry = {.sm_clock_mhz = 1410,
                     .tensor_active_ratio = 0.125,
                     .memory_reserved_bytes = kMiB,
                     .nvlink_bytes_per_second = 2'048'000,
                     .power_violation_nanoseconds = 1.5e9};
  Lines fields;
  for (const char* name : {"DEV_FB_USED", "DEV_FB_FREE", "DEV_GPU_UTIL", "DEV_POWER_USAGE", "DEV_GPU_TEMP",
                           "DEV_TOTAL_ENERGY_CONSUMPTION", "PROF_PIPE_TENSOR_ACTIVE", "DEV_NVLINK_BANDWIDTH_TOTAL",
                           "DEV_POWER_VIOLATION", "DEV_SM_CLOCK_HERTZ", "DEV_GPU_POWER_THROTTLE_SECONDS_TOTAL"}) {
    fields.push_back(std::string("DCGM_FI_") + name);
  }
  start(fields);
  EXPECT_EQ(values(), " 2 6 29 61.500000 123456789012345 0.125000 2 1500000000 1410000000 1.500000");
  EXPECT_EQ(get("/metrics").body.find("GPU_TEMP"), std::string::npos);
}

TEST_F(ExporterTest, InstancesRepeatTheBoardsValuesAndHaveTheirOwn) {
  Device cut = gpu(1);
  cut.readings.memory_used_bytes = 9 * kMiB;
  node.now.devices = {gpu(0), cut, slice_of(cut, 2, "1c.3g.40gb"), slice_of(cut, 2, "2c.3g.40gb"),
                      slice_of(cut, 5, "1g.10gb")};
  start({"DCGM_FI_DEV_FB_USED"});
  EXPECT_EQ(lines("GPU_I_PROFILE"), (Lines{R"(GPU_I_PROFILE="3g.40gb",GPU_I_ID="2",Hostname="n1"} 2)",
                                           R"(GPU_I_PROFILE="1g.10gb",GPU_I_ID="5",Hostname="n1"} 5)"}));
  for (const auto& [choice, expected] : std::map<std::string, std::string>{{"f", " 40 40 40 2 5"},
                                                                           {"g", " 40 40 9"},
                                                                           {"g:0", " 40"},
                                                                           {"i:1-7", " 40 5"},
                                                                           {"g:1+i", " 40 40 40 9 2 5"}}) {
    options.page.devices = DeviceChoice(choice);
    start({"DCGM_FI_DEV_GPU_TEMP", "DCGM_FI_DEV_FB_USED"});
    EXPECT_EQ(values(), expected) << choice;
  }
}

TEST_F(ExporterTest, JobFilesAreBoundedAndStayText) {
  options.job_folder = scratch.path();
  start({"DCGM_FI_DEV_GPU_TEMP"});
  const auto file = scratch.write("0", "1\r\n\n1\na\"} 9\\\n\xfe\n\xff\n" + std::string(kLongestJobId + 1, 'x'));
  EXPECT_EQ(lines("hpc_job="), (Lines{R"(hpc_job="1"} 40)", R"(hpc_job="a\"} 9\\"} 40)", "hpc_job=\"\uFFFD\"} 40"}));
  std::string many;
  for (int id = 0; id < 1000; ++id) many += std::to_string(id) + "\n";
  scratch.write("0", many);
  EXPECT_EQ(lines().size(), kMostJobs);

  const Lines no_job{R"(Hostname="n1"} 40)"};
  scratch.write("0", std::string(kLongestJobFile, '\n') + "1");
  EXPECT_EQ(lines("Hostname"), no_job);
  std::filesystem::remove(file);
  std::filesystem::create_symlink(options.counters_file, file);
  EXPECT_EQ(lines("Hostname"), no_job);
  std::filesystem::remove(file);
  ASSERT_EQ(::mkfifo(file.c_str(), 0600), 0);
  EXPECT_EQ(lines("Hostname"), no_job);
}

TEST_F(ExporterTest, TheXidGaugeShowsTheCauseAndEndsWithIt) {
  start({"DCGM_FI_DEV_XID_ERRORS"});
  xid(31);
  xid(45);
  EXPECT_EQ(lines("err_code"), Lines{R"(err_code="31",err_msg="what"} 31)"});
  pass(5min);
  EXPECT_EQ(values(), " 0");
  xid(45);
  EXPECT_EQ(values(), " 45");

  board.incidents = {{.rule = "xid", .code = 48, .severity = Health::kFailure}};
  xid(48);
  xid(45);
  EXPECT_EQ(values(), " 48");
  const auto incidents = std::exchange(board.incidents, {});
  pass(1s);
  EXPECT_EQ(values(), " 0");
  board.incidents = incidents;
  xid(13);
  pass(1h);
  EXPECT_EQ(values(), " 48");
}

TEST_F(ExporterTest, XidsAreCountedOverSkippedSnapshotsAndARestart) {
  options.windows.xids = 60s;
  start({"DCGM_EXP_XID_ERRORS_COUNT"});
  EXPECT_EQ(lines("window"), Lines{R"(window_size_in_ms="60000"} 0)"});
  xid(13, 5);
  pass(30s);
  node.now.engine.started = node.now.time;
  board.xid_tallies->clear();
  xid(13, 2);
  EXPECT_EQ(lines("window"), Lines{R"(window_size_in_ms="60000",xid="13"} 7)"});
  pass(30s);
  EXPECT_EQ(values(), " 2");
  pass(30s);
  EXPECT_EQ(values(), " 0");
}

TEST_F(ExporterTest, AnOldAgentsXidsAreNotAllRecent) {
  node.now.engine.started -= 1h;
  board.xid_tallies = {{31, 50, node.now.time - 10min}, {13, 50, node.now.time - 1s}};
  start({"DCGM_EXP_XID_ERRORS_COUNT", "DCGM_EXP_XID_ERRORS_TOTAL"});
  EXPECT_EQ(lines("xid"), (Lines{R"(xid="13"} 1)", R"(xid="31"} 50)", R"(xid="13"} 50)"}));
}

TEST_F(ExporterTest, AClockEventCountsOnceInEachCollectInterval) {
  board.telemetry.clock_event_reasons = 0;
  start({"DCGM_EXP_CLOCK_EVENTS_COUNT", "DCGM_EXP_CLOCK_EVENTS_TOTAL"});
  board.telemetry.clock_event_reasons = 0x4;
  for (int tick = 0; tick < 200; ++tick) pass(5s);
  EXPECT_EQ(lines("clock_event"),
            (Lines{R"(clock_event="power_cap",window_size_in_ms="300000"} 10)", R"(clock_event="power_cap"} 1)"}));
}

TEST_F(ExporterTest, HealthAndPeersHaveDcgmsCodes) {
  board.incidents = {{.rule = "double_bit_ecc", .system = System::kMemory, .severity = Health::kFailure},
                     {.rule = "power_cap", .system = System::kPower}};
  start({"DCGM_EXP_GPU_HEALTH_STATUS"});
  EXPECT_EQ(values(), " 0 0 0 0 20 0 0 0 10 0");
  EXPECT_EQ(lines("health_error").at(4), R"(health_error_code="DCGM_FR_VOLATILE_DBE_DETECTED",health_watch="MEM"} 20)");

  board.facts.links = {{"GPU-1", Path::kSwitch, 4}, {"GPU-2", Path::kSystem}};
  node.now.devices.insert(node.now.devices.end(), {gpu(1), gpu(2)});
  start({"DCGM_EXP_P2P_STATUS"});
  EXPECT_EQ(lines("link_status"),
            (Lines{R"(link_status="OK",peer_gpu="1"} 0)", R"(link_status="NotSupported",peer_gpu="2"} 5)"}));
}

TEST_F(ExporterTest, OldValuesAreWithdrawnAndOnlyAStuckEngineAsksForARestart) {
  for (const bool is_remote : {true, false}) {
    node.is_away = false;
    start({"DCGM_FI_DEV_GPU_TEMP"}, is_remote);
    EXPECT_EQ(get("/health").body, "OK");
    node.is_away = is_remote;
    clock.advance(2s);
    exporter->refresh(node);
    EXPECT_EQ(values(), " 40");
    EXPECT_EQ(lines().size(), 1);
    EXPECT_TRUE(get("/metrics").body.ends_with("} 2\n"));
    clock.advance(4s);
    exporter->refresh(node);
    EXPECT_EQ(get("/metrics").status, 503);
    EXPECT_TRUE(get("/health").body.starts_with("DEGRADED\nthere has been no reading for 6s"));
    clock.advance(1min);
    EXPECT_EQ(get("/health").status, is_remote ? 200 : 503);
  }
}

}  // namespace
}  // namespace gauger::compat
