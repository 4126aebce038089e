#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/time.h"

// A device plugin's side of the kubelet's v1beta1 interface.
namespace gauger::kubelet {

struct Slot {
  std::string id;
  bool is_healthy = false;

  bool operator==(const Slot&) const = default;
};

struct Mount {
  std::string container_path;
  std::string host_path;
  bool is_read_only = true;

  bool operator==(const Mount&) const = default;
};

// What one container gets.
struct Grant {
  std::map<std::string, std::string> variables;
  std::vector<Mount> mounts;
};

inline std::filesystem::path registration_socket(const std::filesystem::path& kubelet_root) {
  return kubelet_root / "device-plugins" / "kubelet.sock";
}

// Tells the kubelet that `socket`, which is beside its own and is being served, offers `resource`. Throws Error.
void register_plugin(const std::filesystem::path& socket, const std::string& resource, Duration timeout);

class PluginServer {
 public:
  // Is given how many slots each container has, and returns a grant for each. What it throws fails the pod.
  using Allocate = std::function<std::vector<Grant>(const std::vector<std::size_t>& counts)>;
  // Has a job done on another thread, which may be after the server has gone.
  using Post = std::function<void(std::function<void()>)>;

  // Serves until it is destroyed. Throws an Error that names the socket and the cause.
  PluginServer(const std::filesystem::path& socket, const std::vector<Slot>& slots, Allocate allocate, Post post);
  ~PluginServer();

  // Those who watch hear of a change. It never waits for them.
  void publish(const std::vector<Slot>& slots);
  bool is_watched() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gauger::kubelet
