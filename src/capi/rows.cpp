#include "capi/rows.h"

#include <limits>

#include "capi/boundary.h"

namespace gauger::capi {
namespace {

static_assert(GAUGER_CONDITION_DOUBLE_BIT_ECC == static_cast<int>(Condition::kDoubleBitEcc) &&
              GAUGER_CONDITION_XID == static_cast<int>(Condition::kXid));
static_assert(GAUGER_HEALTH_FAILURE + 1 == static_cast<int>(Health::kFailure));
static_assert(GAUGER_PATH_BOARD == static_cast<int>(Path::kBoard));
static_assert(GAUGER_ROLE_UNATTRIBUTED == static_cast<int>(Process::Role::kUnattributed));
static_assert(GAUGER_COLLECTOR_FAILING == static_cast<int>(CollectorStatus::State::kFailing));

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

const char* text_of(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }
const char* text_of(std::string&&) = delete;

template <class Number>
std::int64_t whole_of(const std::optional<Number>& number) {
  return number ? static_cast<std::int64_t>(*number) : -1;
}

std::int32_t flag_of(std::optional<bool> flag) { return flag ? static_cast<std::int32_t>(*flag) : -1; }
std::int32_t health_of(Health health) { return static_cast<std::int32_t>(health) - 1; }
double time_of(std::optional<Instant> time) { return time ? in_seconds(time->time_since_epoch()) : kUnknown; }

}  // namespace

double figure_of(Figure figure) { return figure.value_or(kUnknown); }

const gauger_owner* Owners::add(const std::string& run_key, const Owner& owner) {
  return &owners_.emplace_back(gauger_owner{.size = sizeof(gauger_owner),
                                            .filled = sizeof(gauger_owner),
                                            .run_key = text_of(run_key),
                                            .cluster = text_of(owner.cluster),
                                            .user = text_of(owner.user),
                                            .account = text_of(owner.account),
                                            .namespace_name = text_of(owner.namespace_name),
                                            .job = text_of(owner.job),
                                            .gang = text_of(owner.gang),
                                            .pod = text_of(owner.pod),
                                            .pod_uid = text_of(owner.pod_uid),
                                            .container = text_of(owner.container),
                                            .container_id = text_of(owner.container_id)});
}

gauger_device device_row(const Device& device) {
  const DeviceInfo& info = device.info;
  const Facts& facts = device.facts;
  return {.uuid = info.uuid.c_str(),
          .parent_uuid = text_of(info.parent_uuid),
          .vendor = text_of(info.vendor),
          .model = text_of(info.model),
          .pci_bus_id = text_of(info.pci_bus_id),
          .profile = text_of(info.profile),
          .fraction = share_to_ratio(info.fraction),
          .index = info.index,
          .minor = info.minor.value_or(-1),
          .instance = info.instance.value_or(-1),
          .unified_memory = info.unified_memory,
          .driver_version = text_of(facts.driver_version),
          .brand = text_of(facts.brand),
          .architecture = text_of(facts.architecture),
          .serial = text_of(facts.serial),
          .vbios_version = text_of(facts.vbios_version),
          .inforom_version = text_of(facts.inforom_version),
          .cpu_affinity = text_of(facts.cpu_affinity),
          .bar1_total_bytes = whole_of(facts.bar1_total_bytes),
          .max_sm_clock_mhz = figure_of(facts.max_sm_clock_mhz),
          .max_memory_clock_mhz = figure_of(facts.max_memory_clock_mhz),
          .default_power_limit_watts = figure_of(facts.default_power_limit_watts),
          .pcie_bytes_per_second = figure_of(facts.pcie_bytes_per_second()),
          .pcie_max_generation = facts.pcie_max_generation.value_or(-1),
          .pcie_max_width = facts.pcie_max_width.value_or(-1),
          .numa_node = facts.numa_node.value_or(-1),
          .reports_xids = facts.reports_xids};
}

gauger_status status_row(const Device& device) {
  const Readings& readings = device.readings;
  return {.device_uuid = device.info.uuid.c_str(),
          .health = health_of(verdict_of(device)),
          .throttled = flag_of(readings.throttled),
          .sample_age_seconds = device.sample_age ? in_seconds(*device.sample_age) : kUnknown,
          .memory_total_bytes = whole_of(readings.memory_total_bytes),
          .memory_used_bytes = whole_of(readings.memory_used_bytes),
          .utilization_ratio = figure_of(readings.utilization_ratio),
          .unmeasured_because = text_of(device.unmeasured_because),
          .power_watts = figure_of(readings.power_watts),
          .energy_joules = figure_of(readings.energy_millijoules) / 1000,
          .temperature_celsius = figure_of(readings.temperature_celsius)};
}

gauger_holder holder_row(const Device& device, const Tenant& tenant, Owners& owners) {
  return {.device_uuid = device.info.uuid.c_str(),
          .owner = owners.add(tenant.run.key, tenant.run.owner),
          .share = share_to_ratio(tenant.share),
          .source = text_of(tenant.source),
          .since = figure_of(tenant.since),
          .memory_bytes = whole_of(tenant.memory_bytes),
          .utilization_ratio = figure_of(tenant.utilization_ratio),
          .estimated = tenant.estimated,
          .has_process = flag_of(tenant.has_process)};
}

gauger_holder holder_row(const Event& event, const Holder& holder, Owners& owners) {
  return {.size = sizeof(gauger_holder),
          .filled = sizeof(gauger_holder),
          .device_uuid = text_of(event.device_uuid),
          .owner = owners.add(holder.run_key, holder.owner),
          .share = share_to_ratio(holder.share),
          .since = kUnknown,
          .memory_bytes = -1,
          .utilization_ratio = kUnknown,
          .estimated = -1,
          .has_process = -1};
}

gauger_process process_row(const Device& device, const Process& process, Owners& owners) {
  return {.device_uuid = device.info.uuid.c_str(),
          .owner = owners.add(process.run_key, process.owner),
          .pid = process.pid,
          .role = static_cast<std::int32_t>(process.role),
          .name = text_of(process.name),
          .unix_user = text_of(process.unix_user),
          .started = time_of(process.started),
          .memory_bytes = whole_of(process.memory_bytes),
          .utilization_ratio = figure_of(process.utilization_ratio),
          .memory_busy_ratio = figure_of(process.memory_busy_ratio),
          .estimated = process.estimated,
          .device_index = device.info.index};
}

gauger_incident incident_row(const Device& device, const Incident& incident) {
  return {.device_uuid = device.info.uuid.c_str(),
          .rule = text_of(incident.rule),
          .system = literal_of(kSystemNames.at(static_cast<std::size_t>(incident.system))),
          .code = whole_of(incident.code),
          .since = time_of(incident.since),
          .last_seen = time_of(incident.last_seen),
          .evidence = text_of(incident.evidence),
          .advice = text_of(incident.advice),
          .clears = text_of(incident.clears),
          .severity = health_of(incident.severity),
          .device_index = device.info.index};
}

gauger_link link_row(const Device& device, const Link& link) {
  return {.device_uuid = device.info.uuid.c_str(),
          .peer_uuid = text_of(link.peer_uuid),
          .path = link.path == Path::kUnknown ? GAUGER_PATH_UNKNOWN : static_cast<std::int32_t>(link.path),
          .direct_links = link.direct_links};
}

gauger_engine engine_row(const Snapshot& snapshot) {
  const EngineStatus& engine = snapshot.engine;
  // An agent of an earlier release says nothing of itself.
  const bool known = engine.pid != 0;
  return {.time = time_of(snapshot.time),
          .node = text_of(snapshot.node),
          .version = text_of(engine.version),
          .pid = known ? engine.pid : -1,
          .simulated = snapshot.simulated,
          .started = known ? time_of(engine.started) : kUnknown,
          .interval_seconds = known ? in_seconds(engine.interval) : kUnknown,
          .memory_bytes = whole_of(engine.memory_bytes),
          .cpu_seconds = figure_of(engine.cpu_seconds),
          .cpu_ratio = figure_of(engine.cpu_ratio),
          .last_event = engine.last_event,
          .blindness = text_of(snapshot.blindness)};
}

gauger_collector collector_row(const CollectorStatus& collector) {
  return {.name = text_of(collector.name),
          .detail = text_of(collector.detail),
          .state = static_cast<std::int64_t>(collector.state),
          .errors = static_cast<std::int64_t>(collector.errors)};
}

gauger_stay stay_row(const ProcessSummary& stay, const std::vector<double>& xid_times, Owners& owners) {
  const ProcessFigures& figures = stay.figures;
  return {.device_uuid = stay.device_uuid.c_str(),
          .owner = owners.add(stay.run_key, stay.owner),
          .pid = stay.pid,
          .device_index = stay.device_index.value_or(-1),
          .name = text_of(stay.name),
          .first_seen = static_cast<double>(stay.seen.from),
          .last_seen = static_cast<double>(stay.seen.to),
          .running = stay.running,
          .estimated = stay.estimated,
          .peak_memory_bytes = whole_of(stay.peak_memory_bytes),
          .used_seconds = stay.used ? in_device_seconds(*stay.used) : kUnknown,
          .xid_times = xid_times.data(),
          .xid_time_count = std::ssize(xid_times),
          .energy_joules = figure_of(figures.energy_joules),
          .utilization_ratio = figure_of(figures.utilization_ratio),
          .memory_busy_ratio = figure_of(figures.memory_busy_ratio),
          .device_utilization_ratio = figure_of(figures.device_utilization_ratio),
          .device_memory_busy_ratio = figure_of(figures.device_memory_busy_ratio),
          .device_encoder_ratio = figure_of(figures.device_encoder_ratio),
          .device_decoder_ratio = figure_of(figures.device_decoder_ratio),
          .sm_clock_mhz = figure_of(figures.sm_clock_mhz),
          .memory_clock_mhz = figure_of(figures.memory_clock_mhz),
          .pcie_rx_bytes_per_second = figure_of(figures.pcie_rx_bytes_per_second),
          .pcie_tx_bytes_per_second = figure_of(figures.pcie_tx_bytes_per_second),
          .ecc_single_errors = figure_of(figures.ecc_single_errors),
          .ecc_double_errors = figure_of(figures.ecc_double_errors),
          .pcie_replays = figure_of(figures.pcie_replays),
          .xid_errors = figure_of(figures.xid_errors),
          .power_slowdown_ratio = figure_of(figures.power_slowdown_ratio),
          .thermal_slowdown_ratio = figure_of(figures.thermal_slowdown_ratio),
          .reliability_slowdown_ratio = figure_of(figures.reliability_slowdown_ratio),
          .board_limit_slowdown_ratio = figure_of(figures.board_limit_slowdown_ratio),
          .low_utilization_slowdown_ratio = figure_of(figures.low_utilization_slowdown_ratio),
          .sync_boost_slowdown_ratio = figure_of(figures.sync_boost_slowdown_ratio),
          .measured_seconds = figure_of(figures.measured_seconds)};
}

gauger_notice notice_row(int kind, std::int64_t subscription, const Event& event) {
  const auto& violation = event.violation;
  return {.size = sizeof(gauger_notice),
          .filled = sizeof(gauger_notice),
          .kind = kind,
          .condition = violation ? static_cast<std::int32_t>(violation->condition) : -1,
          .subscription = subscription,
          .id = event.id != 0 ? event.id : -1,
          .time = time_of(event.time),
          .message = text_of(event.message),
          .device_uuid = text_of(event.device_uuid),
          .device_index = whole_of(event.device_index),
          .value = violation ? violation->value : -1,
          .limit = violation ? whole_of(violation->limit) : -1,
          .double_bit_pages = violation ? whole_of(violation->double_bit_pages) : -1,
          .counter = violation ? text_of(violation->counter) : nullptr,
          .missed = whole_of(event.missed)};
}

}  // namespace gauger::capi
