#include "plugin/folders.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/log.h"

namespace gauger::plugin {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLargestAsset = std::size_t{128} << 20;
constexpr auto kForAllToRead = fs::perms{0755};

// The manager of older libraries. Newer ones have none.
constexpr std::string_view kLimiter = "limiter";

void make_folder(const fs::path& folder, fs::perms mode) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error) fs::permissions(folder, mode, error);
  if (error) throw system_failure("cannot make " + folder.string(), error.value());
}

// By a rename, since running containers have the old file mapped.
void bring_up_to_date(const fs::path& source, const fs::path& target) {
  if (try_read_file(target, kLargestAsset) == read_file(source, kLargestAsset)) return;
  const fs::path draft = target.string() + ".new";
  std::error_code error;
  fs::remove(draft, error);
  if (!error) fs::copy_file(source, draft, error);
  if (!error) fs::permissions(draft, kForAllToRead, error);
  if (!error) fs::rename(draft, target, error);
  if (error) throw system_failure("cannot install " + target.string(), error.value());
  log_line("installed " + target.string());
}

// A tenant may set any time, so one that is far ahead spares nothing.
bool is_settled_folder(const fs::path& path, Instant now, Duration grace) {
  struct stat file{};
  if (::lstat(path.c_str(), &file) != 0 || !S_ISDIR(file.st_mode)) return false;
  const Seconds whole = std::clamp<Seconds>(file.st_mtim.tv_sec, 0, kEndOfTime);
  return std::chrono::abs(now - to_instant(whole) - Duration{file.st_mtim.tv_nsec / 1'000'000}) >= grace;
}

}  // namespace

Layout layout_under(const fs::path& root, const fs::path& hook_path) {
  const fs::path folder = (fs::absolute(root) / "").lexically_normal().parent_path();
  return {.root = folder,
          .containers = (hook_path.empty() ? folder : fs::absolute(hook_path)) / "containers",
          .shared_region = folder.parent_path() / "hami-shared-region"};
}

void install(Layout& layout, const fs::path& source) {
  make_folder(layout.root, kForAllToRead);
  make_folder(layout.containers, kForAllToRead);
  make_folder(layout.shared_region, fs::perms::all);
  for (const std::string name : {"libvnpu.so", kPreloadList, kLimiter.data()}) {
    if (::access((source / name).c_str(), F_OK) == 0) bring_up_to_date(source / name, layout.root / name);
    if (std::error_code error; fs::is_regular_file(layout.root / name, error)) {
      layout.assets.push_back(name);
    } else if (name != kLimiter) {
      throw Error("soft slicing needs HAMi's " + name + "; put it in " + source.string() +
                  " (HAMI_VNPU_ASSETS_PATH) or in " + layout.root.string());
    }
  }
}

void renew_folder(const fs::path& folder) {
  std::error_code error;
  fs::remove_all(folder, error);
  if (error) throw system_failure("cannot empty " + folder.string(), error.value());
  make_folder(folder, fs::perms::all);
}

void remove_stale_folders(const Layout& layout, Instant now, Duration grace,
                          const std::function<std::vector<kube::Pod>()>& list_pods) {
  std::vector<std::string> names = names_in(layout.containers);
  std::erase_if(names, [&](const std::string& name) {
    return name.find('_') == std::string::npos || !is_settled_folder(layout.containers / name, now, grace);
  });
  if (names.empty()) return;
  for (const kube::Pod& pod : list_pods()) {
    if (!pod.has_ended())
      std::erase_if(names, [&](const std::string& name) { return name.starts_with(pod.uid + "_"); });
  }
  for (const std::string& name : names) {
    const fs::path folder = layout.containers / name;
    // This removes a link, and never what it points to.
    std::error_code error;
    fs::remove_all(folder, error);
    log_line(error ? "cannot remove " + folder.string() + ": " + error.message() : "removed " + folder.string());
  }
}

}  // namespace gauger::plugin
