#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <string>

#include "base/error.h"
#include "gauger/gauger.h"

// The rules that hold wherever a call crosses from C: no exception, no signal, and structs of any age.
namespace gauger::capi {

// For a catch block: keeps the message for gauger_last_error, and returns the code.
int report_failure() noexcept;

template <class Call>
int guarded(Call call) noexcept {
  try {
    call();
    return GAUGER_OK;
  } catch (...) {
    return report_failure();
  }
}

template <class Thing>
Thing& needed(Thing* pointer, const char* name) {
  if (pointer == nullptr) throw UsageError(std::string(name) + " is NULL");
  return *pointer;
}

// Of a view of a whole literal, after which there is a zero.
inline const char* literal_of(std::string_view literal) { return literal.data(); }

// Waits for `work` on a thread that blocks signals, as will those that it starts, while the caller goes on taking
// its own. Throws what `work` throws.
void do_deafly(const std::function<void()>& work);

// The `size` at the start of a caller's struct. Throws if no release could have that size.
std::size_t size_of(const void* given, std::size_t alignment);

// All 0 if `given` is null.
template <class Struct>
Struct copy_in(const Struct* given) {
  Struct known{};
  if (given == nullptr) return known;
  const std::size_t size = size_of(given, alignof(Struct));
  const std::size_t shared = std::min(size, sizeof known);
  const auto* bytes = reinterpret_cast<const char*>(given);
  if (std::any_of(bytes + shared, bytes + size, [](char byte) { return byte != 0; })) {
    throw UsageError("a member is set that this libgauger does not know; install a newer one");
  }
  std::memcpy(&known, given, shared);
  return known;
}

// Writes into a caller's array, whose elements are as far apart as the first one says.
template <class Struct>
class Output {
 public:
  Output(Struct* items, std::size_t capacity)
      : bytes_(reinterpret_cast<char*>(items)),
        capacity_(capacity),
        size_(capacity == 0 ? 0 : size_of(items, alignof(Struct))) {}

  void add(Struct item) {
    item.size = size_;
    item.filled = std::min(size_, sizeof item);
    if (count_ < capacity_) std::memcpy(bytes_ + count_ * size_, &item, item.filled);
    ++count_;
  }
  std::size_t count() const { return count_; }

 private:
  char* bytes_;
  std::size_t capacity_;
  std::size_t size_;
  std::size_t count_ = 0;
};

// Those of `rows` that `wanted` accepts.
template <class Rows, class Struct, class Wanted>
void copy_out(const Rows& rows, Wanted wanted, Struct* items, std::size_t capacity, std::size_t* count) {
  needed(count, "count") = 0;
  Output output(items, capacity);
  for (const Struct& row : rows) {
    if (wanted(row)) output.add(row);
  }
  *count = output.count();
}

}  // namespace gauger::capi
