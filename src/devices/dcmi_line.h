#pragma once

#include <map>
#include <string_view>

#include "devices/dcmi_api.h"
#include "devices/driver.h"
#include "devices/pci.h"

namespace gauger::devices::dcmi {

// What the driver and its probes share, for as long as any of them lives.
struct Context {
  Context(const Library& library, std::filesystem::path root) : api{library}, sys_root(std::move(root)) {}

  const Api api;
  const std::filesystem::path sys_root;
  ErrorCount errors{0};
  std::string driver_version;
  std::size_t chip_count = 0;
  PciMap places;
};

// The calls to one chip. It counts their failures, and rests those that the chip does not support, because the library
// writes each refusal to its log.
class Line {
 public:
  static constexpr Duration kRest = std::chrono::minutes{10};

  Line(std::shared_ptr<Context> context, Address address) : context_(std::move(context)), address_(address) {}

  Context& context() const { return *context_; }
  const Api& api() const { return context_->api; }
  const Address& address() const { return address_; }
  void set_time(Duration uptime) { now_ = uptime; }

  // Whether the call succeeded. A failed one may have written anything to its outputs.
  bool ok(int code) {
    if (code != kSuccess && !is_unsupported(code)) ++context_->errors;
    return code == kSuccess;
  }

  // The code of `call()`, or kNotSupported while `question`, a literal, is being rested.
  template <class Call>
  int ask(std::string_view question, Call call) {
    const auto rest = resting_until_.find(question);
    if (rest != resting_until_.end() && now_ < rest->second) return kNotSupported;
    const int code = call();
    if (!ok(code) && is_unsupported(code)) resting_until_[question] = now_ + kRest;
    return code;
  }

  template <class Value>
  std::optional<Value> get(std::string_view question, const ChipFunction<Value*>& function) {
    Value value{};
    return ask(question, [&] { return function(address_, &value); }) == kSuccess ? std::optional(value) : std::nullopt;
  }

 private:
  std::shared_ptr<Context> context_;
  Address address_;
  Duration now_{};
  std::map<std::string_view, Duration> resting_until_;
};

}  // namespace gauger::devices::dcmi
