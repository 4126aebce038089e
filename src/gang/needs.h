#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// What a pod asks of a node.
namespace gauger::gang {

using Labels = std::map<std::string, std::string, std::less<>>;

// `cpu` is in thousandths and the rest in whole units, from 0 to kMostOfAResource. A pod's slot among `pods` is not
// here.
using Resources = std::map<std::string, std::int64_t, std::less<>>;
inline constexpr std::int64_t kMostOfAResource = std::int64_t{1} << 60;

// Whether it counts GPUs, NPUs or slices of them.
bool is_device(std::string_view resource);
std::int64_t devices_in(const Resources& resources);

struct Requirement {
  enum class Test { kIn, kNotIn, kExists, kDoesNotExist, kGreater, kLess };

  std::string key;
  Test test = Test::kIn;
  std::vector<std::string> values;

  auto operator<=>(const Requirement&) const = default;
};

// All of it must hold. An empty one matches no node.
struct NodeTerm {
  std::vector<Requirement> labels;
  // Of `metadata.name`.
  std::vector<Requirement> fields;

  auto operator<=>(const NodeTerm&) const = default;
};

// One of them must hold.
using NodeTerms = std::vector<NodeTerm>;

struct Taint {
  std::string key;
  std::string value;
  std::string effect;

  auto operator<=>(const Taint&) const = default;
};

struct Toleration {
  std::string key;
  // As in the pod: empty, `Equal`, `Exists`, `Lt` or `Gt`.
  std::string test;
  std::string value;
  std::string effect;

  auto operator<=>(const Toleration&) const = default;
};

struct HostPort {
  int port = 0;
  std::string protocol = "TCP";
  // Empty for every address.
  std::string address;

  auto operator<=>(const HostPort&) const = default;
};

// A required anti-affinity term: no pod that it selects may be where `topology_key` has the same value.
struct Aversion {
  // All of them must hold, so an empty one selects every pod.
  std::vector<Requirement> selector;
  // Empty for every namespace.
  std::vector<std::string> namespaces;
  std::string topology_key;

  auto operator<=>(const Aversion&) const = default;
};

struct Needs {
  // The effective ones.
  Resources requests;
  // Each must hold: its `nodeSelector`, its required affinity, and later its volumes'.
  std::vector<NodeTerms> affinities;
  std::vector<Toleration> tolerations;
  std::vector<HostPort> ports;
  std::vector<Aversion> aversions;

  auto operator<=>(const Needs&) const = default;
};

bool matches(const std::vector<Requirement>& requirements, const Labels& labels);
bool matches(const NodeTerms& terms, const std::string& node_name, const Labels& labels);
bool tolerates(const std::vector<Toleration>& tolerations, const Taint& taint);
bool collide(const HostPort& one, const HostPort& other);

}  // namespace gauger::gang
