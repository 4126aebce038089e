#include "sim/scenario/scenario.h"

#include <gmock/gmock.h>

#include "sim/scenario/scene.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace gauger::sim {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

struct ScenarioTest : testing::Test {
  test::Scratch scratch;

  Scenario read(const std::string& text) const { return read_scenario(scratch.write("s.yaml", text)); }
  std::string error_in(const std::string& text) const {
    return test::error_of([&] { read(text); });
  }
  Scene scene(const std::string& text) const { return {.scenario = std::make_shared<const Scenario>(read(text))}; }
};

TEST_F(ScenarioTest, NamesTheLineAndCauseOfAMistake) {
  // Each follows these two lines.
  const std::string start = "devices:\n  - {name: a}\n";
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"  - {memroy: 1GiB}", "3: the key 'memroy' is unknown; the keys here are name, vendor"},
      {"devices: []", "3: the key 'devices' is given twice"},
      {"  - {name: a}", "3: this item of devices repeats the name or UUID 'a'"},
      {"  - 7", "3: this item of devices must be a map"},
      {"  - {vendor: amd}", "3: vendor must be one of nvidia, ascend"},
      {"  - model: x\n    memory: 80GB", "4: memory must be a size, such as 512MiB"},
      {"  - {memory: 1GiB, reserved: 2GiB}", "3: reserved must not exceed memory"},
      {"  - {load: 80}", "3: load must be a number from 0 to 1"},
      {"  - {load: nan}", "3: load must be a number from 0 to 1"},
      {"  - load:\n      5s: 1\n      2s: 0", "5: each time in load must be later than the one before"},
      {"  - {minor: 1.5}", "3: minor must be a whole number from 0 to 255"},
      {"  - {model: [a]}", "3: model must be a single value"},
      {"  - {from: soon}", "3: from must be a duration"},
      {"  - {from: 2s, until: 1s}", "3: until must be later than from"},
      {"  - {until: 2s, period: 1s}", "3: period must be at least as long"},
      {"  - {cycle: 0}", "3: cycle must be longer than 0"},
      {"  - {vendor: ascend, uuid: GPU-1}", "3: uuid of an Ascend chip must be five groups"},
      {"  - {slices: [{profile: 8g.80gb}]}", "3: profile must be like 3g.20gb"},
      {"  - slices:\n    - {profile: 4g.40gb}\n    - {profile: 4g.40gb}", "5: this item of slices does not fit"},
      {"processes: {device: a}", "3: processes must be a list"},
      {"processes:\n  - {device: b, pid: 1}", "4: device 'b' is not the name or UUID of a device"},
      {"processes:\n  - {pid: 1}", "4: device is required"},
      {"processes:\n  - {device: a}", "4: this item of processes needs a pid, a user"},
      {"processes:\n  - {device: a, pid: 1, user: u}", "4: user is for made-up processes"},
      {"jobs:\n  - {id: 1}", "4: user is required"},
      {"faults:\n  - {kind: fire}", "4: kind must be one of hang, error"},
      {"faults:\n  - {kind: error}", "4: code is required"},
      {"faults:\n  - {kind: hang, code: 3}", "4: code is only for"},
      {"faults:\n  - {kind: hang, call: GetPower}", "4: call must be the start of a function's name"},
      {"faults:\n  - {kind: flaky_list, device: a}", "4: kind flaky_list is a fault of the other vendor"},
      {"faults:\n  - {kind: throttled, vendor: ascend}", "4: kind throttled is a fault of the other vendor"},
      {"faults:\n  - {kind: hang, count: 2}", "4: count is only for the kinds xid and nvlink_down"},
      {"faults:\n  - {kind: nvlink_down, device: a}", "4: device has no link to take down"},
      {"faults:\n  - {kind: health, level: 1, codes: [0x1G]}", "4: this item of codes must be a 32-bit number"},
      {"faults:\n  - {kind: fabric, problems: [rain]}", "4: this item of problems must be one of degraded_bandwidth"},
      {"  - {counters: {ecc: 1}}", "3: in counters, the key 'ecc' is not a reading"},
      {"  - {counters: {fan_ratio: 40}}", "3: in counters, 'fan_ratio' must be a number from 0 to 1"},
      {"  - {counters: {pcie_replays: }}", "3: in counters, 'pcie_replays' needs a value"},
      {"  - {counters: {memory_free_bytes: 1}}", "3: in counters, the key 'memory_free_bytes' cannot be set here"},
      {"  - {cpus: 7-3}", "3: cpus must be a list such as"},
      {"  - {vendor: ascend, numa: 1}", "3: numa is only for NVIDIA devices"},
      {"  - {name: b, nvlinks: {b: 1}}", "3: in nvlinks, the key 'b' must be another whole NVIDIA device"},
      {"  - {nvlinks: {a: 20}, nvswitch_links: 20}", "3: nvswitch_links gives '1' more than 36 NVLinks"},
      {"  - {nvlinks: {2: 1}}\n  - {nvlinks: {1: 2}}", "4: in nvlinks, '1' must be 1, as at the other end"},
      {"---\nfaults: []", "4: the scenario must be one YAML document"},
      {"node: a: b", "3: this is not YAML"},
      {"\"\\e[2J\": 1", "3: the key '\\x1b[2J' is unknown"}};
  for (const auto& [mistake, message] : mistakes)
    EXPECT_THAT(error_in(start + mistake), HasSubstr("s.yaml:" + message));
}

TEST_F(ScenarioTest, RefusesWhatIsPastALimit) {
  EXPECT_THAT(error_in(std::string(1 << 20, '#') + "\n"), HasSubstr("s.yaml"));
  EXPECT_THAT(error_in(std::string(100'000, '[')), HasSubstr("s.yaml:1: it is nested deeper than the limit"));
  EXPECT_THAT(error_in("node: " + std::string(1025, 'n')), HasSubstr("node is longer than 1,024 bytes"));
  std::string devices = "devices:\n";
  for (int i = 0; i < 64; ++i) devices += "  - {}\n";
  EXPECT_EQ(read(devices).devices.size(), 64);
  EXPECT_THAT(error_in(devices + "  - {}"), HasSubstr("devices may have 64 items at most"));
  EXPECT_THAT(error_in(devices + "processes: [{device: 0, user: u, copies: 4096}, {device: 0, pid: 1}]"),
              HasSubstr("passes the limit of 4096 processes"));
}

TEST_F(ScenarioTest, TakesAByteOrderMarkWindowsLineEndsAndJson) {
  for (const char* text : {"\xEF\xBB\xBF---\r\ndevices:\r\n  - memory: 1.5 GiB\r\n\r\n---\r\n",
                           R"({"devices": [{"memory": 1610612736}]})"}) {
    EXPECT_EQ(read(text).devices.at(0).memory_bytes, 1536 * kMebibyte) << text;
  }
}

TEST_F(ScenarioTest, TakesKeywordsInAnyCase) {
  const Device device = read("devices: [{vendor: NVIDIA, gpm: True}]").devices.at(0);
  EXPECT_EQ(device.vendor, Vendor::kNvidia);
  EXPECT_TRUE(device.gpm);
}

TEST_F(ScenarioTest, MadeUpUuidsAreSteadyAndDifferByNode) {
  const auto uuid_on = [&](const std::string& node) { return read("devices: [{}]\nnode: " + node).devices.at(0).uuid; };
  EXPECT_THAT(uuid_on("a"), testing::MatchesRegex("GPU-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"));
  EXPECT_EQ(uuid_on("a"), uuid_on("a"));
  EXPECT_NE(uuid_on("a"), uuid_on("b"));
}

TEST_F(ScenarioTest, AProcesssLoadStepsFromEachOfItsBirths) {
  const Scene start = scene(R"(
devices: [{}]
processes: [{device: 0, pid: 1, from: 10s, until: 20s, period: 1m, load: {0s: 0.25, 3s: 1}, cycle: 4s}])");
  const std::map<Duration, double> loads{{9999ms, 0}, {10s, 0.25}, {13s, 1}, {14s, 0.25}, {20s, 0}, {73s, 1}};
  for (const auto& [time, load] : loads) {
    EXPECT_EQ(start.at(time).load(start.scenario->devices[0], nullptr), load) << time.count();
  }
}

}  // namespace
}  // namespace gauger::sim
