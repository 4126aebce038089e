#include "sampler/stored.h"

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <deque>

#include "base/file.h"
#include "base/hostlist.h"
#include "sampler/fields.h"
#include "sampler/lines.h"

namespace gauger::sampler {
namespace {

constexpr std::int64_t kLongestFile = std::int64_t{1} << 30;
constexpr std::size_t kBlock = std::size_t{64} << 10;
constexpr std::string_view kEnd = "end";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// It takes the file's name only once it is whole.
class Draft {
 public:
  explicit Draft(std::filesystem::path file) : file_(std::move(file)) {
    static std::atomic<int> drafts = 0;
    path_ = file_.parent_path() / (".gauger-" + std::to_string(::getpid()) + "-" + std::to_string(drafts++) + ".new");
    descriptor_ = Descriptor{::open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666)};
    if (!descriptor_) fail();
  }
  Draft(const Draft&) = delete;
  ~Draft() { ::unlink(path_.c_str()); }

  void add(std::string_view text) {
    pending_ += text;
    if (pending_.size() >= kBlock) flush();
  }

  void finish() {
    flush();
    if (::fsync(descriptor_.get()) != 0 || ::rename(path_.c_str(), file_.c_str()) != 0) fail();
  }

 private:
  [[noreturn]] void fail(int code = errno) const {
    throw system_failure("cannot write " + printable(file_.string()), code);
  }

  void flush() {
    for (std::string_view left = pending_; !left.empty();) {
      const ssize_t count = ::write(descriptor_.get(), left.data(), left.size());
      if (count < 0 && errno != EINTR) fail();
      if (count > 0) left.remove_prefix(count);
    }
    pending_.clear();
  }

  std::filesystem::path file_;
  std::filesystem::path path_;
  Descriptor descriptor_;
  std::string pending_;
};

// One sampler's lines after another's, and then the end.
class ProfileReader {
 public:
  void read(std::string_view line) {
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    const std::string_view kind = Fields(line).kind();
    if (kind.empty() || kind.starts_with('#')) return;
    if (has_ended_) throw Error("there is more after the line " + quote(kEnd));
    if (node_ && (kind == kTableMark || kind == kEnd) && !node_->is_ready()) {
      throw Error("the node above has no line 'ready'");
    }
    if (!node_ || kind == kTableMark) {
      if (nodes_.size() == kMostHosts) throw Error("a profile has at most " + count_of(kMostHosts, "node"));
      // The rows were bounded when they were recorded, and are not to be merged again.
      node_.emplace(nodes_.emplace_back(std::numeric_limits<std::size_t>::max()));
    }
    node_->read(line);
    has_ended_ = kind == kEnd;
  }

  // `rest` follows the last line's end.
  profile::Profile finish(std::string_view rest) {
    if (!node_ || has_ended_ || trim(rest) == kEnd) read(rest);
    if (!node_) throw Error("the file is empty");
    if (!has_ended_) throw Error("the file is cut short: its last line is not " + quote(kEnd));
    return {std::make_move_iterator(nodes_.begin()), std::make_move_iterator(nodes_.end())};
  }

 private:
  std::deque<profile::Recording> nodes_;
  std::optional<LineReader> node_;
  bool has_ended_ = false;
};

}  // namespace

void save_profile(const profile::Profile& profile, const std::filesystem::path& file) {
  Draft draft(file);
  for (const profile::Recording& node : profile) {
    const auto writer = table_writer([&](std::string_view lines) { draft.add(lines); });
    writer->describe(node.description());
    for (const std::string& note : node.notes()) writer->note(note);
    for (const profile::Row& row : node.rows()) writer->add(row);
  }
  draft.add(std::string(kEnd) + "\n");
  draft.finish();
}

profile::Profile load_profile(const std::filesystem::path& file) {
  const std::string name = printable(file.string());
  const Descriptor input{::open(file.c_str(), O_RDONLY | O_CLOEXEC)};
  struct stat facts{};
  if (!input || ::fstat(input.get(), &facts) != 0) throw system_failure("cannot read " + name);

  ProfileReader reader;
  LineCutter cutter;
  std::string block(kBlock, '\0');
  std::int64_t line = 1;
  for (std::int64_t size = 0; std::max<std::int64_t>(size, facts.st_size) <= kLongestFile;) {
    const ssize_t count = ::read(input.get(), block.data(), block.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw system_failure("cannot read " + name);
    size += count;
    try {
      if (count == 0) return reader.finish(cutter.rest());
      cutter.add(std::string_view(block).substr(0, count), [&](std::string_view text) {
        reader.read(text);
        ++line;
      });
    } catch (const Error& error) {
      throw Error(name + ", line " + std::to_string(line) + ": " + error.what());
    }
  }
  throw Error(name + " is longer than the limit of " + count_of(kLongestFile, "byte"));
}

}  // namespace gauger::sampler
