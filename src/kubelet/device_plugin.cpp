#include "kubelet/device_plugin.h"

#include <device_plugin.pb.h>

#include "base/error.h"
#include "base/text.h"
#include "kubelet/grpc_server.h"

namespace gauger::kubelet {
namespace {

std::string message_of(const std::vector<Slot>& slots) {
  plugging::Devices list;
  for (const Slot& slot : slots) {
    plugging::Device& device = *list.add_devices();
    device.set_id(slot.id);
    device.set_health(slot.is_healthy ? "Healthy" : "Unhealthy");
  }
  return list.SerializeAsString();
}

std::string message_of(const std::vector<Grant>& grants) {
  plugging::Grants answer;
  for (const Grant& grant : grants) {
    plugging::Grant& container = *answer.add_containers();
    for (const auto& [name, value] : grant.variables) {
      plugging::Variable& variable = *container.add_variables();
      variable.set_name(name);
      variable.set_value(value);
    }
    for (const Mount& wanted : grant.mounts) {
      plugging::Mount& mount = *container.add_mounts();
      mount.set_container_path(wanted.container_path);
      mount.set_host_path(wanted.host_path);
      mount.set_read_only(wanted.is_read_only);
    }
  }
  return answer.SerializeAsString();
}

std::vector<std::size_t> counts_in(std::string_view message) {
  plugging::Requests request;
  if (!request.ParseFromString(std::string(message)) || request.containers().empty()) {
    throw Error("the request names no container");
  }
  std::vector<std::size_t> counts;
  for (const auto& container : request.containers()) counts.push_back(container.ids().size());
  return counts;
}

// Does nothing for a caller that has gone.
void reply_with(const std::weak_ptr<grpc::Reply>& caller, const std::function<std::string()>& make_message) {
  const auto reply = caller.lock();
  if (!reply) return;
  try {
    reply->send(make_message());
    reply->finish({});
  } catch (const std::exception& error) {
    reply->finish({grpc::Status::kUnknown, error.what()});
  }
}

}  // namespace

void register_plugin(const std::filesystem::path& socket, const std::string& resource, Duration timeout) {
  plugging::Registration request;
  request.set_version("v1beta1");
  request.set_endpoint(socket.filename().string());
  request.set_resource(resource);
  request.mutable_options();
  grpc::call(socket.parent_path() / "kubelet.sock", "/v1beta1.Registration/Register", request.SerializeAsString(),
             timeout);
}

struct PluginServer::State {
  void handle(std::string_view method, std::string_view request, const std::weak_ptr<grpc::Reply>& caller) {
    const auto is = [&](const char* name) { return method == std::string("/v1beta1.DevicePlugin/") + name; };
    if (is("ListAndWatch")) {
      const std::lock_guard lock(mutex);
      std::erase_if(watchers, std::mem_fn(&std::weak_ptr<grpc::Reply>::expired));
      watchers.emplace_back(caller).lock()->send(message_of(slots));
    } else if (is("Allocate")) {
      post([caller, serve = allocate, counts = counts_in(request)] {
        reply_with(caller, [&] { return message_of(serve(counts)); });
      });
    } else if (is("GetDevicePluginOptions") || is("PreStartContainer")) {
      reply_with(caller, [] { return std::string(); });
    } else {
      caller.lock()->finish({grpc::Status::kUnimplemented, quote(method) + " is not offered"});
    }
  }

  Allocate allocate;
  Post post;
  std::vector<Slot> slots;
  std::mutex mutex;
  std::vector<std::weak_ptr<grpc::Reply>> watchers;
  std::optional<grpc::Server> server;
};

PluginServer::PluginServer(const std::filesystem::path& socket, const std::vector<Slot>& slots, Allocate allocate,
                           Post post)
    : state_(new State{std::move(allocate), std::move(post), slots}) {
  state_->server.emplace(socket, std::bind_front(&State::handle, state_.get()));
}

PluginServer::~PluginServer() = default;

void PluginServer::publish(const std::vector<Slot>& slots) {
  const std::lock_guard lock(state_->mutex);
  if (slots == state_->slots) return;
  state_->slots = slots;
  for (const auto& watcher : state_->watchers) {
    if (const auto reply = watcher.lock()) reply->send(message_of(slots));
  }
}

bool PluginServer::is_watched() const {
  const std::lock_guard lock(state_->mutex);
  return !std::ranges::all_of(state_->watchers, &std::weak_ptr<grpc::Reply>::expired);
}

}  // namespace gauger::kubelet
