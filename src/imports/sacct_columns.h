#pragma once

#include "imports/timeline.h"

namespace gauger::imports {

// Where a dump of sacct has each of the columns that we read.
class SacctColumns {
 public:
  // Throws an Error that starts with `source` if they are not enough.
  SacctColumns(const Layout& layout, const std::string& source);

  // As `plain_name` gives them.
  static std::vector<std::string> names();

  ColumnUses uses() const;

  // sacct does not escape its separator. Joins the cells that it has cut in two, if it is plain which they are.
  void mend(Cells& cells) const;

  Column job_id, raw_id, cluster, user, uid, account, job_name, partition, qos, state, nodes, suspended, tres, gres;
  TimeColumns times;

 private:
  Column find(std::string_view name) const;
  void check(const Layout& layout, const std::string& source) const;
  Column find_free_text() const;
  void mend_lists(Cells& cells) const;

  std::vector<std::string> names_;
  bool has_commas_ = false;
  Column free_text_;
};

}  // namespace gauger::imports
