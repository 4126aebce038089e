#pragma once

#include <optional>
#include <tuple>

#include "plugin/complaint.h"
#include "plugin/offer.h"

namespace gauger::plugin {

// Keeps the plugin's socket served and known to the kubelet, however often that restarts. Called from one thread.
class Registrar {
 public:
  Registrar(const std::filesystem::path& kubelet_root, kubelet::PluginServer::Allocate allocate,
            kubelet::PluginServer::Post post);

  // Takes the next step, if one is needed, and passes on the chips' health. To be called every second or so.
  void tend(const Offer& offer);
  // Hangs up and removes the socket, until the next `tend`.
  void withdraw();
  bool has_been_ready() const { return has_been_ready_; }

 private:
  // Tells a socket from another of the same name. Nothing if there is none.
  using Identity = std::optional<std::tuple<std::uint64_t, std::int64_t, std::int64_t>>;
  static Identity identity_of(const std::filesystem::path& socket);
  // Empty if all is well.
  std::string what_has_changed(const std::filesystem::path& socket);

  std::filesystem::path kubelet_socket_;
  kubelet::PluginServer::Allocate allocate_;
  kubelet::PluginServer::Post post_;
  std::optional<kubelet::PluginServer> server_;
  Identity ours_;
  // The kubelet that we are registered with.
  Identity kubelets_;
  Duration last_watched_{};
  bool has_been_ready_ = false;
  Complaint complaint_;
};

}  // namespace gauger::plugin
