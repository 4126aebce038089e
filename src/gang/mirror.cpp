#include "gang/mirror.h"

#include <set>

#include "gang/apis.h"
#include "gang/reading.h"
#include "kube/follower.h"

namespace gauger::gang {
namespace {

constexpr Duration kLookForKindEvery = std::chrono::seconds{10};
// Each page is held whole as JSON while it is read.
constexpr int kPodsInOnePage = 250;

// One kind of object: where it is listed, and where it goes.
struct Source {
  kube::Selection selection;
  std::unique_ptr<kube::Mirror> mirror;
};

struct Audience {
  Dispatcher& dispatcher;
  std::mutex& mutex;
  std::function<void()> on_news;
};

// What tells an object from the others of its kind: a namespace and a name, or only the second.
using ObjectKey = std::pair<std::string, std::string>;
ObjectKey key_of(const Pod& pod) { return {"", pod.uid}; }
ObjectKey key_of(const Node& node) { return {"", node.name}; }
ObjectKey key_of(const Volume& volume) { return {"", volume.name}; }
ObjectKey key_of(const VolumeClaim& claim) { return {claim.namespace_name, claim.name}; }
ObjectKey key_of(const PodGroup& group) { return {group.namespace_name, group.name}; }

// Tells the dispatcher of one kind, and remembers what it has told, so that a list can take back what has gone.
template <class Object>
class Teller final : public kube::Mirror {
 public:
  using Reader = std::function<std::optional<std::vector<Object>>(const wire::Json&)>;
  using Remover = std::function<void(Dispatcher&, const ObjectKey&)>;

  Teller(Audience audience, Reader read, Remover remove)
      : audience_(std::move(audience)), read_(std::move(read)), remove_(std::move(remove)) {}

  void begin_list() override { listed_.clear(); }

  bool add(const wire::Json& json) override {
    auto objects = read_(json);
    if (objects) std::ranges::move(*objects, std::back_inserter(listed_));
    return objects.has_value();
  }

  void end_list() override {
    std::set<ObjectKey> gone = known_;
    for (const Object& object : listed_) gone.erase(key_of(object));
    // A kind that is missing is listed again and again, and that is no news.
    if (!std::exchange(has_listed_, true) || !listed_.empty() || !gone.empty()) tell(listed_, gone);
    listed_ = std::vector<Object>();
  }

  bool change(const wire::Json& json, bool is_deleted) override {
    auto objects = read_(json);
    if (!objects) return false;
    std::set<ObjectKey> gone;
    if (is_deleted) {
      for (const Object& object : std::exchange(*objects, {})) gone.insert(key_of(object));
    }
    tell(*objects, gone);
    return true;
  }

 private:
  // The objects are moved from.
  void tell(std::span<Object> present, const std::set<ObjectKey>& gone) {
    for (const ObjectKey& key : gone) known_.erase(key);
    for (const Object& object : present) known_.insert(key_of(object));
    const std::scoped_lock lock(audience_.mutex);
    for (const ObjectKey& key : gone) remove_(audience_.dispatcher, key);
    for (Object& object : present) audience_.dispatcher.set(std::move(object));
    if (audience_.on_news) audience_.on_news();
  }

  const Audience audience_;
  const Reader read_;
  const Remover remove_;
  std::vector<Object> listed_;
  std::set<ObjectKey> known_;
  bool has_listed_ = false;
};

template <class Object>
Source core_source(const Audience& audience, kube::Selection selection,
                   std::optional<Object> (*read)(const wire::Json&), typename Teller<Object>::Remover remove) {
  const auto read_one = [read](const wire::Json& json) {
    std::optional<std::vector<Object>> objects;
    if (auto object = read(json)) objects.emplace().push_back(*std::move(object));
    return objects;
  };
  return {std::move(selection), std::make_unique<Teller<Object>>(audience, read_one, std::move(remove))};
}

Source pod_group_source(const Audience& audience, Dialect dialect) {
  std::vector<std::string> paths = apis_of(dialect);
  for (std::string& path : paths) path += dialect == Dialect::kWorkload ? "/workloads" : "/podgroups";
  const auto read = [dialect](const wire::Json& json) { return pod_groups_of(json, dialect); };
  const auto remove = [dialect](Dispatcher& to, const ObjectKey& key) {
    to.remove_pod_group(dialect, key.first, key.second);
  };
  return {{.paths = std::move(paths),
           .is_optional = true,
           .may_be_forbidden = true,
           .absence_pause = kLookForKindEvery,
           .fields = pod_group_fields()},
          std::make_unique<Teller<PodGroup>>(audience, read, remove)};
}

std::array<Source, 10> sources_for(const Audience& audience) {
  return {
      core_source(audience, {.paths = {"/api/v1/pods"}, .fields = pod_fields(), .page_size = kPodsInOnePage}, pod_of,
                  [](Dispatcher& to, const ObjectKey& key) { to.remove_pod(key.second); }),
      core_source(audience, {.paths = {"/api/v1/nodes"}, .fields = node_fields()}, node_of,
                  [](Dispatcher& to, const ObjectKey& key) { to.remove_node(key.second); }),
      core_source(audience, {.paths = {"/api/v1/persistentvolumeclaims"}, .fields = claim_fields()}, claim_of,
                  [](Dispatcher& to, const ObjectKey& key) { to.remove_claim(key.first, key.second); }),
      core_source(audience, {.paths = {"/api/v1/persistentvolumes"}, .fields = volume_fields()}, volume_of,
                  [](Dispatcher& to, const ObjectKey& key) { to.remove_volume(key.second); }),
      pod_group_source(audience, Dialect::kNative),
      pod_group_source(audience, Dialect::kWorkload),
      pod_group_source(audience, Dialect::kOldSig),
      pod_group_source(audience, Dialect::kSig),
      pod_group_source(audience, Dialect::kVolcano),
      pod_group_source(audience, Dialect::kKai),
  };
}

void add_notice(std::string& notice, const std::string& more) {
  if (!more.empty()) notice += (notice.empty() ? "some PodGroups cannot be read: " : "; ") + more;
}

class ClusterWatch final : public kube::Watch {
 public:
  ClusterWatch(std::shared_ptr<kube::Api> api, const Audience& audience) : api_(std::move(api)) {
    for (Source& source : sources_for(audience)) {
      watches_.push_back(kube::keep_mirror(api_, std::move(source.selection), std::move(source.mirror)));
    }
  }

  kube::WatchStatus status() const override {
    kube::WatchStatus all{.listed = true};
    for (const auto& watch : watches_) {
      const kube::WatchStatus one = watch->status();
      all.listed = all.listed && one.listed;
      all.errors += one.errors;
      if (all.problem.empty()) all.problem = one.problem;
      add_notice(all.notice, one.notice);
    }
    return all;
  }

 private:
  const std::shared_ptr<kube::Api> api_;
  std::vector<std::unique_ptr<kube::Watch>> watches_;
};

}  // namespace

std::unique_ptr<kube::Watch> mirror_cluster(std::shared_ptr<kube::Api> api, Dispatcher& dispatcher, std::mutex& mutex,
                                            std::function<void()> on_news) {
  return std::make_unique<ClusterWatch>(std::move(api), Audience{dispatcher, mutex, std::move(on_news)});
}

std::string read_cluster(kube::Api& api, Dispatcher& dispatcher) {
  std::mutex unshared;
  std::string notice;
  for (const Source& source : sources_for({dispatcher, unshared})) {
    add_notice(notice, kube::list_into(*source.mirror, api, source.selection, {}).forbidden);
  }
  return notice;
}

}  // namespace gauger::gang
