#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "kube/objects.h"

// The files of soft slicing. Their paths are the same for the plugin as on the host.
namespace gauger::plugin {

inline constexpr const char* kPreloadList = "ld.so.preload";

struct Layout {
  // Has the library.
  std::filesystem::path root;
  // Has one folder for each container, which its tenant may fill with anything.
  std::filesystem::path containers;
  std::filesystem::path shared_region;
  // The files in `root` that containers see.
  std::vector<std::string> assets;

  std::filesystem::path folder_of(const kube::Pod& pod, const std::string& container) const {
    return containers / (pod.uid + "_" + container);
  }
};

// `hook_path` may be empty.
Layout layout_under(const std::filesystem::path& root, const std::filesystem::path& hook_path);

// Makes the folders, brings the library up to date from `source`, and notes the assets. Throws Error.
void install(Layout& layout, const std::filesystem::path& source);

// Leaves an empty folder that anybody may write to, in place of whatever was there. Throws Error.
void renew_folder(const std::filesystem::path& folder);

// Removes the folders of pods that have ended or gone, but for those that have changed within `grace` of `now`.
// `list_pods` is asked only if there is one to judge, and after they have been listed. If it throws, none is removed.
void remove_stale_folders(const Layout& layout, Instant now, Duration grace,
                          const std::function<std::vector<kube::Pod>()>& list_pods);

}  // namespace gauger::plugin
