#pragma once

#include <fcntl.h>

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

namespace gauger {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Nothing, with errno set, if the file cannot be read or is longer than `limit` (EFBIG).
// A relative path starts at the open folder `folder`.
std::optional<std::string> try_read_file(const std::filesystem::path& path, std::size_t limit, int folder = AT_FDCWD);

// Throws an Error that names the file and the cause.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

// Makes the file if need be and locks it until the descriptor closes or the process ends.
// Nothing if another holds the lock; throws if the file cannot be opened.
std::optional<Descriptor> try_lock_file(const std::filesystem::path& path);

// The folder above the one that holds this program: `bin/`, `lib/` and `share/` are in it.
std::filesystem::path installation_folder();

}  // namespace gauger
