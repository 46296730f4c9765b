#include "query/aggregate/axis.h"

#include "query/expression/parser.h"
#include "query/scan/column_values.h"

namespace riffle {
namespace {

// Widens the extremes of each axis that needs them by those of one step.
void include_extremes(StepReader& step, const std::vector<Axis>& axes,
                      std::vector<KeyRange>& extremes) {
  struct Scanned {
    size_t axis;
    KeyRange eligible;
    ColumnValues values;
    std::vector<KeyRange> per_thread;
  };
  const Selection selection = Selection::unsharded(step);
  std::vector<Scanned> scanned;
  FieldList fields;
  for (size_t i = 0; i < axes.size(); ++i) {
    const auto& [column, choice] = axes[i];
    if (!choice.needs_extremes()) continue;
    if (const auto known = extremes_unread(step, selection, column, choice.eligible())) {
      extremes[i].include(*known);
      continue;
    }
    scanned.push_back({i,
                       choice.eligible(),
                       {step, column},
                       std::vector(step.dataset().memory().threads, KeyRange::none())});
    column.add_fields(fields);
  }
  if (scanned.empty()) return;

  scan_records(step, selection, fields, [&](const BlockMatches& block) {
    for (Scanned& axis : scanned) {
      KeyRange found = KeyRange::none();
      for (const Key key : axis.values.keys(block)) {
        if (axis.eligible.contains(key)) found.include({key, key});
      }
      KeyRange& so_far = axis.per_thread[block.thread];
      if (!so_far.covers(found)) so_far.include(found);
    }
  });
  for (const Scanned& axis : scanned) {
    for (const KeyRange& found : axis.per_thread) extremes[axis.axis].include(found);
  }
}

class EdgeCursor final : public Cursor {
 public:
  EdgeCursor(const Execution& execution, Column column, const BinEdges& edges)
      : column_(std::move(column)),
        edges_(edges),
        left_(edges.bins() + 1),
        most_rows_(bins_in_batch(execution)) {}

  Schema schema() const override {
    Schema schema;
    schema.add_column(column_.name, RIFFLE_F64, column_.unit);
    return schema;
  }

  size_t next() override {
    batch_.resize(std::min(left_, most_rows_));
    for (double& edge : batch_) edge = edges_.next();
    left_ -= batch_.size();
    return batch_.size();
  }

  const void* column(size_t /*index*/) const override { return batch_.data(); }

 private:
  Column column_;
  BinEdges edges_;
  size_t left_;
  size_t most_rows_;
  std::vector<double> batch_;
};

}  // namespace

std::optional<Column> column_option(Execution& execution, const Options& options,
                                    std::string_view option) {
  const auto text = options.text(option);
  if (!text) return std::nullopt;
  Column column;
  try {
    column = parse_numeric_column(execution.query().names, *text);
  } catch (const Error& error) {
    if (option == "field") throw;
    fail(error.status(), "as the ", option, ", ", error.what());
  }
  return with_exact_type(execution, column);
}

Column column_or_key(Execution& execution, const Options& options) {
  return column_option(execution, options, "field")
      .value_or(Column::of_field(execution.schema(), execution.schema().key));
}

std::vector<BinEdges> choose_edges(Execution& execution, const std::vector<Axis>& axes) {
  std::vector<KeyRange> extremes(axes.size(), KeyRange::none());
  if (std::ranges::any_of(axes, &BinChoice::needs_extremes, &Axis::choice)) {
    for (const CatalogEntry& entry : execution.query().steps) {
      if (const auto step = StepReader::open(execution, entry))
        include_extremes(*step, axes, extremes);
    }
  }
  std::vector<BinEdges> edges;
  edges.reserve(axes.size());
  for (size_t i = 0; i < axes.size(); ++i) edges.push_back(axes[i].choice.edges(extremes[i]));
  return edges;
}

size_t bins_in_batch(const Execution& execution) {
  return execution.dataset().memory().columns / (5 * sizeof(uint64_t));
}

std::unique_ptr<Cursor> edge_cursor(const Execution& execution, const Column& column,
                                    const BinEdges& edges) {
  return std::make_unique<EdgeCursor>(execution, column, edges);
}

}  // namespace riffle
