// Other tools' particle files, read as steps of packed records.
//
// Opening an input surveys it: the ranks divide the files among themselves, and all end up with the
// same Contents. Reading is local, and each rank reads only its share of a step.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/base/step_range.h"
#include "formats/import/common/batcher.h"
#include "formats/import/common/input_schema.h"
#include "formats/import/common/team.h"

namespace riffle::importing {

struct InputOptions {
  std::vector<std::string> paths;     // files or directories
  std::optional<InputSchema> schema;  // of headerless records
  std::string species;                // may be empty if there is only one
  StepRange steps;
  bool common_columns = false;             // keep the columns that all steps have, rather than fail
  bool partial_frame = false;              // keep the whole rows of a LAMMPS frame that is cut off
  std::optional<uint64_t> lammps_run;      // the only one to read, counted from 1
  bool join = false;                       // merge the files that hold the same step
  std::optional<double> mass;              // in kg, for the energy in openPMD and H5Part
  std::optional<InputSchema> appended_to;  // the fields of the dataset that the steps are added to
};

struct Step {
  int64_t number = 0;
  double time = 0;  // equal to `number` if the input gives no time
  uint64_t records = 0;
  std::vector<Attribute> attributes = {};
  // In a Riffle dataset, the writer's options that the step records, by their names in write.h.
  std::map<std::string, std::string> written_with = {};
};

struct Contents {
  std::string format;  // empty for a Riffle dataset
  InputSchema schema;
  // Fields' names, or empty.
  std::string default_key;
  std::string default_id;
  std::string default_weight;
  std::vector<Attribute> attributes;
  std::vector<Step> steps;  // ascending; empty only for an export or a dataset that has none

  std::string why_no_energy;        // why the files' momentum gives no energy
  std::vector<std::string> notes;   // what the user should know about how the files were read
  std::vector<std::string> losses;  // why steps that were asked for are not among `steps`
};

class Input {
 public:
  virtual ~Input() = default;

  const Contents& contents() const { return contents_; }
  void add_note(std::string note) { contents_.notes.push_back(std::move(note)); }

  // Decodes a share of contents().steps[index]. In rank order, the shares are the step's records
  // in the order of the files. Ascending steps are the fastest to read.
  virtual void read(size_t index, Share share, Batcher& out) = 0;

 protected:
  Contents contents_;
};

}  // namespace riffle::importing
