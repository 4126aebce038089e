#include "gang/needs.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace gauger::gang {
namespace {

// More than any cluster has, and few enough to add up.
constexpr std::int64_t kMostDevices = std::int64_t{1} << 31;

bool is_beyond(std::string_view value, std::string_view bound, bool is_above) {
  const auto one = parse_number<std::int64_t>(value);
  const auto other = parse_number<std::int64_t>(bound);
  return one && other && (is_above ? *one > *other : *one < *other);
}

bool holds(const Requirement& requirement, const std::string* value) {
  using enum Requirement::Test;
  const auto& [key, test, values] = requirement;
  if (value == nullptr) return test == kNotIn || test == kDoesNotExist;
  if (test == kExists || test == kDoesNotExist) return test == kExists;
  if (test == kIn || test == kNotIn) return (std::ranges::count(values, *value) > 0) == (test == kIn);
  return values.size() == 1 && is_beyond(*value, values.front(), test == kGreater);
}

}  // namespace

bool is_device(std::string_view resource) {
  const auto slash = resource.find('/');
  // Koordinator counts its own in hundredths.
  if (slash == std::string_view::npos || resource.starts_with("koordinator.sh/")) return false;
  const std::string_view name = resource.substr(slash + 1);
  if (name.starts_with("Ascend")) return !name.ends_with("-memory") && !name.ends_with("-core");
  constexpr auto kNames = std::to_array<std::string_view>({"gpu", "gpu.shared", "npu", "dcu", "i915", "xe", "gaudi"});
  return name.starts_with("mig-") || std::ranges::count(kNames, name) > 0;
}

std::int64_t devices_in(const Resources& resources) {
  std::int64_t count = 0;
  for (const auto& [name, amount] : resources) count += is_device(name) ? std::min(amount, kMostDevices) : 0;
  return count;
}

bool matches(const std::vector<Requirement>& requirements, const Labels& labels) {
  return std::ranges::all_of(requirements, [&](const Requirement& requirement) {
    const auto label = labels.find(requirement.key);
    return holds(requirement, label == labels.end() ? nullptr : &label->second);
  });
}

bool matches(const NodeTerms& terms, const std::string& node_name, const Labels& labels) {
  return std::ranges::any_of(terms, [&](const NodeTerm& term) {
    return !(term.labels.empty() && term.fields.empty()) && matches(term.labels, labels) &&
           std::ranges::all_of(term.fields, [&](const Requirement& field) { return holds(field, &node_name); });
  });
}

bool tolerates(const std::vector<Toleration>& tolerations, const Taint& taint) {
  return std::ranges::any_of(tolerations, [&](const Toleration& one) {
    if ((!one.effect.empty() && one.effect != taint.effect) || (!one.key.empty() && one.key != taint.key)) return false;
    if (one.test == "Lt" || one.test == "Gt") return is_beyond(taint.value, one.value, one.test == "Gt");
    return one.test == "Exists" || one.value == taint.value;
  });
}

bool collide(const HostPort& one, const HostPort& other) {
  const auto is_any = [](const HostPort& port) { return port.address.empty() || port.address == "0.0.0.0"; };
  return one.port == other.port && one.protocol == other.protocol &&
         (one.address == other.address || is_any(one) || is_any(other));
}

}  // namespace gauger::gang
