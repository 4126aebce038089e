#include "devices/dcmi.h"

#include <algorithm>
#include <array>
#include <span>

#include "devices/dcmi_chip.h"

namespace gauger::devices::dcmi {
namespace {

using State = CollectorStatus::State;

std::string explain(int code) {
  const std::string failure = "DCMI fails with code " + std::to_string(code);
  if (code == kInternal || code == kOccupied) {
    return failure +
           ", as it does when another container holds the chips; run on the host or in a privileged container";
  }
  if (code == kNotPermitted) return failure + " (no permission); run as root or in the driver's group";
  return failure + "; see what `npu-smi info` and the kernel's log say";
}

class DcmiDriver final : public Driver {
 public:
  DcmiDriver(const Library& library, const std::filesystem::path& sys_root)
      : context_(std::make_shared<Context>(library, sys_root)), simulated_(library.is_stand_in()) {}

  bool simulated() const override { return simulated_; }
  std::uint64_t errors() const override { return context_->errors; }

  Survey survey() override {
    int code = started_ ? kSuccess : start();
    if (code == kSuccess) code = list_chips();
    // The library makes its list of cards when it starts, so an empty one calls for another start.
    started_ = !chips_.empty();
    if (code != kSuccess) {
      ++context_->errors;
      return {State::kFailing, explain(code), {chips_.begin(), chips_.end()}};
    }
    if (chips_.empty()) return {State::kAbsent, "the Ascend driver lists no devices"};
    const std::string& version = context_->driver_version;
    return {State::kWorking,
            "driver " + (version.empty() ? "of unknown version" : version),
            {chips_.begin(), chips_.end()}};
  }

 private:
  int start() {
    const Api& api = context_->api;
    const int v1_code = api.init();
    const int v2_code = v1_code == kSuccess ? kNotSupported : api.v2_init();
    v2_ = v2_code == kSuccess;
    if (v1_code != kSuccess && !v2_) return v1_code == kNotSupported ? v2_code : v1_code;
    char text[256]{};
    const int code = v2_ ? api.v2_version(text, sizeof text - 1) : api.driver_version(text, sizeof text - 1);
    context_->driver_version = code == kSuccess ? text_in(text) : "";
    return kSuccess;
  }

  int list_chips() {
    const Api& api = context_->api;
    std::array<int, kMostCards> cards{};
    int count = 0;
    const int code =
        v2_ ? api.v2_device_list(cards.data(), &count, kMostCards) : api.card_list(&count, cards.data(), kMostCards);
    if (code != kSuccess) return code;
    std::vector<std::shared_ptr<Chip>> chips;
    for (const int card : std::span(cards.data(), std::clamp(count, 0, kMostCards))) add_card(card, chips);
    chips_ = std::move(chips);
    context_->chip_count = chips_.size();
    return kSuccess;
  }

  void add_card(int card, std::vector<std::shared_ptr<Chip>>& chips) {
    int count = 1;
    if (!v2_ && context_->api.chips_on_card(card, &count) != kSuccess) {
      // The card may have dropped. Its chips stay, and their health will say so.
      ++context_->errors;
      const auto known = std::ranges::count(chips_, card, [](const auto& chip) { return chip->address().card; });
      count = static_cast<int>(known);
    }
    for (int place = 0; place < std::min(count, kMostChipsOnCard); ++place) {
      const Address address{card, place, v2_};
      const auto known = std::ranges::find(chips_, address, &Chip::address);
      const auto position = static_cast<int>(chips.size());
      chips.push_back(known != chips_.end() ? *known : std::make_shared<Chip>(context_, address, count, position));
    }
  }

  std::shared_ptr<Context> context_;
  bool simulated_;
  bool started_ = false;
  bool v2_ = false;
  std::vector<std::shared_ptr<Chip>> chips_;
};

}  // namespace

std::unique_ptr<Driver> open(const Library& library, const std::filesystem::path& sys_root) {
  return std::make_unique<DcmiDriver>(library, sys_root);
}

}  // namespace gauger::devices::dcmi
