#include "devices/ascend_chips.h"

#include <algorithm>

#include "base/error.h"
#include "devices/dcmi_chip.h"
#include "devices/dcmi_vnpu.h"
#include "devices/vendors.h"

namespace gauger::devices {
namespace {

void require_of_dcmi(int code) {
  if (code != dcmi::kSuccess) throw Error("DCMI fails with code " + std::to_string(code));
}

}  // namespace

AscendChips::AscendChips(std::string library) : library_(std::move(library)) {}

AscendChips::~AscendChips() = default;

std::vector<AscendChip> AscendChips::list(Duration uptime) {
  Survey survey;
  if (!driver_) driver_ = vendors_in({.nvml = "", .dcmi = library_}).front().open(survey);
  if (driver_) survey = driver_->survey();
  if (survey.state != CollectorStatus::State::kWorking) throw Error(survey.detail);
  chips_.clear();
  std::vector<AscendChip> known;
  for (const auto& probe : survey.probes) {
    dcmi::Chip& chip = *chips_.emplace_back(std::static_pointer_cast<dcmi::Chip>(probe));
    const auto level = chip.read_alarm_level(uptime);
    const DeviceInfo info = chip.placeholder();
    if (!info.is_identified() || !info.minor || chip.name().empty()) continue;
    known.push_back({info.uuid, chip.name(), chip.address().card, chip.address().chip, *info.minor, level});
  }
  if (known.empty()) throw Error("no chip says who it is; see what `npu-smi info` and the kernel's log say");
  return known;
}

dcmi::Chip& AscendChips::find(const AscendChip& chip) const {
  return **std::ranges::find(chips_, chip.uuid, [](const auto& known) { return known->placeholder().uuid; });
}

void AscendChips::share(const AscendChip& chip) {
  const dcmi::Api& api = find(chip).line().api();
  int is_shared = 0;
  if (api.get_sharing(chip.card, chip.place_on_card, &is_shared) == dcmi::kSuccess && is_shared == 1) return;
  require_of_dcmi(api.set_sharing(chip.card, chip.place_on_card, 1));
}

std::vector<Vnpu> AscendChips::idle_vnpus(const AscendChip& chip) {
  const auto idle = dcmi::read_idle_vnpus(find(chip).line());
  if (!idle) throw Error("DCMI fails to list them");
  std::vector<Vnpu> vnpus;
  for (const dcmi::VnpuInfo& vnpu : *idle) vnpus.push_back({vnpu.id, text_in(vnpu.profile)});
  return vnpus;
}

void AscendChips::destroy(const AscendChip& chip, const Vnpu& vnpu) {
  require_of_dcmi(find(chip).line().api().destroy_vnpu(chip.card, chip.place_on_card, vnpu.id));
}

}  // namespace gauger::devices
