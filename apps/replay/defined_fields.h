// The fields that --define computes from the input's.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/replay/first_mishaps.h"
#include "formats/import/common/input_schema.h"
#include "query/expression/column.h"
#include "riffle/write.h"

namespace riffle::replay {

struct Definition {
  // Reads "NAME[:TYPE[:UNIT]]=EXPR". The expression is checked once the input is known.
  static Definition parse(std::string_view text);

  std::string name;
  std::optional<riffle_type> type;
  std::string unit;
  std::string expression;
};

class DefinedFields {
 public:
  // A field without a type takes that of the dataset that is appended to. Otherwise it is a 64-bit
  // integer if its expression can only be whole, and else an f64. `input` outlives this.
  DefinedFields(const importing::InputSchema& input, const std::vector<Definition>& definitions,
                const std::optional<importing::InputSchema>& appended_to);

  const std::vector<Field>& fields() const { return fields_; }

  void begin_step(int64_t step, double time) {
    step_.id.step = step;
    step_.time = time;
  }

  // Adds the columns for the input's packed records, which are valid until the next call. Fails if
  // an integer field cannot hold a value.
  void add_columns(const std::byte* records, size_t count, std::vector<riffle_column>& columns);

  // Collective, inside Team::agree(). One note for each field in which a value has first been
  // beyond the range of its type.
  std::vector<std::string> take_notes(const importing::Team& team);

 private:
  void compute(size_t index, const std::byte* records, size_t count);

  const importing::InputSchema& input_;
  std::vector<Field> fields_;
  std::vector<Expression> expressions_;
  std::vector<std::vector<uint64_t>> values_;  // of each field, in its type
  FirstMishaps out_of_range_;
  CatalogEntry step_;
};

}  // namespace riffle::replay
