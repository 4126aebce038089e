#include "capi/boundary.h"

#include <array>
#include <cstdio>
#include <future>

#include "base/signals_blocked.h"
#include "base/version.h"

namespace gauger::capi {
namespace {

// Far more than any struct will need, and less than most sizes that were never set.
constexpr std::size_t kLargestStruct = 4096;

// Not a string, as keeping a message must not fail.
thread_local std::array<char, 2048> last_error{};

int keep(int code, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return code;
}

}  // namespace

int report_failure() noexcept {
  try {
    throw;
  } catch (const UsageError& error) {
    return keep(GAUGER_ERROR_INVALID, error.what());
  } catch (const NotFound& error) {
    return keep(GAUGER_ERROR_NOT_FOUND, error.what());
  } catch (const std::bad_alloc&) {
    return keep(GAUGER_ERROR_NO_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return keep(GAUGER_ERROR_FAILED, error.what());
  } catch (...) {
    return keep(GAUGER_ERROR_FAILED, "an exception of an unknown kind was thrown");
  }
}

void do_deafly(const std::function<void()>& work) {
  const auto start = [&] {
    const SignalsBlocked blocked;
    return std::async(std::launch::async, work);
  };
  start().get();
}

std::size_t size_of(const void* given, std::size_t alignment) {
  if (given == nullptr) throw UsageError("the struct or array to fill is NULL");
  std::uint32_t size = 0;
  std::memcpy(&size, given, sizeof size);
  if (size >= 2 * sizeof size && size <= kLargestStruct && size % alignment == 0) return size;
  throw UsageError("a struct's size is " + std::to_string(size) + "; set it to sizeof the struct");
}

}  // namespace gauger::capi

const char* gauger_last_error() { return gauger::capi::last_error.data(); }

const char* gauger_version() { return gauger::capi::literal_of(gauger::version()); }
