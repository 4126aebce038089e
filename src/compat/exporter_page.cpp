#include "compat/exporter_page.h"

#include "base/text.h"
#include "compat/exporter_values.h"

namespace gauger::compat {
namespace {

using views::Labels;

std::string with_dashes(std::string_view model) {
  auto words = split(model, ' ');
  std::erase(words, "");
  return join(words, "-");
}

// The GPU instance's `3g.40gb`, from a compute instance's `1c.3g.40gb`.
std::string_view instance_profile(std::string_view profile) {
  const std::size_t dot = profile.find('.');
  return dot != std::string_view::npos && profile.substr(0, dot).ends_with('c') ? profile.substr(dot + 1) : profile;
}

Labels labels_of(const Entity& entity, const Counters& counters, const PageOptions& options, std::string_view host) {
  const DeviceInfo& board = entity.board->info;
  Labels labels;
  labels.add("gpu", std::to_string(entity.id))
      .add(options.old_namespace ? "uuid" : "UUID", board.uuid)
      .add("pci_bus_id", board.pci_bus_id)
      .add("device", board.vendor + std::to_string(board.index))
      .add("modelName", options.dashes_in_model ? with_dashes(board.model) : board.model);
  if (entity.is_slice()) {
    const DeviceInfo& slice = entity.own->info;
    labels.add("GPU_I_PROFILE", instance_profile(slice.profile))
        .add("GPU_I_ID", slice.instance ? std::to_string(*slice.instance) : "");
  }
  if (!options.host_label.empty()) labels.add(options.host_label, host);
  for (const Counter& label : counters.labels) {
    if (label.field->text != nullptr) {
      labels.add(label.name, label.field->text(*entity.board));
    } else if (const Figure figure = figure_of(*label.field, entity)) {
      std::string text;
      label.field->unit.write(*figure, text);
      labels.add(label.name, text);
    }
  }
  return labels;
}

void append_labels(std::string& page, const Labels& labels) {
  if (labels.text().empty()) return;
  page += ',';
  page += labels.text();
}

}  // namespace

Page::Page(const Snapshot& snapshot, const Counters& counters, const PageOptions& options, const Workloads& workloads)
    : snapshot_(snapshot), counters_(counters) {
  const std::string& host = options.host_name.empty() || snapshot.simulated ? snapshot.node : options.host_name;
  const auto row_of = [&](const Entity& entity) {
    Row row{entity, labels_of(entity, counters, options, host)};
    if (workloads) row.workloads = workloads(entity);
    if (row.workloads.empty()) row.workloads.emplace_back();
    return row;
  };
  const auto entities = options.devices.choose(snapshot);
  for (const Entity& entity : entities) rows_.push_back(row_of(entity));
  for (const Entity& board : boards_of(entities)) {
    const auto same = std::ranges::find(rows_, board.own, [](const Row& row) { return row.entity.own; });
    board_rows_.push_back(same == rows_.end() ? row_of(board) : *same);
  }
}

std::string Page::series(const History& history) const {
  constexpr std::size_t kLineExtra = 100;
  std::string page;
  if (!rows_.empty())
    page.reserve(counters_.series.size() * rows_.size() * (rows_[0].labels.text().size() + kLineExtra));
  std::string value;
  for (const Counter& counter : counters_.series) {
    const CounterField& field = *counter.field;
    const std::size_t start = page.size();
    const auto write = [&](const Row& row, const Labels& own) {
      if (page.size() == start) page += counter.heading;
      for (const Labels& workload : row.workloads) {
        page += counter.name;
        page += '{';
        page += row.labels.text();
        append_labels(page, own);
        append_labels(page, workload);
        page.append("} ").append(value) += '\n';
      }
    };
    for (const Row& row : is_of_boards_only(field) ? board_rows_ : rows_) {
      if (field.read != nullptr) {
        const Figure figure = figure_of(field, row.entity);
        if (!figure) continue;
        value.clear();
        field.unit.write(*figure, value);
        write(row, {});
      } else if (const auto values = labelled_values(field, snapshot_, *row.entity.board, history)) {
        for (const LabelledValue& labelled : *values) {
          value = std::to_string(labelled.value);
          write(row, labelled.labels);
        }
      }
    }
  }
  return page;
}

std::string Page::liveness(Duration age) const {
  views::Exposition page;
  for (const Row& row : board_rows_) {
    const Device& board = *row.entity.board;
    const auto series = page.about(row.labels);
    series.add({"gauger_exporter_device_up", "0 if the device is lost or has stopped answering, else 1."},
               board.sample_age && !board.silent && !board.symptoms.lost);
    if (board.sample_age) {
      series.add({"gauger_exporter_sample_age_seconds", "The time since the device last answered."},
                 in_seconds(*board.sample_age + age));
    }
  }
  return page.render();
}

}  // namespace gauger::compat
