#include "plugin/registrar.h"

#include <sys/stat.h>

#include <utility>

namespace gauger::plugin {
namespace {

// The kubelet may spend ten seconds on calling us back.
constexpr Duration kRegistrationPatience = std::chrono::seconds{15};
constexpr Duration kLongestUnwatched = std::chrono::seconds{10};

}  // namespace

Registrar::Registrar(const std::filesystem::path& kubelet_root, kubelet::PluginServer::Allocate allocate,
                     kubelet::PluginServer::Post post)
    : kubelet_socket_(kubelet::registration_socket(kubelet_root)),
      allocate_(std::move(allocate)),
      post_(std::move(post)) {}

Registrar::Identity Registrar::identity_of(const std::filesystem::path& socket) {
  struct stat file{};
  if (::stat(socket.c_str(), &file) != 0) return std::nullopt;
  // A new file often gets the number of the one just removed.
  return Identity{std::in_place, file.st_ino, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
}

std::string Registrar::what_has_changed(const std::filesystem::path& socket) {
  if (identity_of(socket) != ours_) return "our socket has been removed";
  if (!kubelets_) return {};
  if (identity_of(kubelet_socket_) != kubelets_) return "the kubelet has restarted";
  const Duration now = system_clock().uptime();
  if (server_->is_watched()) last_watched_ = now;
  return now - last_watched_ > kLongestUnwatched ? "the kubelet has stopped watching" : "";
}

void Registrar::tend(const Offer& offer) {
  const auto socket = kubelet_socket_.parent_path() / (offer.model.word + ".sock");
  if (const std::string change = server_ ? what_has_changed(socket) : ""; !change.empty()) {
    log_line(change + ", so the plugin registers again");
    // Not at once: a kubelet that is slow to see the old connection end would drop the new one with it.
    return withdraw();
  }
  if (server_) server_->publish(slots_of(offer));
  if (kubelets_) return;
  complaint_.attempt("register", [&] {
    if (!server_) {
      server_.emplace(socket, slots_of(offer), allocate_, post_);
      ours_ = identity_of(socket);
    }
    const Identity asked = identity_of(kubelet_socket_);
    kubelet::register_plugin(socket, offer.model.resource, kRegistrationPatience);
    kubelets_ = asked ? asked : identity_of(kubelet_socket_);
    last_watched_ = system_clock().uptime();
    log_line("registered " + offer.model.resource + " with the kubelet");
    if (!std::exchange(has_been_ready_, true)) log_line("ready");
  });
}

void Registrar::withdraw() {
  server_.reset();
  kubelets_.reset();
}

}  // namespace gauger::plugin
