// LAMMPS text dumps as an input. Ranks divide the bytes of a step's rows, and each parses the rows
// that start in its part.
#include <algorithm>
#include <map>

#include "formats/import/common/choices.h"
#include "formats/import/common/input_file.h"
#include "formats/import/lammps/lammps_rows.h"
#include "formats/import/lammps/lammps_steps.h"
#include "formats/import/lammps/lammps_words.h"
#include "formats/import/lammps/line_reader.h"

namespace riffle::importing {
namespace {

// The outline has no line number for each row, so this counts the lines when a message needs one.
uint64_t line_number(const LammpsFrame& frame, uint64_t line_end) {
  LineReader reader(frame.path);
  reader.seek(frame.rows.bytes.begin, line_end);
  uint64_t number = frame.rows.line;
  for (std::string_view line; reader.next(line);) ++number;
  return number;
}

class LammpsInput : public Input {
 public:
  LammpsInput(const std::vector<InputFile>& files, const InputOptions& options, const Team& team)
      : columns_(options.common_columns) {
    contents_.format = "LAMMPS";
    refuse_species(options, contents_);
    const std::vector<LammpsOutline> outlines = outline_dumps(files, team);
    for (size_t i = 0; i < files.size(); ++i) {
      const LammpsDump& dump =
          dumps_.emplace_back(files[i].path, outlines[i], options.partial_frame, contents_.notes);
      if (!dump.units.empty()) contents_.attributes = {text_attribute("units", dump.units)};
    }
    LammpsSteps chosen = assemble_steps(dumps_, options, contents_);
    for (auto& [number, frames] : chosen.frames) {
      Step step{number, frames[0]->time.value_or(static_cast<double>(number)), 0, frames[0]->box};
      for (const LammpsFrame* frame : frames) step.records += frame->rows.rows;
      contents_.steps.push_back(std::move(step));
      steps_.push_back(std::move(frames));
    }
    try {
      choose_columns();
    } catch (const Error& error) {
      if (chosen.lammps_runs < 2) throw;
      fail(error.status(), error.what(), ", or pick one of the ", chosen.lammps_runs,
           " runs with --run");
    }
  }

  void read(size_t index, Share share, Batcher& out) override {
    // A gzip file that stays open is decompressed once, rather than from its start for each step.
    constexpr size_t kMostKeptOpen = 16;
    auto earlier = std::exchange(readers_, {});
    const auto bytes_in = [](const LammpsFrame* frame) { return frame->rows.bytes.size(); };
    for_each_part(steps_.at(index), bytes_in, share, [&](const LammpsFrame* frame, Interval part) {
      readers_.insert(earlier.extract(frame->path));
      LineReader& reader = readers_.try_emplace(frame->path, frame->path).first->second;
      read_rows(*frame, part, reader, out);
      if (readers_.size() > kMostKeptOpen) readers_.erase(frame->path);
    });
    if (readers_.empty()) readers_ = std::move(earlier);
  }

 private:
  // The longest label of all frames, rounded up to 8 bytes so that restarts seldom change the type.
  size_t text_size() const {
    uint64_t longest = 1;
    for (const LammpsDump& dump : dumps_) {
      for (const LammpsFrame& frame : dump.frames) {
        longest = std::max(longest, frame.rows.longest_label);
      }
    }
    return std::min<uint64_t>((longest + 7) / 8 * 8, RIFFLE_MAX_RECORD_SIZE);
  }

  // A column's type is settled where it first has a value; later values must then fit it.
  void choose_columns() {
    const size_t text_bytes = text_size();
    std::map<std::string, riffle_type> types;
    for (const std::vector<const LammpsFrame*>& frames : steps_) {
      for (const LammpsFrame* frame : frames) {
        std::vector<Field> columns;
        for (const std::string& name : frame->columns) {
          const auto known = types.find(name);
          columns.push_back(
              {name, known != types.end() ? known->second : column_type(*frame, name, text_bytes),
               ""});
          if (frame->rows.rows > 0) types.emplace(name, columns.back().type);
        }
        columns_.add(columns, frame->rows.rows, frame->where());
      }
    }
    columns_.apply(contents_);
  }

  void read_rows(const LammpsFrame& frame, Interval part, LineReader& reader, Batcher& out) const {
    const RowParser parser(frame, columns_.columns(), contents_.schema);
    const uint64_t end = frame.rows.bytes.begin + part.end;
    reader.seek(frame.rows.bytes.begin + part.begin, end);
    for (std::string_view row; reader.next(row);) {
      if (!has_content(row)) continue;
      std::byte* record = out.claim(1).records;
      try {
        parser.parse(row, record);
      } catch (const Error& error) {
        fail(error.status(), frame.path, ", line ", line_number(frame, reader.offset()), ": ",
             error.what());
      }
    }
    if (reader.offset() < end) {
      fail(RIFFLE_DAMAGED, frame.path, " became shorter while it was being read");
    }
  }

  std::vector<LammpsDump> dumps_;
  std::vector<std::vector<const LammpsFrame*>> steps_;  // into dumps_
  ColumnChoice columns_;
  std::map<std::string, LineReader> readers_;
};

}  // namespace

std::unique_ptr<Input> open_lammps(const std::vector<InputFile>& files, const InputOptions& options,
                                   const Team& team) {
  return std::make_unique<LammpsInput>(files, options, team);
}

}  // namespace riffle::importing
