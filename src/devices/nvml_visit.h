#pragma once

#include <map>
#include <span>

#include "devices/driver.h"
#include "devices/nvml_api.h"

namespace gauger::devices::nvml {

// A rate needs two looks that are more than this far apart.
inline constexpr Duration kShortestSpan{100};
// How long to go on believing that a GPU lacks something.
inline constexpr Duration kLongestPause = std::chrono::minutes{10};

// The driver has no such call, or not in this version. Another version may work.
bool is_unavailable(int code);

// A call can succeed and give all ones for "no value".
template <class Number>
constexpr bool is_known(Number number) {
  return number != static_cast<Number>(kValueNotAvailable);
}

// What one GPU has called unavailable. It is asked again after kRetryPause, and then ever more seldom.
class Refusals {
 public:
  // A function, and the argument that says what it is to give.
  using Question = std::pair<const void*, std::uint64_t>;

  explicit Refusals(Device gpu = nullptr) : gpu_(gpu) {}

  Device gpu() const { return gpu_; }
  // The last answer, if it is too soon to ask again.
  std::optional<int> standing(const Question& question, Duration now) const;
  void note(const Question& question, int code, Duration now);

 private:
  struct Refusal {
    int code;
    Duration pause, until;
  };

  Device gpu_;
  std::map<Question, Refusal> refusals_;
};

// One round of calls to one GPU. Their codes are the evidence for its health.
class Visit {
 public:
  // That the GPU or its driver has gone is counted once, by the tick.
  enum class Kind { kTick, kErrand };

  Visit(const Api& api, ErrorCount& errors, Refusals& refusals, const Moment& now, Kind kind = Kind::kTick)
      : api_(api), errors_(errors), refusals_(refusals), now_(now), kind_(kind) {}

  const Api& api() const { return api_; }
  const Moment& now() const { return now_; }

  // Whether the call succeeded. Every code passes through here.
  bool ok(int code);
  // Whether any call failed for another reason than an ordinary one, such as "not supported".
  bool troubled() const { return troubled_; }
  bool lost() const { return symptoms_.lost; }
  // What the codes so far say against the GPU; kUnknown if nothing.
  Health complaint() const;
  const Symptoms& symptoms() const { return symptoms_; }

  // Makes the call, unless the GPU has refused it lately, and returns the code.
  template <class Call, class First, class... Rest>
  int ask(const Call& function, Device device, First first, Rest... rest) {
    if (!function || device != refusals_.gpu()) return function(device, first, rest...);
    Refusals::Question question{&function, 0};
    if constexpr (!std::is_pointer_v<First>) question.second = static_cast<std::uint64_t>(first);
    if (const auto code = refusals_.standing(question, now_.uptime)) return *code;
    const int code = function(device, first, rest...);
    refusals_.note(question, code, now_.uptime);
    return code;
  }

  template <class Value>
  std::optional<Value> get(const Function<Device, Value*>& function, Device device) {
    Value value{};
    const int code = ask(function, device, &value);
    return answer(code, value);
  }

  template <class Which, class Value>
  std::optional<Value> get(const Function<Device, Which, Value*>& function, Device device, Which which) {
    Value value{};
    const int code = ask(function, device, which, &value);
    return answer(code, value);
  }

  template <class Value>
  std::optional<Value> answer(int code, const Value& value) {
    if (!ok(code)) return std::nullopt;
    if constexpr (std::is_unsigned_v<Value>) {
      if (!is_known(value)) return std::nullopt;
    }
    return value;
  }

  std::optional<std::string> text(const Function<Device, char*, unsigned>& function, Device device);

  // Asks in one call for those of `fields` that were not refused lately. Each gets its own code.
  void read_fields(Device gpu, std::span<FieldValue> fields);

  // Fills in the total, the use, what is free and the reserve, and returns the driver's code.
  int read_memory(Device device, DeviceSample& sample);

 private:
  const Api& api_;
  ErrorCount& errors_;
  Refusals& refusals_;
  Moment now_;
  Kind kind_;
  bool troubled_ = false;
  Symptoms symptoms_;
};

// Nothing unless the field was read and has a value.
Figure figure_of(const FieldValue& field);

inline Figure scaled(Figure figure, double factor) { return figure ? Figure(*figure * factor) : std::nullopt; }
inline Figure watts_of(Figure milliwatts) { return milliwatts ? Figure(*milliwatts / 1000) : std::nullopt; }

}  // namespace gauger::devices::nvml
