#pragma once

#include <cstddef>
#include <cstring>
#include <string>
#include <vector>

namespace gauger::devices {

// A vendor's library. It is never closed, as a thread may be stuck inside it.
class Library {
 public:
  // Opens the first of `names` that will open.
  explicit Library(const std::vector<std::string>& names);

  explicit operator bool() const { return handle_ != nullptr; }
  // Why a library that is there would not open; empty if it opened or there is none.
  const std::string& defect() const { return defect_; }

  // Null if the library lacks it.
  void* find(const char* symbol) const;
  bool is_stand_in() const { return find("gauger_stand_in") != nullptr; }

 private:
  void* handle_ = nullptr;
  std::string defect_;
};

// A function of a vendor's library. If the library lacks it, a call returns the code `Missing`.
template <int Missing, class... Parameters>
class Symbol {
 public:
  using Pointer = int (*)(Parameters...);

  Symbol(const Library& library, const char* name) : function_(reinterpret_cast<Pointer>(library.find(name))) {}

  explicit operator bool() const { return function_ != nullptr; }
  int operator()(Parameters... arguments) const { return function_ ? function_(arguments...) : Missing; }

 private:
  Pointer function_;
};

// The text in a driver's buffer, which need not end in a zero.
template <std::size_t Size>
std::string text_in(const char (&buffer)[Size]) {
  return {buffer, ::strnlen(buffer, Size)};
}

}  // namespace gauger::devices
