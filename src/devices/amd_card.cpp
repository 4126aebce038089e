#include "devices/amd_card.h"

#include <sys/sysmacros.h>

#include <tuple>

#include "base/folder.h"
#include "devices/amd_identity.h"
#include "devices/sysfs.h"

namespace gauger::devices::amd {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// Files appear for a while after the card does, and again after its driver has started anew.
constexpr Duration kBetweenDescriptions = 1min;
constexpr Duration kBetweenEccCounts = 5s;
constexpr Duration kBetweenTrafficCounts = 10s;

// As in `226:128`.
std::optional<dev_t> read_device_number(const fs::path& file) {
  const std::string text = read_attribute(file).value_or("");
  const auto parts = split(text, ':');
  const auto high = parse_number<unsigned>(parts.front());
  const auto low = parse_number<unsigned>(parts.back());
  return parts.size() == 2 && high && low ? std::optional(makedev(*high, *low)) : std::nullopt;
}

}  // namespace

Node::Node(const fs::path& sys, const fs::path& proc)
    : sys_root(sys), proc_root(proc), driver_version(read_driver_version(sys, proc)), census(sys, proc) {}

fs::path Node::folder_of(const std::string& bus_id) const { return sys_root / "bus/pci/devices" / to_lower(bus_id); }

Card::Card(std::shared_ptr<Node> node, DeviceInfo info)
    : node_(std::move(node)),
      first_info_(std::move(info)),
      info_(first_info_),
      folder_(node_->folder_of(info_.pci_bus_id)),
      doors_{.bus_id = to_lower(info_.pci_bus_id)},
      usage_(node_->proc_root) {
  become(info_.uuid);
  find_doors();
}

// The card has given its id at last, or another has been put in its place.
void Card::become(std::string uuid) {
  info_.uuid = std::move(uuid);
  info_.model = read_model(folder_, (node_->sys_root / "../usr/share/libdrm/amdgpu.ids").lexically_normal());
  pci_ = PciDevice(node_->sys_root, info_.pci_bus_id);
  has_facts_ = false;
}

void Card::find_doors() {
  constexpr std::string_view kRender = "renderD";
  std::vector<dev_t> devices;
  for (const std::string& name : names_in(folder_ / "drm")) {
    const auto device = read_device_number(folder_ / "drm" / name / "dev");
    if (!device) continue;
    devices.push_back(*device);
    if (name.starts_with("card")) doors_.display = device;
    if (name.starts_with(kRender)) {
      doors_.render = device;
      info_.minor = parse_number<int>(name.substr(kRender.size()));
    }
  }
  node_->census.look_for(devices);
}

void Card::describe() {
  find_doors();
  sensors_.emplace(folder_, node_->errors);
  doors_.counts_gtt = sensors_->is_apu();
  const auto nodes = read_kfd_nodes(node_->sys_root);
  doors_.gpu_ids.clear();
  for (const KfdNode& node : nodes) {
    if (node.is_at(doors_.bus_id)) doors_.gpu_ids.push_back(node.gpu_id);
  }
  facts_.driver_version = node_->driver_version;
  facts_.brand = info_.model.find("Instinct") != std::string::npos ? "Instinct" : "Radeon";
  facts_.links = node_->places.links_of(
      doors_.bus_id, [&](const std::string& peer) { return are_joined(nodes, doors_.bus_id, peer) ? 1 : 0; });
  if (!has_facts_) pci_.add_facts(facts_);
}

void Card::add_traffic(Duration now, DeviceSample& card) {
  const std::lock_guard lock(traffic_->mutex);
  if (!traffic_->measuring && now >= next_traffic_) {
    next_traffic_ = now + kBetweenTrafficCounts;
    traffic_->measuring = true;
    // The sensors count their errors in the node, which must outlive a read that hangs.
    traffic_worker_->post([traffic = traffic_, sensors = *sensors_, node = node_, now] {
      const auto rates = sensors.measure_traffic();
      const std::lock_guard done(traffic->mutex);
      traffic->measuring = false;
      traffic->asked_at = now;
      traffic->rates = rates;
    });
  }
  card.warming_up = card.warming_up || !traffic_->asked_at;
  if (!traffic_->asked_at || now - *traffic_->asked_at > 3 * kBetweenTrafficCounts) return;
  std::tie(card.telemetry.pcie_rx_bytes_per_second, card.telemetry.pcie_tx_bytes_per_second) = traffic_->rates;
}

void Card::read_awake(Duration now, DeviceSample& card) {
  sensors_->read_activity(card);
  if (!has_facts_) {
    sensors_->read_facts(facts_);
    if (!traffic_worker_ && sensors_->has_traffic()) traffic_worker_ = std::make_unique<Worker>();
    // While it is being reset, a card refuses everything.
    has_facts_ = card.readings.utilization_ratio || card.readings.temperature_celsius;
  }
  if (now >= next_ecc_) {
    next_ecc_ = now + kBetweenEccCounts;
    ecc_ = sensors_->read_ecc();
  }
  pci_.add_link(now, card.telemetry);
  if (traffic_worker_) add_traffic(now, card);
}

DeviceSample Card::lost() {
  next_description_ = Duration::min();
  return {.info = info_, .readings = {.health = Health::kFailure}, .facts = facts_, .symptoms = {.lost = true}};
}

std::vector<DeviceSample> Card::read(const Moment& now, const Introduce& introduce) {
  std::string uuid = node_->places.uuid_of(doors_.bus_id);
  if (uuid.empty()) return {};
  if (uuid != info_.uuid) become(std::move(uuid));
  std::error_code gone;
  if (!fs::exists(folder_ / "drm", gone)) return {lost()};
  if (now.uptime >= next_description_ || node_->changes != changes_) {
    introduce(info_);
    next_description_ = now.uptime + kBetweenDescriptions;
    changes_ = node_->changes;
    describe();
  }

  DeviceSample card{.info = info_};
  Readings& readings = card.readings;
  sensors_->read_memory(card);
  if (sensors_->is_asleep()) {
    readings.utilization_ratio = 0;
  } else {
    read_awake(now.uptime, card);
    if (!(readings.utilization_ratio && readings.temperature_celsius) && pci_.has_left_the_bus()) return {lost()};
  }
  if (readings.utilization_ratio || readings.temperature_celsius) readings.health = Health::kHealthy;
  if (!readings.utilization_ratio) card.unmeasured_because = "the amdgpu driver gives no gpu_busy_percent for it";
  std::tie(card.telemetry.ecc_single_volatile, card.telemetry.ecc_double_volatile) = ecc_;
  card.facts = facts_;

  roll_ = node_->census.roll_after(roll_, now.uptime);
  usage_.read(doors_, *roll_, now.uptime, card);
  return {std::move(card)};
}

}  // namespace gauger::devices::amd
