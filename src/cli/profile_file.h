#pragma once

#include <string_view>

#include "base/file.h"

namespace gauger::cli {

// A file that is tried before the command runs, and written after it.
class LateFile {
 public:
  // Throws an Error unless it can be written. It changes no file.
  explicit LateFile(const std::filesystem::path& path);

  // A regular file is replaced whole or not at all. Throws an Error that names the file and the cause.
  void write(std::string_view content) const;

 private:
  // The file that is renamed to ours.
  std::filesystem::path draft() const;
  Descriptor open_draft() const;

  std::filesystem::path path_;
  // Of what cannot be replaced: a pipe, a device, or /dev/stdout.
  Descriptor stream_;
};

}  // namespace gauger::cli
