#include "sampler/lines.h"

#include <unordered_set>

#include "sampler/fields.h"

namespace gauger::sampler {
namespace {

using profile::Column;
using profile::Description;
using profile::Row;

constexpr int kFormat = 1;
// A row's fields between its kind and its values.
constexpr std::size_t kRowHead = 5;
// Slurm passes on a task's output in messages of 1,024 bytes.
constexpr std::size_t kLongestPiece = 1000;

void append_field(std::string& line, std::string_view text) { append_text_field(line, text); }
void append_field(std::string& line, double value) { append_number_field(line, value); }
void append_field(std::string& line, std::integral auto value) { line.append("\t").append(std::to_string(value)); }
void append_field(std::string& line, const std::optional<std::uint64_t>& value) {
  value ? append_field(line, *value) : append_field(line, profile::kUnknown);
}
template <class Value>
void append_field(std::string& line, const std::vector<Value>& values) {
  for (const Value& value : values) append_field(line, value);
}

class TableWriter final : public profile::Sink {
 public:
  explicit TableWriter(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

  void describe(const Description& description) override {
    line(kTableMark, kFormat);
    line("node", description.node);
    line("pid", description.pid);
    line("uid", description.uid);
    line("slurm_job", description.slurm_job);
    line("sampler_pid", description.sampler_pid);
    line("interval_ms", description.interval.count());
    line("affinity", description.affinity);
    line("system_cpus", description.system_cpus);
    line("simulated", description.simulated ? 1 : 0);
    for (const auto& [level, capacity] : description.levels) {
      line("level", to_string(level), capacity.cpus, capacity.memory_bytes, capacity.address_space_bytes);
    }
    for (const auto& device : description.devices) {
      line("device", device.uuid, device.index, device.vendor, device.model, device.memory_total_bytes);
    }
    for (const std::string& name : description.own_collectors) line("collector", name);
    for (const Column& column : description.columns) {
      line("column", column.name, column.kind == Column::Kind::kCounter ? "counter" : "gauge", column.unit);
    }
    line("ready");
    flush();
  }

  void add(const Row& row) override {
    line(row.merged.empty() ? "row" : "merged", row.time, row.monotonic, row.ticks, row.missed, row.marks, row.values,
         row.merged);
    flush();
  }

  void note(const std::string& text) override {
    line("note", text);
    flush();
  }

 private:
  void line(std::string_view kind, const auto&... fields) {
    lines_ += kind;
    (append_field(lines_, fields), ...);
    while (lines_.back() == '\t') lines_.pop_back();
    lines_ += '\n';
  }

  void flush() {
    write_(lines_);
    lines_.clear();
  }

  std::function<void(std::string_view)> write_;
  std::string lines_;
};

void check_format(Fields& fields) {
  if (fields.kind() != kTableMark) {
    throw Error("these are not gauger's samples, which start with " + quote(kTableMark) + " and a tab, in UTF-8");
  }
  const int format = fields.number<int>();
  if (format != kFormat) {
    throw Error("these samples are in format " + std::to_string(format) + ", and this gauger reads format " +
                std::to_string(kFormat) + "; upgrade gauger");
  }
}

Column column_in(Fields& fields) {
  Column column{.name = fields.text()};
  const std::string kind = fields.text();
  if (kind != "gauge" && kind != "counter") throw Error("a column is a gauge or a counter, not " + quote(kind));
  column.kind = kind == "counter" ? Column::Kind::kCounter : Column::Kind::kGauge;
  column.unit = fields.text();
  return column;
}

template <class Number>
Number count_in(Fields& fields) {
  const auto count = fields.number<Number>();
  if (count < 0) throw Error("this " + quote(fields.kind()) + " line has a negative count");
  return count;
}

// False if the line is of no kind that describes.
bool take_description(Fields& fields, Description& description) {
  const std::string_view kind = fields.kind();
  if (kind == "node") {
    description.node = fields.text();
  } else if (kind == "pid") {
    description.pid = fields.number<int>();
  } else if (kind == "uid") {
    description.uid = fields.number<unsigned>();
  } else if (kind == "slurm_job") {
    description.slurm_job = fields.text();
  } else if (kind == "sampler_pid") {
    description.sampler_pid = fields.number<int>();
  } else if (kind == "interval_ms") {
    description.interval = Duration{count_in<int>(fields)};
  } else if (kind == "affinity") {
    description.affinity.resize(fields.left());
    for (int& cpu : description.affinity) cpu = count_in<int>(fields);
  } else if (kind == "system_cpus") {
    description.system_cpus = fields.number<std::uint16_t>();
  } else if (kind == "simulated") {
    description.simulated = fields.number<int>() != 0;
  } else if (kind == "level") {
    const profile::Level level = profile::level_named(fields.text());
    description.levels[level] = {fields.figure(), fields.optional_number<std::uint64_t>()};
    if (fields.left() > 0) description.levels[level].address_space_bytes = fields.optional_number<std::uint64_t>();
  } else if (kind == "device") {
    description.devices.push_back(
        {fields.text(), fields.number<int>(), fields.text(), fields.text(), fields.optional_number<std::uint64_t>()});
  } else if (kind == "collector") {
    description.own_collectors.push_back(fields.text());
  } else if (kind == "column") {
    description.columns.push_back(column_in(fields));
  } else {
    return false;
  }
  if (std::max({description.columns.size(), description.devices.size(), description.own_collectors.size()}) >
      kMostColumns) {
    throw Error("a node has at most " + count_of(kMostColumns, quote(kind) + " line"));
  }
  return true;
}

void check_length(std::size_t length) {
  if (length > kLongestLine) throw Error("the line is longer than the limit of " + count_of(kLongestLine, "byte"));
}

}  // namespace

std::unique_ptr<profile::Sink> table_writer(std::function<void(std::string_view)> write) {
  return std::make_unique<TableWriter>(std::move(write));
}

std::string folded(std::string_view lines) {
  std::string pieces;
  std::size_t length = 0;
  for (const char byte : lines) {
    if (byte == '\n') {
      length = 0;
    } else if (++length > kLongestPiece) {
      pieces.append({kFold, '\n'});
      length = 1;
    }
    pieces += byte;
  }
  return pieces;
}

struct LineReader::State {
  profile::Sink& sink;
  bool has_format = false;
  bool is_ready = false;
  Description description;
  Row row{.monotonic = -std::numeric_limits<double>::infinity()};

  void finish_description() {
    std::unordered_set<std::string_view> names;
    for (const Column& column : description.columns) {
      if (!names.insert(column.name).second) throw Error("two columns are named " + quote(column.name));
    }
    row.values.resize(description.columns.size());
    is_ready = true;
    sink.describe(description);
  }

  void take_row(Fields& fields) {
    row.merged.resize(fields.kind() == "merged" ? profile::merged_size(row.values.size()) : 0);
    const std::size_t expected = kRowHead + row.values.size() + row.merged.size();
    if (fields.left() != expected) {
      throw Error("the row has " + count_of(static_cast<std::int64_t>(fields.left()), "field") + ", not " +
                  std::to_string(expected));
    }
    row.time = fields.figure();
    const auto monotonic = fields.number<double>();
    if (monotonic < row.monotonic) throw Error("the row is earlier than the one before it");
    row.monotonic = monotonic;
    for (std::int64_t* count : {&row.ticks, &row.missed, &row.marks}) *count = count_in<std::int64_t>(fields);
    for (double& value : row.values) value = fields.figure();
    for (double& value : row.merged) value = fields.figure();
    sink.add(row);
  }
};

LineReader::LineReader(profile::Sink& sink) : state_(std::make_unique<State>(State{.sink = sink})) {}
LineReader::~LineReader() = default;

bool LineReader::is_ready() const { return state_->is_ready; }

void LineReader::read(std::string_view line) {
  State& state = *state_;
  check_length(line.size());
  Fields fields(line);
  const std::string_view kind = fields.kind();
  if (kind.empty() || kind.starts_with('#')) return;
  if (!state.has_format) {
    check_format(fields);
    state.has_format = true;
  } else if (kind == "row" || kind == "merged" || kind == "note") {
    if (!state.is_ready) throw Error(quote(kind) + " comes before the line 'ready'");
    kind == "note" ? state.sink.note(fields.text()) : state.take_row(fields);
  } else if (kind == "ready" || take_description(fields, state.description)) {
    if (state.is_ready) throw Error(quote(kind) + " comes after the line 'ready'");
    if (kind == "ready") state.finish_description();
  } else if (kind.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string_view::npos) {
    // Not a later release's: more likely a line that was wrapped, or whose tabs became spaces.
    throw Error(quote(kind) + " is no kind of line; a line's fields are separated by tabs");
  }
}

void LineCutter::add(std::string_view block, const std::function<void(std::string_view)>& on_line) {
  for (auto end = block.find('\n'); end != std::string_view::npos; end = block.find('\n')) {
    check_length(rest_.size() + end);
    on_line(rest_.empty() ? block.substr(0, end) : rest_.append(block.substr(0, end)));
    rest_.clear();
    block.remove_prefix(end + 1);
  }
  check_length(rest_.size() + block.size());
  rest_ += block;
}

}  // namespace gauger::sampler
