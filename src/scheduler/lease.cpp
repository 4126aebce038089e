#include "scheduler/lease.h"

#include "kube/fields.h"

namespace gauger::scheduler {
namespace {

constexpr std::string_view kCoordination = "/apis/coordination.k8s.io/v1";

std::int32_t lease_number(const wire::Json& lease, std::string_view path) {
  const wire::Json& number = kube::value_at(lease, path);
  return number.is_number_integer() ? number.get<std::int32_t>() : 0;
}

}  // namespace

Lease::Lease(kube::Api& api, const Options& options, const Clock& clock)
    : api_(api),
      options_(options),
      clock_(clock),
      collection_(path_of(kCoordination, options.lease_namespace, "leases")),
      path_(path_of(kCoordination, options.lease_namespace, "leases", options.lease_name)) {}

void Lease::turn(const std::stop_token& stop) {
  if (exists_ && holder() == options_.identity && claim(stop)) return;
  read(stop);
  if (holder().empty() || holder() == options_.identity || clock_.uptime() >= runs_out()) claim(stop);
}

void Lease::give_up() {
  if (tenure() == 0) return;
  {
    const std::scoped_lock lock(mutex_);
    leads_until_ = Duration::min();
  }
  // A renewal that was cut short may have landed, so the version is read anew.
  read({});
  if (!exists_ || holder() != options_.identity) return;
  wire::Json lease = known_;
  lease["spec"]["holderIdentity"] = "";
  write(std::move(lease), {});
}

std::uint64_t Lease::tenure() const {
  const std::scoped_lock lock(mutex_);
  return clock_.uptime() < leads_until_ ? tenure_ : 0;
}

std::string Lease::holder() const {
  const std::scoped_lock lock(mutex_);
  return holder_;
}

// One request that hangs leaves time for another.
Caller Lease::caller(const std::stop_token& stop) const {
  return {api_, std::max<Duration>(options_.lease_duration / 3, std::chrono::seconds{1}), stop};
}

void Lease::read(const std::stop_token& stop) {
  wire::Json lease = caller(stop).get(path_);
  exists_ = !lease.is_null();
  if (!exists_) return;
  if (kube::value_at(lease, "spec") != kube::value_at(known_, "spec")) known_since_ = clock_.uptime();
  known_ = std::move(lease);
  const std::scoped_lock lock(mutex_);
  holder_ = kube::text_at(known_, "spec.holderIdentity");
  if (holder_ != options_.identity) leads_until_ = Duration::min();
}

bool Lease::claim(const std::stop_token& stop) {
  const Duration began = clock_.uptime();
  const std::string now = micro_time_text(clock_.now());
  wire::Json lease = exists_ ? known_
                             : wire::Json{{"apiVersion", "coordination.k8s.io/v1"},
                                          {"kind", "Lease"},
                                          {"metadata", {{"name", options_.lease_name}}}};
  wire::Json& spec = lease["spec"];
  if (!exists_ || holder() != options_.identity) {
    spec["acquireTime"] = now;
    spec["leaseTransitions"] = exists_ ? std::int64_t{lease_number(known_, "spec.leaseTransitions")} + 1 : 0;
  }
  spec["holderIdentity"] = options_.identity;
  spec["leaseDurationSeconds"] = std::chrono::ceil<std::chrono::seconds>(options_.lease_duration).count();
  spec["renewTime"] = now;
  if (!write(std::move(lease), stop)) return false;

  const std::scoped_lock lock(mutex_);
  if (clock_.uptime() >= leads_until_) ++tenure_;
  leads_until_ = began + options_.lease_duration * 2 / 3;
  return true;
}

bool Lease::write(wire::Json lease, const std::stop_token& stop) {
  using enum kube::Request::Method;
  try {
    const std::string version = caller(stop).send(exists_ ? kPut : kPost, exists_ ? path_ : collection_, lease);
    lease["metadata"]["resourceVersion"] = version;
  } catch (const kube::Refusal& refusal) {
    if (refusal.status() == kConflict || (exists_ && refusal.status() == kNotFound)) return false;
    throw;
  }
  known_ = std::move(lease);
  exists_ = true;
  const std::scoped_lock lock(mutex_);
  holder_ = kube::text_at(known_, "spec.holderIdentity");
  return true;
}

Duration Lease::runs_out() const {
  return known_since_ + std::chrono::seconds{lease_number(known_, "spec.leaseDurationSeconds")};
}

}  // namespace gauger::scheduler
