// The frames of one LAMMPS dump file, put together from its outline.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/import/common/input_schema.h"
#include "formats/import/lammps/lammps_items.h"

namespace riffle::importing {

// The end of the message about a frame that has fewer rows than it declares.
inline constexpr std::string_view kPartialFrameAdvice = " (--partial-frame keeps them)";

struct LammpsFrame {
  std::string where() const;                      // "step 10 (dump.txt, line 9)"
  std::string id_in(std::string_view row) const;  // empty if the frame has no IDs

  std::string path;
  std::string damage;           // empty if the frame is whole; otherwise only the step may be set
  std::optional<int64_t> step;  // set in every whole frame
  std::optional<double> time;
  std::optional<uint64_t> count;  // set in every whole frame
  std::vector<Attribute> box;
  std::vector<std::string> columns;
  LammpsItem rows;
};

struct LammpsDump {
  LammpsDump(std::string dump_path, const LammpsOutline& outline, bool partial_frame,
             std::vector<std::string>& notes);

  // The first step number in the file, even if its frame is damaged.
  std::optional<int64_t> first_step() const;

  std::string path;
  std::string units;
  // At least one. Damage outside any frame, such as an empty file, is a frame with no step.
  std::vector<LammpsFrame> frames;
};

}  // namespace riffle::importing
