#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

// What we keep of the API's objects.
namespace gauger::kube {

using Names = std::map<std::string, std::string, std::less<>>;

// The owner reference that has `controller: true`.
struct Controller {
  std::string api_version;
  std::string kind;
  std::string name;
  std::string uid;

  bool operator==(const Controller&) const = default;
};

struct Container {
  // A sidecar is an init container that goes on running.
  enum class Kind { kInit, kSidecar, kRegular, kEphemeral };

  std::string name;
  Kind kind = Kind::kRegular;
  // Without the runtime's prefix: the present one, then the one before a restart.
  std::vector<std::string> ids;
  // The limits of its extended resources, those with a `/` in the name, as whole numbers.
  std::map<std::string, std::int64_t, std::less<>> limits;

  bool operator==(const Container&) const = default;
};

struct Pod {
  std::string uid;
  std::string namespace_name;
  std::string name;
  std::string version;
  // Only those that PodFields asks for.
  Names labels;
  // Only those of HAMi (`hami.io/`, `huawei.com/`), Koordinator's `device-allocated`, and `kubernetes.io/config.hash`.
  Names annotations;
  std::optional<Controller> controller;
  // Init containers and sidecars, then the regular ones, then the ephemeral ones, each in the order of the spec.
  std::vector<Container> containers;
  bool has_resource_claims = false;
  std::string phase;
  Seconds created = 0;
  // When the condition PodScheduled became true. A pod that was created with a node's name has none at first.
  std::optional<Seconds> bound;
  // The kubelet has taken it in.
  bool is_admitted = false;
  // When its last container ended, if all have ended and say when.
  std::optional<Seconds> finished;
  bool is_being_deleted = false;

  bool has_ended() const { return phase == "Succeeded" || phase == "Failed"; }
  bool operator==(const Pod&) const = default;
};

struct Namespace {
  std::string name;
  // Only those that were asked for.
  Names labels;

  bool operator==(const Namespace&) const = default;
};

// The devices that a DRA driver offers.
struct ResourceSlice {
  std::string name;
  std::string driver;
  std::string pool;
  // The attribute `uuid` of each device that has one, by the device's name.
  Names uuids;

  bool operator==(const ResourceSlice&) const = default;
};

}  // namespace gauger::kube
