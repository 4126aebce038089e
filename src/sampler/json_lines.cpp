#include "sampler/json_lines.h"

#include <utility>

#include "base/text.h"
#include "base/version.h"
#include "profile/description_json.h"

namespace gauger::sampler {
namespace {

using profile::JsonWriter;

// A member of a row's object: a column, or an object of more.
struct Member {
  std::string_view name;
  std::size_t column = 0;
  std::vector<Member> members;
};

Member tree_of(const std::vector<profile::Column>& columns) {
  Member root;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    Member* member = &root;
    for (const std::string_view name : split(columns[column].name, '.')) {
      const auto found = std::ranges::find(member->members, name, &Member::name);
      member = found == member->members.end() ? &member->members.emplace_back(Member{name}) : &*found;
    }
    member->column = column;
  }
  return root;
}

class JsonLineWriter final : public profile::Sink {
 public:
  JsonLineWriter(std::function<void(std::string_view)> write, std::function<void(std::string_view)> note)
      : write_(std::move(write)), note_(std::move(note)) {}

  void describe(const profile::Description& description) override {
    std::string line;
    JsonWriter json(line);
    json.open('{').key("program").text("gauger-sampler").key("version").text(version());
    write_members(json, description);
    json.close('}');
    write_(line + '\n');

    for (const Member& member : tree_of(description.columns).members) lay_out(member, ',');
    ending_ += "}\n";
  }

  void add(const profile::Row& row) override {
    line_.clear();
    append(R"({"time":)", row.time);
    append(R"(,"monotonic":)", row.monotonic);
    append(R"(,"ticks":)", static_cast<double>(row.ticks));
    append(R"(,"missed":)", static_cast<double>(row.missed));
    append(R"(,"marks":)", static_cast<double>(row.marks));
    for (const Slot& slot : slots_) append(slot.before, row.values[slot.column]);
    write_(line_ += ending_);
  }

  void note(const std::string& text) override { note_(text); }

 private:
  // The text between the values is the same in every line, so it is made once.
  struct Slot {
    std::string before;
    std::size_t column;
  };

  void lay_out(const Member& member, char separator) {
    JsonWriter(ending_ += separator).key(member.name);
    if (member.members.empty()) {
      slots_.push_back({std::exchange(ending_, {}), member.column});
      return;
    }
    for (const Member& inner : member.members) lay_out(inner, &inner == member.members.data() ? '{' : ',');
    ending_ += '}';
  }

  void append(std::string_view before, double value) { JsonWriter(line_ += before).number(value); }

  std::function<void(std::string_view)> write_;
  std::function<void(std::string_view)> note_;
  std::vector<Slot> slots_;
  // What follows the last slot.
  std::string ending_;
  std::string line_;
};

}  // namespace

std::unique_ptr<profile::Sink> json_line_writer(std::function<void(std::string_view)> write,
                                                std::function<void(std::string_view)> note) {
  return std::make_unique<JsonLineWriter>(std::move(write), std::move(note));
}

}  // namespace gauger::sampler
