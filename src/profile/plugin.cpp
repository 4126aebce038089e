#include "profile/plugin.h"

#include <dlfcn.h>

#include <cstring>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace gauger::profile {
namespace {

constexpr std::size_t kLongestName = GAUGER_PLUGIN_LONGEST_NAME;
constexpr std::size_t kLongestMessage = 512;

bool is_name(std::string_view name, std::string_view marks) {
  const auto is_allowed = [&](char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || marks.find(c) != std::string_view::npos;
  };
  return !name.empty() && name.size() <= kLongestName && !is_digit(name[0]) && std::ranges::all_of(name, is_allowed);
}

// One byte more than a name may have, so that a longer one is still refused.
std::string_view name_at(const char* text) {
  return text == nullptr ? std::string_view{} : std::string_view(text, ::strnlen(text, kLongestName + 1));
}

// A struct of another age than ours.
template <class Struct>
Struct sized(const void* theirs, std::size_t size) {
  Struct ours{};
  std::memcpy(&ours, theirs, std::min(size, sizeof ours));
  return ours;
}

// The user's code may be C++.
template <class Call>
auto guarded(Call call) {
  try {
    return call();
  } catch (const std::exception& error) {
    throw Error("it threw " + quote(error.what()));
  } catch (...) {
    // That is the end of the thread, which must not be held up. Python ends threads so when it exits.
    if (!std::current_exception()) throw;
    throw Error("it threw an exception");
  }
}

template <class Call>
void call_checked(Call call) {
  std::array<char, kLongestMessage + 1> message{};
  const int code = guarded([&] { return call(message.data(), kLongestMessage); });
  if (code == 0) return;
  const std::string_view text = trim(message.data());
  throw Error(text.empty() ? "it returned " + std::to_string(code) : printable(valid_utf8(text)));
}

const gauger_plugin* load(const CollectorChoice& choice) {
  if (choice.library.empty()) throw Error("it is written in Python, which only the monitor subprocess_python runs");
  // A bare name would be looked for among the system's libraries.
  void* library = ::dlopen(std::filesystem::absolute(choice.library).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Error(::dlerror());
  auto* const entry = reinterpret_cast<decltype(&gauger_get_plugin)>(::dlsym(library, "gauger_get_plugin"));
  if (entry == nullptr)
    throw Error(choice.library.string() + " lacks the function gauger_get_plugin of gauger/collector.h");
  const gauger_plugin* code = guarded(entry);
  if (code == nullptr) throw Error("gauger_get_plugin() returned NULL");
  return code;
}

Column checked_column(const gauger_plugin_column& given) {
  const std::string_view name = name_at(given.name);
  const std::string_view unit = name_at(given.unit);
  if (!is_name(name, "_")) {
    throw Error("the column " + quote(name) + " needs a name of up to 64 letters, digits and _, with no digit first");
  }
  if (given.kind != GAUGER_COLUMN_GAUGE && given.kind != GAUGER_COLUMN_COUNTER) {
    throw Error("the column " + quote(name) + " is neither a gauge nor a counter");
  }
  if (unit.size() > kLongestName) throw Error("the unit of the column " + quote(name) + " has more than 64 bytes");
  return {std::string(name), given.kind == GAUGER_COLUMN_GAUGE ? Column::Kind::kGauge : Column::Kind::kCounter,
          printable(valid_utf8(unit))};
}

}  // namespace

void check_collector_name(std::string_view name) {
  static constexpr auto kRowMembers =
      std::to_array<std::string_view>({"time", "monotonic", "ticks", "missed", "marks"});
  if (!is_name(name, "_-")) throw Error("it needs a name of up to 64 letters, digits, _ and -, with no digit first");
  if (std::ranges::count(kBuiltInCollectors, name) > 0 || std::ranges::count(kRowMembers, name) > 0 ||
      std::ranges::any_of(kLevels, [&](Level level) { return to_string(level) == name; }) ||
      (name.starts_with("gpu") && parse_number<unsigned>(name.substr(3)))) {
    throw Error("gauger's own columns have that name; give it another");
  }
}

Plugin::Plugin(const CollectorChoice& choice, const gauger_plugin* code, int pid, Duration interval)
    : choice_(choice), source_(choice.library.empty() ? choice.python : choice.library.string()) {
  if (code == nullptr) code = load(choice_);
  code_ = sized<gauger_plugin>(code, code->size);
  if (code_.columns == nullptr || code_.read == nullptr) throw Error("its gauger_plugin needs size, columns and read");
  for (const auto& [name, value] : choice_.options) {
    option_names_.push_back(name.c_str());
    option_values_.push_back(value.c_str());
  }
  setup_ = {.size = sizeof setup_,
            .pid = pid,
            .name = choice_.name.c_str(),
            .source = source_.c_str(),
            .interval_seconds = in_seconds(interval),
            .option_count = option_names_.size(),
            .option_names = option_names_.data(),
            .option_values = option_values_.data()};
  if (code_.open == nullptr) return;
  call_checked([&](char* error, std::size_t size) { return code_.open(&setup_, &state_, error, size); });
}

void Plugin::close() {
  if (code_.close != nullptr) guarded([&] { code_.close(state_); });
}

std::vector<Column> Plugin::columns() {
  const gauger_plugin_column* given = nullptr;
  column_count_ = guarded([&] { return code_.columns(state_, &given); });
  if (given == nullptr || column_count_ == 0) throw Error("it has no columns");
  if (column_count_ > GAUGER_PLUGIN_MOST_COLUMNS) {
    throw Error("it has " + std::to_string(column_count_) + " columns, and the most is 256");
  }
  if (given->size < sizeof(gauger_plugin_column))
    throw Error("its first column's size is not sizeof(gauger_plugin_column)");

  std::vector<Column> columns;
  std::set<std::string> names;
  for (std::size_t i = 0; i < column_count_; ++i) {
    const char* place = reinterpret_cast<const char*>(given) + i * given->size;
    Column column = checked_column(sized<gauger_plugin_column>(place, given->size));
    if (!names.insert(column.name).second) throw Error("it has two columns called " + quote(column.name));
    if (column.kind == Column::Kind::kCounter) counters_.push_back({i});
    column.name.insert(0, choice_.name + '.');
    columns.push_back(std::move(column));
  }
  return columns;
}

std::vector<double> Plugin::read() {
  std::vector<double> values(column_count_, kUnknown);
  call_checked([&](char* error, std::size_t size) { return code_.read(state_, values.data(), error, size); });
  std::ranges::replace_if(values, [](double value) { return std::isinf(value); }, kUnknown);
  for (Counter& counter : counters_) {
    double& value = values[counter.column];
    if (value < 0) value = kUnknown;
    if (!is_known(value)) continue;
    if (value < counter.newest) counter.carried += counter.newest;
    counter.newest = value;
    value += counter.carried;
  }
  return values;
}

}  // namespace gauger::profile
