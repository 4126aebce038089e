#include "kube/watch.h"

#include <thread>

#include "base/sleep.h"
#include "kube/follower.h"
#include "kube/reading.h"

namespace gauger::kube {
namespace {

// A node with the usual limit of 110 pods needs one page: older servers read later pages from etcd.
constexpr int kPodsInPage = 150;

template <class Object>
class ObserverMirror : public Mirror {
 public:
  using Reader = std::function<std::optional<Object>(const wire::Json&)>;

  ObserverMirror(Reader read, Observer<Object> observer) : read_(std::move(read)), observer_(std::move(observer)) {}

  void begin_list() override { objects_.clear(); }

  bool add(const wire::Json& json) override {
    auto object = read_(json);
    if (!object) return false;
    objects_.push_back(*std::move(object));
    return true;
  }

  void end_list() override {
    std::vector<Object> objects = std::exchange(objects_, {});
    if (observer_.listed) observer_.listed(std::move(objects));
  }

  bool change(const wire::Json& json, bool is_deleted) override {
    auto object = read_(json);
    if (!object) return false;
    if (const auto& tell = is_deleted ? observer_.deleted : observer_.changed) tell(*std::move(object));
    return true;
  }

 private:
  Reader read_;
  Observer<Object> observer_;
  std::vector<Object> objects_;
};

class ThreadWatch : public Watch {
 public:
  ThreadWatch(std::shared_ptr<Api> api, Selection selection, std::unique_ptr<Mirror> mirror)
      : api_(std::move(api)),
        mirror_(std::move(mirror)),
        follower_(*api_, std::move(selection), *mirror_),
        thread_([this](const std::stop_token& stop) {
          while (sleep_for(follower_.turn(stop), stop)) {
          }
        }) {}

  WatchStatus status() const override { return follower_.status(); }

 private:
  std::shared_ptr<Api> api_;
  std::unique_ptr<Mirror> mirror_;
  Follower follower_;
  std::jthread thread_;
};

template <class Object>
std::unique_ptr<Watch> start_watch(std::shared_ptr<Api> api, Selection selection,
                                   typename ObserverMirror<Object>::Reader read, Observer<Object> observer) {
  return keep_mirror(std::move(api), std::move(selection),
                     std::make_unique<ObserverMirror<Object>>(std::move(read), std::move(observer)));
}

http::Pairs on_node(const std::string& node) {
  // It would select what is on no node.
  if (node.empty()) throw UsageError("the node's name is empty; give --node-name, or set NODE_NAME");
  std::string selector = "spec.nodeName=";
  for (const char character : node) {
    if (character == '\\' || character == ',' || character == '=') selector += '\\';
    selector += character;
  }
  return {{"fieldSelector", selector}};
}

Selection pods_on(const std::string& node, const LabelFilter& labels) {
  return {
      .paths = {"/api/v1/pods"}, .selectors = on_node(node), .fields = pod_fields(labels), .page_size = kPodsInPage};
}

}  // namespace

std::unique_ptr<Watch> keep_mirror(std::shared_ptr<Api> api, Selection selection, std::unique_ptr<Mirror> mirror) {
  return std::make_unique<ThreadWatch>(std::move(api), std::move(selection), std::move(mirror));
}

std::unique_ptr<Watch> watch_pods(std::shared_ptr<Api> api, const std::string& node, LabelFilter labels,
                                  Observer<Pod> observer) {
  Selection selection = pods_on(node, labels);
  auto read = [labels = std::move(labels)](const wire::Json& json) { return pod_of(json, labels); };
  return start_watch(std::move(api), std::move(selection), std::move(read), std::move(observer));
}

std::unique_ptr<Watch> watch_namespaces(std::shared_ptr<Api> api, LabelFilter labels, Observer<Namespace> observer) {
  Selection selection{.paths = {"/api/v1/namespaces"}, .metadata_only = true, .fields = namespace_fields(labels)};
  auto read = [labels = std::move(labels)](const wire::Json& json) { return namespace_of(json, labels); };
  return start_watch(std::move(api), std::move(selection), std::move(read), std::move(observer));
}

std::unique_ptr<Watch> watch_resource_slices(std::shared_ptr<Api> api, const std::string& node,
                                             Observer<ResourceSlice> observer) {
  Selection selection{.is_optional = true, .selectors = on_node(node), .fields = resource_slice_fields()};
  for (const std::string version : {"v1", "v1beta2", "v1beta1"}) {
    selection.paths.push_back("/apis/resource.k8s.io/" + version + "/resourceslices");
  }
  return start_watch(std::move(api), std::move(selection), resource_slice_of, std::move(observer));
}

std::vector<Pod> list_pods(Api& api, const std::string& node, const std::stop_token& stop) {
  std::vector<Pod> pods;
  ObserverMirror<Pod> mirror([](const wire::Json& json) { return pod_of(json, {}); },
                             {.listed = [&](std::vector<Pod> listed) { pods = std::move(listed); }});
  list_into(mirror, api, pods_on(node, {}), stop);
  return pods;
}

}  // namespace gauger::kube
