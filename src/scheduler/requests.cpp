#include "scheduler/requests.h"

#include <cctz/time_zone.h>

#include <random>

#include "agent/node_object.h"
#include "kube/fields.h"

namespace gauger::scheduler {

wire::Json Caller::get(const std::string& path, const kube::Fields* fields) const {
  try {
    return api.call({.path = path, .fields = fields, .timeout = timeout}, stop);
  } catch (const kube::Refusal& refusal) {
    if (refusal.status() != kNotFound) throw;
    return nullptr;
  }
}

std::string Caller::send(kube::Request::Method method, const std::string& path, const wire::Json& body) const {
  static const kube::Fields version{"metadata.resourceVersion"};
  // The server gives up when we do, so that a write does not land long after.
  const http::Pairs parameters{{"timeout", std::to_string(timeout.count()) + "ms"}};
  const kube::Request request{method, path, parameters, wire::dump(body), false, &version, timeout};
  return kube::text_at(api.call(request, stop), "metadata.resourceVersion");
}

std::string path_of(std::string_view api, std::string_view namespace_name, std::string_view resource,
                    std::string_view name) {
  return std::string(api) + "/namespaces/" + kube::escaped(namespace_name) + "/" + std::string(resource) +
         (name.empty() ? "" : "/" + kube::escaped(name));
}

std::string path_of(const gang::Pod& pod) { return path_of("/api/v1", pod.namespace_name, "pods", pod.name); }

std::string time_text(Instant time) { return agent::api_time(time) + "Z"; }

std::string micro_time_text(Instant time) { return cctz::format("%Y-%m-%dT%H:%M:%E6SZ", time, cctz::utc_time_zone()); }

std::string shortened(std::string_view text) { return agent::note_of(text, false); }

std::string random_word() {
  thread_local std::random_device source;
  std::string word;
  for (std::uint64_t bits = std::uniform_int_distribution<std::uint64_t>()(source); word.size() < 16; bits /= 16) {
    word += "0123456789abcdef"[bits % 16];
  }
  return word;
}

Duration back_off(int failures, Duration first, Duration longest) {
  constexpr int kMostDoublings = 20;
  return std::min<Duration>(first * (1 << std::min(failures - 1, kMostDoublings)), longest);
}

}  // namespace gauger::scheduler
