#include "amd_tree.h"

#include <array>

namespace gauger::devices {
namespace {

namespace fs = std::filesystem;

struct Door {
  const char* file;
  const char* number;
};

constexpr std::array kRenderDoors{Door{"/dev/null", "1:3"}, Door{"/dev/zero", "1:5"}};
constexpr std::array kDisplayDoors{Door{"/dev/full", "1:7"}, Door{"/dev/urandom", "1:9"}};

void make_link(const fs::path& target, const fs::path& name) {
  fs::create_directories(name.parent_path());
  fs::remove(name);
  fs::create_symlink(target, name);
}

std::string uevent_of(int card, const std::string& driver) {
  return (driver.empty() ? "" : "DRIVER=" + driver + "\n") + "PCI_CLASS=38000\nPCI_SLOT_NAME=" + AmdTree::bus_id(card);
}

}  // namespace

AmdTree::AmdTree()
    : clock_(to_instant(1'767'225'600)),
      monitor_({.nvml = "", .dcmi = "", .sys_root = sys(), .proc_root = proc()}, clock_) {}

std::string AmdTree::bus_id(int card) { return "0000:c" + std::to_string(card) + ":00.0"; }

void AmdTree::add_pci_device(const std::string& bridges, const std::string& bus_id, const Files& files) const {
  const fs::path place = fs::path("sys/devices") / bridges / bus_id;
  for (const auto& [name, text] : files) scratch_.write(place / name, text + "\n");
  make_link(scratch_.path() / place, sys() / "bus/pci/devices" / bus_id);
}

void AmdTree::add_card(int card, const Files& files, const std::string& driver) const {
  // The kernel's numbers need not follow the buses.
  const std::string name = "card" + std::to_string(9 - card);
  Files all = files;
  all.insert(
      {{"uevent", uevent_of(card, driver)},
       {"device", "0x744c"},
       {"drm/" + name + "/dev", card < 2 ? kDisplayDoors.at(card).number : "226:9"},
       {"drm/renderD" + std::to_string(128 + card) + "/dev", card < 2 ? kRenderDoors.at(card).number : "226:200"}});
  add_pci_device("pci0000:c0/0000:c0:01." + std::to_string(card), bus_id(card), all);
  make_link(folder(card), folder(card) / "drm" / name / "device");
  make_link(folder(card) / "drm" / name, sys() / "class/drm" / name);
  make_link(folder(card) / "drm" / name, sys() / "class/drm" / (name + "-DP-1"));
}

void AmdTree::unbind(int card, const std::string& next_driver) const {
  fs::remove(sys() / "class/drm" / ("card" + std::to_string(9 - card)));
  fs::remove_all(folder(card) / "drm");
  set(card, {{"uevent", uevent_of(card, next_driver)}});
}

void AmdTree::set(int card, const Files& files) const {
  for (const auto& [name, text] : files) {
    fs::remove(folder(card) / name);
    scratch_.write(folder(card) / name, text + "\n");
  }
}

void AmdTree::spoil(int card, const std::string& file) const {
  fs::remove(folder(card) / file);
  fs::create_directory(folder(card) / file);
}

void AmdTree::open(int pid, int descriptor, int card, int client, const std::string& lines, bool display) const {
  const fs::path process = proc() / std::to_string(pid);
  make_link((display ? kDisplayDoors : kRenderDoors).at(card).file, process / "fd" / std::to_string(descriptor));
  scratch_.write(process / "fdinfo" / std::to_string(descriptor),
                 "pos:\t0\nflags:\t02100002\ndrm-driver:\tamdgpu\ndrm-client-id:\t" + std::to_string(client) +
                     "\ndrm-pdev:\t" + bus_id(card) + "\npasid:\t32771\n" + lines + "\n");
}

void AmdTree::add_kfd_node(int number, int card, int gpu_id, int partition) const {
  const std::string node = "sys/class/kfd/kfd/topology/nodes/" + std::to_string(number);
  write({{node + "/gpu_id", std::to_string(gpu_id)},
         {node + "/properties",
          "simd_count 1216\nlocation_id " + std::to_string((0xC0 + card) << 8 | partition) + "\ndomain 0"}});
}

void AmdTree::write(const Files& files) const {
  for (const auto& [name, text] : files) scratch_.write(name, text + "\n");
}

const Sample& AmdTree::tick(Duration time) {
  clock_.advance(time - clock_.uptime());
  return sample_ = monitor_.sample(std::chrono::minutes{1});
}

}  // namespace gauger::devices
