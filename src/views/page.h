#pragma once

#include <string>
#include <vector>

namespace gauger::views {

struct Chart;

// A figure with its name, and a phrase about it.
struct Fact {
  std::string label;
  std::string value;
  std::string detail;
};

struct Grid {
  struct Column {
    std::string heading;
    bool is_number = false;
  };

  std::string title;
  // One in which every cell is empty is not shown.
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
};

// One HTML file that needs no other, and has no script. It follows the reader's light or dark scheme, and fits a
// phone. Every text may be anybody's words.
class Page {
 public:
  // `kind` stands above the title, and `subtitle` below it.
  Page(std::string kind, std::string title, std::string subtitle)
      : kind_(std::move(kind)), title_(std::move(title)), subtitle_(std::move(subtitle)) {}

  void add_warning(std::string_view text);
  void add_facts(const std::vector<Fact>& facts);
  void add_heading(std::string_view text);
  void add_finding(std::string_view tag, std::string_view evidence, std::string_view advice);
  void add_grid(const Grid& grid);
  void add_charts(const std::vector<Chart>& charts);
  void add_list(const std::vector<std::string>& items);
  void add_remark(std::string_view text);

  std::string html() const;

 private:
  std::string kind_;
  std::string title_;
  std::string subtitle_;
  std::string body_;
};

}  // namespace gauger::views
