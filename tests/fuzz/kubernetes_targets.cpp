// What the API server and the kubelet send, and what tenants write into pods.

#include <cstring>

#include "base/text.h"
#include "checks.h"
#include "gang/reading.h"
#include "kube/quantity.h"
#include "kube/reading.h"
#include "kubelet/grpc.h"
#include "owners/hami_annotations.h"
#include "owners/hami_region.h"
#include "owners/pod_annotations.h"
#include "targets.h"

namespace gauger::fuzz {
namespace {

bool is_any_label(std::string_view /*key*/) { return true; }

void check_portions(const kube::Pod& pod) {
  for (const owners::Portion& portion : owners::annotated_portions(pod)) {
    expect(portion.share >= 0 && portion.share <= kWhole, "a share is from 0 to 1");
    expect(std::ranges::count(pod.containers, portion.container, &kube::Container::name) > 0,
           "a portion is a container's");
  }
}

void check_rules(const std::optional<gang::Rules>& rules, const std::string& problem) {
  expect(printable(problem) == problem, "a gang's problem is printable");
  if (rules) expect(rules->total >= rules->min && rules->wait.count() > 0, "a gang has its minimum, and some time");
}

void check_gang_pod(const gang::Pod& pod) {
  if (pod.membership) check_rules(pod.membership->rules, pod.membership->problem);
  for (const auto& [resource, amount] : pod.needs.requests) {
    expect(amount > 0 && amount <= gang::kMostOfAResource, "a request is within the limit");
  }
}

}  // namespace

void quantity(std::string_view input) {
  const auto whole = kube::whole_quantity(input);
  if (whole) expect(*whole >= 0 && kube::whole_quantity(std::to_string(*whole)) == whole, "a quantity reads back");
  if (const auto thousandths = kube::thousandths_quantity(input)) {
    expect(whole == (Int128{*thousandths} + 999) / 1000, "a quantity is its thousandths, rounded up");
  }
}

void hami_devices(std::string_view input) {
  const owners::HamiDevices devices = owners::parse_hami_devices(input);
  never_refused(
      [&] { expect(owners::parse_hami_devices(owners::hami_text(devices)) == devices, "HAMi's list reads back"); });
}

// The input is the file's first word and then its slots, so that few of the changes fall on what is not read.
void hami_region(std::string_view input) {
  constexpr std::size_t kSlotsAt = 1080;
  constexpr std::size_t kSlotBytes = 80;
  std::string bytes(input);
  if (bytes.size() >= 8) bytes.insert(8, kSlotsAt - 8, '\0').resize(kSlotsAt + 64 * kSlotBytes);
  write_file("vnpu_local_shmem", bytes);
  const auto region = owners::read_hami_region(folder());
  if (!region) return expect(input.empty(), "only an empty region says nothing");

  const auto word_at = [&](std::size_t place) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[place], sizeof word);
    return word;
  };
  Int128 first_device = 0;
  for (std::size_t slot = kSlotsAt; slot < bytes.size(); slot += kSlotBytes) {
    if (static_cast<std::uint32_t>(word_at(slot + 72)) != 0) first_device += word_at(slot + 8);
  }
  expect(region->limit_bytes.value_or(0) == word_at(0) && region->used_bytes[0] == first_device,
         "a region's figures are those of its active slots");
}

// Each line is `KEY=VALUE`, and is at once a label, an annotation, and a limit of the pod's last container.
void annotations(std::string_view input) {
  wire::Json names = wire::Json::object();
  for (const std::string_view line : split(input, '\n')) {
    const std::size_t equals = line.find('=');
    if (equals != std::string_view::npos)
      names[valid_utf8(line.substr(0, equals))] = valid_utf8(line.substr(equals + 1));
  }
  wire::Json pod{{"metadata", {{"uid", "u"}, {"name", "p"}, {"labels", names}, {"annotations", names}}}};
  pod["spec"]["initContainers"][0] = {{"name", "first"}};
  pod["spec"]["containers"][0] = {{"name", "main"}, {"resources", {{"limits", names}}}};
  check_gang_pod(gang::pod_of(pod).value());
  check_portions(kube::pod_of(pod, is_any_label).value());
}

void kubernetes_object(std::string_view input) {
  static const kube::Fields pod_fields = gang::pod_fields();
  const wire::Json json = kube::parse_json(input);
  if (const auto pod = gang::pod_of(json)) {
    check_gang_pod(*pod);
    expect(gang::pod_of(kube::parse_json(input, pod_fields)) == pod, "what is dropped of a pod is not needed");
  }
  for (const auto dialect : {gang::Dialect::kNative, gang::Dialect::kWorkload, gang::Dialect::kSig,
                             gang::Dialect::kVolcano, gang::Dialect::kKai}) {
    for (const auto& group : gang::pod_groups_of(json, dialect).value_or(std::vector<gang::PodGroup>{})) {
      check_rules(group.rules, group.problem);
    }
  }
  gang::node_of(json);
  gang::claim_of(json);
  gang::volume_of(json);
  kube::namespace_of(json, is_any_label);
  kube::resource_slice_of(json);
  if (const auto pod = kube::pod_of(json, is_any_label)) check_portions(*pod);
}

void grpc_frame(std::string_view input) {
  using namespace kubelet::grpc;
  never_refused([&] { expect(unframed(framed(input)) == input, "a message comes out of its frame"); });
  expect(framed(unframed(input)) == input, "a message has one frame");
}

}  // namespace gauger::fuzz
