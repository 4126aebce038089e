#include "devices/nvml_background.h"

#include <algorithm>

#include "devices/nvml_facts.h"

namespace gauger::devices::nvml {
namespace {

using namespace std::chrono_literals;

constexpr Duration kCheckupPeriod = 5s;
// A little under a second, so that ticks a second apart each have their own.
constexpr Duration kPciePeriod = 900ms;
constexpr Duration kFactsPeriod = 10min;
constexpr Duration kFlashPeriod = 1h;
// A GPU retires about 64 at most.
constexpr unsigned kMostRetiredPages = 1024;

Figure read_licence(Visit& visit, Device gpu) {
  GridLicensableFeatures answer{};
  const int code = visit.ask(visit.api().licences, gpu, &answer);
  if (!visit.ok(code) && code != kNotSupported) return std::nullopt;
  if (code == kNotSupported || answer.is_grid_license_supported == 0) return 0;
  const std::span all(answer.grid_licensable_features);
  const auto features = all.first(std::min<std::size_t>(answer.licensable_features_count, all.size()));
  return std::ranges::any_of(features, [](const auto& feature) { return feature.feature_state != 0; });
}

void read_retirements(Visit& visit, Device gpu, std::optional<std::vector<Seconds>>& times) {
  std::vector<unsigned long long> addresses(kMostRetiredPages);
  std::vector<unsigned long long> stamps(kMostRetiredPages);
  unsigned count = kMostRetiredPages;
  times.reset();
  const int code =
      visit.api().retired_pages(gpu, kPageRetirementCauseDoubleBitEccError, &count, addresses.data(), stamps.data());
  if (!visit.ok(code)) return;
  stamps.resize(std::min(count, kMostRetiredPages));
  if (std::ranges::all_of(stamps, is_known<unsigned long long>)) times.emplace(stamps.begin(), stamps.end());
}

void validate_inforom(Visit& visit, Device gpu, bool& corrupt) {
  const int code = visit.api().validate_inforom(gpu);
  if (visit.ok(code) || code == kCorruptedInforom) corrupt = code == kCorruptedInforom;
}

}  // namespace

void Background::check_up(Visit& visit, Device gpu, Checkup& checkup) {
  checkup.telemetry = {};
  checkup.symptoms = {};
  read_wiring(visit, gpu, checkup.wiring);
  read_link_errors(visit, gpu, checkup.wiring, checkup.telemetry);
  read_fabric(visit, gpu, checkup.symptoms);
  checkup.telemetry.vgpu_licensed = read_licence(visit, gpu);
  if (const auto status = visit.get(visit.api().unrepairable, gpu); status && is_known(status->b_unrepairable_memory)) {
    checkup.telemetry.memory_unrepairable = status->b_unrepairable_memory != 0;
  }
}

// Each call measures for 20 ms.
void Background::time_pcie(Visit& visit, Device gpu, PcieRates& rates) {
  rates.received = scaled(visit.get(visit.api().pcie_throughput, gpu, PcieUtil::kRxBytes), 1024);
  rates.sent = scaled(visit.get(visit.api().pcie_throughput, gpu, PcieUtil::kTxBytes), 1024);
}

Background::Background(const std::shared_ptr<Context>& context, Device gpu, const std::string& uuid)
    : context_(context),
      uuid_(uuid),
      checkup_(context, gpu, kCheckupPeriod, kCheckupPeriod,
               [context, uuid](Visit& visit, Device device, Checkup& checkup) {
                 check_up(visit, device, checkup);
                 if (!visit.lost()) context->roster.set_wiring(uuid, checkup.wiring);
               }),
      pcie_(context, gpu, kPciePeriod, kPciePeriod, time_pcie),
      facts_(context, gpu, kFactsPeriod, kRetryPause, read_facts),
      paths_(context, gpu, kFactsPeriod, kRetryPause,
             [context, uuid](Visit& visit, Device /*gpu*/, std::monostate& /*result*/) {
               context->roster.trace_paths(visit, uuid);
             }),
      retirements_(context, gpu, kFlashPeriod, kLongestPause, read_retirements),
      inforom_corrupt_(context, gpu, kFlashPeriod, kFlashPeriod, validate_inforom),
      xids_(context, gpu, uuid) {}

void Background::outdate() {
  checkup_.outdate();
  pcie_.outdate();
  facts_.outdate();
  paths_.outdate();
  xids_.renew();
}

Facts Background::facts() const {
  Facts facts = facts_.last();
  facts.links = context_->roster.links_of(uuid_);
  facts.reports_xids = xids_.listening();
  const std::lock_guard lock(context_->mutex);
  facts.driver_version = context_->driver_version;
  return facts;
}

void Background::add_checkup(DeviceSample& sample) {
  // NVLink's totals, where the driver keeps them, are the tick's. Were the links' sums to stand in when it fails, the
  // counts would seem to move.
  for (const auto& [name, figure] : kTelemetryFigures) {
    if (sample.telemetry.*figure) from_ticks_.*figure = sample.telemetry.*figure;
  }
  const Checkup* checkup = checkup_.fresh();
  if (checkup == nullptr) return;
  for (const auto& [name, figure] : kTelemetryFigures) {
    if (!(from_ticks_.*figure)) sample.telemetry.*figure = checkup->telemetry.*figure;
  }
  sample.symptoms.fabric = checkup->symptoms.fabric;
  sample.symptoms.fabric_faults = checkup->symptoms.fabric_faults;
  sample.telemetry.nvlinks_down = context_->roster.links_down(uuid_, sample.symptoms.fabric != Symptoms::Fabric::kNone);
}

// This and the next return whether their reading has settled.
bool Background::add_pcie_rates(Telemetry& telemetry, const Moment& now) {
  pcie_.tend(often_, now);
  if (const PcieRates* rates = pcie_.fresh()) {
    telemetry.pcie_rx_bytes_per_second = rates->received;
    telemetry.pcie_tx_bytes_per_second = rates->sent;
  }
  return pcie_.settled();
}

bool Background::add_recent_retirements(Telemetry& telemetry, const Moment& now) {
  if (telemetry.retired_pages_double.value_or(0) == 0) {
    telemetry.retired_pages_double_past_week = telemetry.retired_pages_double;
    return true;
  }
  if (retired_pages_ != telemetry.retired_pages_double) retirements_.outdate();
  retired_pages_ = telemetry.retired_pages_double;
  retirements_.tend(seldom_, now);
  if (const Retirements* times = retirements_.fresh(); times != nullptr && *times) {
    const Seconds week_ago = to_seconds(now.wall) - 7 * kDay;
    telemetry.retired_pages_double_past_week =
        std::ranges::count_if(**times, [&](Seconds time) { return time > week_ago; });
  }
  return retirements_.settled();
}

void Background::complete(DeviceSample& sample, const Moment& now, bool lacks_pcie_rates) {
  xids_.tend(now);
  checkup_.tend(often_, now);
  facts_.tend(seldom_, now);
  paths_.tend(among_peers_, now);
  add_checkup(sample);
  if (!lacks_pcie_rates) pcie_.outdate();
  const bool pcie_settled = !lacks_pcie_rates || add_pcie_rates(sample.telemetry, now);
  const bool retirements_settled = add_recent_retirements(sample.telemetry, now);
  inforom_corrupt_.tend(seldom_, now);
  if (inforom_corrupt_.last()) sample.symptoms.inforom_corrupt = true;

  // Before the facts are taken, so that whatever has settled is in them.
  settled_ =
      (pcie_settled && retirements_settled && checkup_.settled() && facts_.settled() && inforom_corrupt_.settled() &&
       xids_.settled(now.uptime) && !context_->roster.awaits_news(uuid_, now.uptime));
  sample.facts = facts();
}

}  // namespace gauger::devices::nvml
