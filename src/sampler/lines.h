#pragma once

#include <functional>
#include <memory>

#include "profile/recording.h"

// The table format, in which a sampler speaks to a monitor and a profile is stored. docs/samples-file.md specifies it.
namespace gauger::sampler {

// The first field of a sampler's first line. The second is the format's version.
inline constexpr std::string_view kTableMark = "gauger-samples";
inline constexpr std::size_t kLongestLine = std::size_t{8} << 20;
inline constexpr std::size_t kMostColumns = 65'536;

// Each call of `write` has whole lines.
std::unique_ptr<profile::Sink> table_writer(std::function<void(std::string_view)> write);

// srun mixes up the tasks' lines if they are long, so there they travel in pieces, each but the last ending in this.
inline constexpr char kFold = '\\';
std::string folded(std::string_view lines);

// Reads one sampler's lines back.
class LineReader {
 public:
  explicit LineReader(profile::Sink& sink);
  ~LineReader();

  // Without its end. Throws an Error if it is malformed.
  void read(std::string_view line);
  // The sink has had its description.
  bool is_ready() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Cuts bytes that come in blocks into lines.
class LineCutter {
 public:
  // Hands over each line that `block` completes, without its end. Throws an Error for one over kLongestLine.
  void add(std::string_view block, const std::function<void(std::string_view)>& on_line);
  // What follows the last line's end.
  std::string_view rest() const { return rest_; }

 private:
  std::string rest_;
};

}  // namespace gauger::sampler
