// The types in which an input's fields are stored, and the conversion to those that differ.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "apps/replay/first_mishaps.h"
#include "formats/import/common/input.h"
#include "riffle/write.h"

namespace riffle::replay {

using WriterOptions = std::map<std::string, std::string>;  // by their names in write.h

// Collective. If the options ask to append and there is a dataset, gives its fields, and makes its
// key and id the defaults.
std::optional<importing::InputSchema> follow_dataset(const std::string& dataset,
                                                     WriterOptions& options,
                                                     const importing::Team& team);

class StoredFields {
 public:
  // A field takes its type from the dataset that is appended to. Otherwise only a narrow integer
  // changes, if it is the key or the id, which need 32 bits.
  StoredFields(const importing::InputSchema& input,
               const std::optional<importing::InputSchema>& appended_to,
               const WriterOptions& options);

  const std::vector<Field>& fields() const { return fields_; }

  // The columns of the input's packed records, valid until the next call. Fails if an integer
  // field cannot hold a value.
  std::vector<riffle_column> columns_of(const std::byte* records, size_t count);

  // Collective, inside Team::agree(). One note for each field in which an integer has been rounded
  // for the first time.
  std::vector<std::string> take_notes(const importing::Team& team);

 private:
  const importing::InputSchema& input_;
  std::vector<Field> fields_;
  std::vector<std::vector<std::byte>> converted_;
  FirstMishaps rounding_;
};

}  // namespace riffle::replay
