#pragma once

#include <cstdlib>
#include <filesystem>

#include "base/error.h"

namespace gauger {

// A new one under TMPDIR, which only this user can enter. It goes with all that is in it.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::error_code none;
    std::string name = std::filesystem::temp_directory_path(none) / "gauger-XXXXXX";
    if (none || ::mkdtemp(name.data()) == nullptr) {
      throw system_failure("cannot make a folder under TMPDIR", none ? none.value() : errno);
    }
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code left_behind;
    std::filesystem::remove_all(path_, left_behind);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace gauger
