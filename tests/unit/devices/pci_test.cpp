#include "devices/pci.h"

#include "amd_tree.h"
#include "rig.h"

namespace gauger::devices {
namespace {

const Files kFiles{{"local_cpulist", "0-11,24-35"},
                   {"numa_node", "1"},
                   {"max_link_speed", "32.0 GT/s PCIe"},
                   {"max_link_width", "16"},
                   {"current_link_speed", "2.5 GT/s"},
                   {"current_link_width", "8"},
                   {"resource",
                    "0x00000000fc000000 0x00000000fc0fffff 0x0000000000040200\n"
                    "0x0000000000000000 0x0000000000000000 0x0000000000000000\n"
                    "0x0000038000000000 0x00000380ffffffff 0x000000000014220c\n\n\n\n"
                    "0x0000050000000000 0x000005ffffffffff 0x000000000014220c"}};

TEST(Pci, ReadsFactsOnceAndTheLinkEachMinute) {
  const AmdTree tree;
  tree.add_card(1, kFiles);
  PciDevice device(tree.sys(), "0000:C1:00.0");
  Telemetry link;
  device.add_link(0s, link);
  tree.set(1, {{"numa_node", "0"}, {"current_link_speed", "Unknown"}, {"current_link_width", "63"}});
  Facts facts;
  device.add_facts(facts);
  EXPECT_EQ(facts, (Facts{.bar1_total_bytes = 4 * kGiB,
                          .pcie_max_generation = 5,
                          .pcie_max_width = 16,
                          .cpu_affinity = "0-11,24-35",
                          .numa_node = 1}));
  device.add_link(59s, link);
  EXPECT_EQ(link, (Telemetry{.pcie_generation = 1, .pcie_width = 8}));
  device.add_link(60s, link);
  EXPECT_EQ(link, Telemetry{});
}

TEST(Pci, KnowsNothingFromFilesThatAreGarbledOrAbsent) {
  const AmdTree tree;
  Files garbled = kFiles;
  for (auto& [name, text] : garbled) text = name == "numa_node" ? "-1" : "0x? \xff";
  tree.add_card(1, garbled);
  for (const char* bus_id : {"0000:c1:00.0", "0000:c2:00.0", ""}) {
    Facts facts;
    PciDevice(tree.sys(), bus_id).add_facts(facts);
    EXPECT_EQ(facts, Facts{}) << bus_id;
  }
}

TEST(Pci, ThePathIsTheFarthestThingThatTwoDevicesCross) {
  const AmdTree tree;
  const auto place = [&](const std::string& bridges, const std::string& bus_id, const std::string& numa_node) {
    tree.add_pci_device(bridges, bus_id, {{"numa_node", numa_node}});
    return PciDevice(tree.sys(), bus_id).place();
  };
  const std::string on_switch = "pci0000:00/0000:00:01.0/0000:01:00.0/";
  const PciPlace own = place(on_switch + "0000:02:00.0", "0000:03:00.0", "0");
  const std::vector<std::pair<PciPlace, Path>> others{
      {place(on_switch + "0000:02:00.0", "0000:03:00.1", "0"), Path::kBoard},
      {place(on_switch + "0000:02:08.0", "0000:04:00.0", "0"), Path::kSwitch},
      {place(on_switch + "0000:02:10.0/0000:05:00.0/0000:06:00.0", "0000:07:00.0", "0"), Path::kSwitches},
      {place("pci0000:00/0000:00:02.0", "0000:08:00.0", "0"), Path::kHostBridge},
      {place("pci0000:40/0000:40:01.0", "0000:41:00.0", "0"), Path::kNumaNode},
      {place("pci0000:80/0000:80:01.0", "0000:81:00.0", "1"), Path::kSystem},
      {place("pci0000:c0/0000:c0:01.0", "0000:c1:00.0", "?"), Path::kUnknown},
      {PciPlace{}, Path::kUnknown}};
  for (const auto& [other, path] : others) {
    EXPECT_EQ(path_between(own, other), path);
    EXPECT_EQ(path_between(other, own), path);
  }
}

}  // namespace
}  // namespace gauger::devices
