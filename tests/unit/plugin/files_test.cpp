#include <gmock/gmock.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/folder.h"
#include "plugin/config.h"
#include "plugin/folders.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace gauger::plugin {
namespace {

namespace fs = std::filesystem;
using namespace std::literals;
using test::error_of;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr const char* kEntry =
    "{chipName: 310P3, commonWord: W, resourceName: h/W, memoryAllocatable: 21527, superPod: true, "
    "templates: [{name: vir04, memory: 12288}, {name: vir01, memory: 3072}]}";

class Configuring : public testing::Test {
 protected:
  Config read(const std::string& devices, const std::string& nodes = "") const {
    return read_config(scratch.write("devices.yaml", devices), scratch.write("nodes.yaml", nodes), "node");
  }
  static std::string changed(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
  }

  test::Scratch scratch;
  const std::string soft = "nvidia: {x: 1}\nvnpus:\n  hamiVnpuCore: true\n  configs:\n  - "s + kEntry + "\n";
};

TEST_F(Configuring, TakesBothFormsHoweverTheyAreSaved) {
  for (const std::string& text :
       {soft, "vnpus: ["s + kEntry + "]", changed(soft, "chipName", "chipname"), "# ours\rvnpus:\r- "s + kEntry,
        "\xEF\xBB\xBF# ours\r\n---\r\nvnpus:\r\n- "s + kEntry + "\r\n---\r\n"}) {
    const Config config = read(text);
    ASSERT_EQ(config.models.size(), 1U) << text;
    EXPECT_EQ(config.models[0].chip_name, "310P3");
    EXPECT_EQ(config.slots_of(config.models[0]), 7);
    EXPECT_EQ(config.slices_softly, text.starts_with("nvidia"));
    EXPECT_THAT(config.warnings, IsEmpty());
  }
  EXPECT_EQ(Config{}.slots_of({.memory_mib = 100}), 1);
}

TEST_F(Configuring, ANodesEntryOverridesTheSwitchEvenWithoutTheKey) {
  EXPECT_TRUE(read(soft, "nodes: [{name: another, hami-vnpu-core: false}]").slices_softly);
  const Config config = read(soft, "nodes: [{name: node, vDeviceCount: 0, filterDevices: {index: [4], uuid: [ab]}}]");
  EXPECT_FALSE(config.slices_softly);
  EXPECT_EQ(config.slots_of(config.models[0]), 7);
  EXPECT_THAT(config.withheld_cards, ElementsAre(4));
  EXPECT_THAT(config.withheld_uuids, ElementsAre("AB"));
}

TEST_F(Configuring, WarnsOfAKeyThatWouldHaveMattered) {
  EXPECT_THAT(read(changed(soft, "hamiVnpuCore", "hamiVnpuMode"), "nodes:\n- {name: node, filterDevice: {}}").warnings,
              ElementsAre(HasSubstr("devices.yaml:3: 'hamiVnpuMode' has no effect"),
                          HasSubstr("nodes.yaml:2: 'filterDevice' has no effect")));
}

TEST_F(Configuring, NamesTheLineOfAMistake) {
  const std::vector<std::pair<std::string, const char*>> of_devices{
      {"", ":1: vnpus: it is missing"},
      {"just words", ":1: the file: it must be a map"},
      {"apiVersion: v1\ndata: {}", "it is a whole ConfigMap"},
      {soft + "---\n" + soft, ":7: a second document"},
      {soft + "  hamiVnpuCore: false", ":6: hamiVnpuCore: it is also on line 3"},
      {changed(soft, "  configs", "\tconfigs"), ":4: this is not YAML"},
      {changed(soft, "true", "maybe"), ":3: hamiVnpuCore: 'maybe' is neither true nor false"},
      {changed(soft, "commonWord: W", "commonWord: ../W"), ":5: commonWord: '../W' is not up to 43 letters"},
      {changed(soft, "commonWord: W", "<<: {}"), "merging is not supported"},
      {changed(soft, "resourceName: h/W", "resourceName: W"), "it must be like huawei.com/W"},
      {changed(soft, "21527", "21Gi"), ":5: memoryAllocatable: '21Gi' is not a whole number"},
      {changed(soft, "3072", "0"), "memory: '0' is not a whole number from 22 to 21527"},
      {soft + "#" + std::string(1 << 20, 'x'), "longer than the limit"}};
  for (const auto& mistake : of_devices) EXPECT_THAT(error_of([&] { read(mistake.first); }), HasSubstr(mistake.second));
  const std::vector<std::pair<std::string, const char*>> of_nodes{
      {"nodes:\n- name: node\n- name: node", "nodes.yaml:3: nodes: 'node' is also on line 2"},
      {"nodes: [{vDeviceCount: 2}]", "name: it is missing"},
      {"nodes: [{name: node, vDeviceCount: 1001}]", "from 0 to 1000"},
      {"nodes: [{name: node, filterDevices: {index: 3}}]", "index: it must be a list"},
      {"nodes: [{name: node, filterDevices: {index: [010]}}]", "without the leading zero"}};
  for (const auto& mistake : of_nodes) {
    EXPECT_THAT(error_of([&] { read(soft, mistake.first); }), HasSubstr(mistake.second));
  }
}

class Sweeping : public testing::Test {
 protected:
  void make(const std::string& name, Seconds age) const {
    fs::create_directories(layout.containers / name);
    const std::array<timespec, 2> times{{{kNow - age, 0}, {kNow - age, 0}}};
    ASSERT_EQ(::utimensat(AT_FDCWD, (layout.containers / name).c_str(), times.data(), 0), 0);
  }
  std::vector<std::string> left_after(const std::function<std::vector<kube::Pod>()>& list_pods) const {
    remove_stale_folders(layout, to_instant(kNow), 5min, list_pods);
    return names_in(layout.containers);
  }

  static constexpr Seconds kNow = 1'000'000'000;
  test::Scratch scratch;
  Layout layout = layout_under(scratch.path() / "core", "");
};

TEST_F(Sweeping, SparesLivePodsAndWhatHasJustChanged) {
  for (const char* name : {"live_a", "live_a_b", "leaving_a", "done_a", "failed_a", "gone_a", "liv_a", "notes"}) {
    make(name, 300);
  }
  make("new_a", 299);
  make("future_a", -kDay);
  scratch.write("core/containers/file_a", "");
  const std::vector<kube::Pod> pods{{.uid = "live", .phase = "Pending"},
                                    {.uid = "leaving", .phase = "Running", .is_being_deleted = true},
                                    {.uid = "done", .phase = "Succeeded"},
                                    {.uid = "failed", .phase = "Failed"}};
  EXPECT_THAT(left_after([&] { return std::vector(pods); }),
              UnorderedElementsAre("live_a", "live_a_b", "leaving_a", "notes", "new_a", "file_a"));
}

TEST_F(Sweeping, JudgesNoFolderByAListThatIsOlderOrHasFailed) {
  const auto fail = []() -> std::vector<kube::Pod> { throw Error("away"); };
  make("new_a", 0);
  EXPECT_THAT(left_after(fail), ElementsAre("new_a"));
  make("gone_a", kHour);
  EXPECT_THROW(left_after(fail), Error);
  EXPECT_TRUE(fs::exists(layout.containers / "gone_a"));
  const auto list_before_a_birth = [&] {
    make("born_a", kHour);
    return std::vector<kube::Pod>{};
  };
  EXPECT_THAT(left_after(list_before_a_birth), UnorderedElementsAre("new_a", "born_a"));
}

TEST_F(Sweeping, RenewingReplacesALinkAndLeavesItsTarget) {
  const fs::path precious = scratch.write("other/precious", "kept");
  fs::create_directories(layout.containers);
  fs::create_directory_symlink(precious.parent_path(), layout.containers / "uid_a");
  renew_folder(layout.containers / "uid_a");
  EXPECT_TRUE(fs::is_directory(fs::symlink_status(layout.containers / "uid_a")));
  EXPECT_EQ(read_file(precious, 100), "kept");
}

TEST(Installing, KeepsALibraryThatIsInPlaceAndTakesAnOlderOnesLimiter) {
  const test::Scratch scratch;
  for (const char* name : {"core/libvnpu.so", "core/ld.so.preload", "assets/limiter"}) scratch.write(name, name);
  Layout layout = layout_under(scratch.path() / "core", "");
  install(layout, scratch.path() / "assets");
  EXPECT_THAT(layout.assets, ElementsAre("libvnpu.so", "ld.so.preload", "limiter"));
  EXPECT_EQ(fs::status(layout.root / "limiter").permissions(), fs::perms{0755});
}

}  // namespace
}  // namespace gauger::plugin
