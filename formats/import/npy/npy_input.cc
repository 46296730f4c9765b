// NumPy arrays as an input. A file's name tells its step, unless its rows have a field `step`, as
// those that `riffle` exports do.
#include <algorithm>
#include <map>

#include "formats/base/words.h"
#include "formats/import/common/choices.h"
#include "formats/import/common/file_name.h"
#include "formats/import/common/input_file.h"
#include "formats/import/common/rank_files.h"
#include "formats/import/npy/npy_array.h"

namespace riffle::importing {
namespace {

constexpr uint64_t kChunkBytes = uint64_t{256} << 10;  // few enough to be copied from the cache
constexpr uint64_t kSurveyedRows = uint64_t{1} << 20;  // in one piece of a rank's work

struct NpyFinding {
  NpyArray array;
  std::string damage;

  auto members() { return std::tie(array, damage); }
};

NpyFinding inspect_npy(const InputFile& file) {
  if (!file.objection.empty()) return {{}, file.objection};
  try {
    return {NpyArray::inspect(file.path), {}};
  } catch (const Error& error) {
    return {{}, error.what()};
  }
}

struct Source {
  std::string path;
  NpyFinding found;
  RankFileName name;
  std::optional<Field> step_field = {};
};

// NAME.STEP.RANK, or else the last number in the name is the step.
Source identify(const std::string& path, NpyFinding found) {
  std::string_view stem = base_name(path);
  if (stem.ends_with(".npy")) stem = without_extension(stem);
  if (const auto name = RankFileName::parse(stem)) return {path, std::move(found), *name};

  constexpr std::string_view kDigits = "0123456789";
  const size_t end = stem.find_last_of(kDigits) + 1;
  const size_t begin = stem.substr(0, end).find_last_not_of(kDigits) + 1;
  const std::string_view front = stem.substr(0, stem.substr(0, begin).find_last_not_of("._-") + 1);
  Source source{path,
                std::move(found),
                {concat(front, stem.substr(end)),
                 parse_number<int64_t>(stem.substr(begin, end - begin)).value_or(0), 0}};
  for (const NpyColumn& column : source.found.array.columns) {
    const Field& field = column.field;
    if (field.name == "step" && is_integer(field.type)) source.step_field = field;
  }
  return source;
}

// Calls visit(first, bytes) for consecutive chunks of the rows.
template <typename Visit>
void for_each_chunk(const Source& source, Interval rows, const Visit& visit) {
  const BinaryFile file(source.path);
  const NpyArray& array = source.found.array;
  std::vector<std::byte> chunk;
  while (!rows.empty()) {
    const uint64_t end = rows.begin + std::min(rows.size(), kChunkBytes / array.row_size);
    array.read(file, {rows.begin, end}, chunk);
    visit(std::exchange(rows.begin, end), chunk);
  }
}

int64_t step_of(const Source& source, const std::byte* row) {
  return visit_numeric(source.step_field->type, [&]<typename T>(T) {
    const T step = load<T>(row + source.step_field->offset);
    if (std::is_same_v<T, uint64_t> && static_cast<int64_t>(step) < 0) {
      fail(RIFFLE_DAMAGED, source.path, " has the step ", step, ", which is too large");
    }
    return static_cast<int64_t>(step);
  });
}

// The rows of a file from a step's first to its last. Rows of other steps may lie between.
struct Part {
  size_t source = 0;
  int64_t step = 0;
  Interval rows;
  uint64_t records = 0;
};

using Parts = std::map<std::pair<size_t, int64_t>, Part>;  // by source and step

// The parts must be merged in the order of their rows.
void merge(Parts& parts, const Part& part) {
  const auto [known, is_new] = parts.try_emplace({part.source, part.step}, part);
  if (is_new) return;
  known->second.rows.end = part.rows.end;
  known->second.records += part.records;
}

std::vector<Part> values_of(const Parts& parts) {
  std::vector<Part> values;
  for (const auto& entry : parts) values.push_back(entry.second);
  return values;
}

std::vector<Part> find_parts(const std::vector<Source>& sources, const Team& team) {
  Parts parts;
  std::vector<std::pair<size_t, Interval>> pieces;
  for (size_t i = 0; i < sources.size(); ++i) {
    const uint64_t rows = sources[i].found.array.rows;
    if (!sources[i].step_field) merge(parts, {i, sources[i].name.step, {0, rows}, rows});
    for (uint64_t at = 0; sources[i].step_field && at < rows; at += kSurveyedRows) {
      pieces.emplace_back(i, Interval{at, std::min(at + kSurveyedRows, rows)});
    }
  }
  const auto scan = [&](size_t piece) {
    const size_t index = pieces[piece].first;
    const Source& source = sources[index];
    Parts found;
    for_each_chunk(source, pieces[piece].second, [&](uint64_t row, const auto& chunk) {
      for (size_t at = 0; at < chunk.size(); at += source.found.array.row_size, ++row) {
        merge(found, {index, step_of(source, &chunk[at]), {row, row + 1}, 1});
      }
    });
    return values_of(found);
  };
  for (const std::vector<Part>& found : team.survey(pieces.size(), scan)) {
    for (const Part& part : found) merge(parts, part);
  }
  // An export of no rows still has fields to give.
  if (parts.empty()) merge(parts, {0, sources[0].name.step, {}, 0});
  return values_of(parts);
}

std::vector<Field> fields_of(const Source& source) {
  std::vector<Field> fields;
  for (const NpyColumn& column : source.found.array.columns) {
    if (column.field != source.step_field)
      fields.push_back({column.field.name, column.field.type, ""});
  }
  return fields;
}

class NpyInput : public Input {
 public:
  NpyInput(const std::vector<InputFile>& files, const InputOptions& options, const Team& team)
      : columns_(options.common_columns) {
    contents_.format = "NumPy";
    choose_sources(files, options, team);
    parts_ = find_parts(sources_, team);
    RankSteps steps;
    for (size_t i = 0; i < parts_.size(); ++i) {
      const Source& source = sources_[parts_[i].source];
      steps[parts_[i].step].push_back(
          {source.path, source.name.rank, parts_[i].rows.size(), i, source.found.damage});
    }
    keep_steps_without_gaps(steps, options.steps, contents_);
    for (auto& [number, step_files] : steps) add_step(number, std::move(step_files));
    columns_.apply(contents_);
    if (options.schema) apply_schema(*options.schema);
  }

  void read(size_t index, Share share, Batcher& out) override {
    for_each_part(
        steps_.at(index), &RankFile::records, share, [&](const RankFile& file, Interval mine) {
          const Part& part = parts_[file.index];
          const Source& source = sources_[part.source];
          const std::vector<Copy> copies = plan_copies(source.found.array);
          const Interval rows{part.rows.begin + mine.begin, part.rows.begin + mine.end};
          for_each_chunk(source, rows, [&](uint64_t, const std::vector<std::byte>& chunk) {
            for (size_t at = 0; at < chunk.size(); at += source.found.array.row_size) {
              if (source.step_field && step_of(source, &chunk[at]) != part.step) continue;
              std::byte* record = out.claim(1).records;
              for (const Copy& copy : copies) {
                std::memcpy(record + copy.to, &chunk[at + copy.from], copy.size);
              }
            }
          });
        });
  }

 private:
  struct Copy {
    size_t from, to, size;
  };

  void choose_sources(const std::vector<InputFile>& files, const InputOptions& options,
                      const Team& team) {
    auto findings = team.survey(files.size(), [&](size_t i) { return inspect_npy(files[i]); });
    std::set<std::string> names;
    for (size_t i = 0; i < files.size(); ++i) {
      names.insert(
          sources_.emplace_back(identify(files[i].path, std::move(findings[i]))).name.name);
    }
    const std::string species = choose_species(names, options.species);
    std::erase_if(sources_, [&](const Source& source) { return source.name.name != species; });
    // One file that the user picked is a step by itself.
    if (files.size() == 1 && files.front().named_by_user) sources_.front().name.rank = 0;

    const Source& last = sources_.back();
    if (!last.step_field && last.name.step != 0 && !RankFileName::parse(last.path) &&
        !RankFileName::parse(without_extension(last.path))) {
      contents_.notes.push_back(concat("took the last number in a name for the step, so ",
                                       last.path, " is step ", last.name.step,
                                       "; name the files of ranks NAME.STEP.RANK.npy"));
    }
  }

  void add_step(int64_t number, std::vector<RankFile> files) {
    Step step{number, static_cast<double>(number)};
    for (const RankFile& file : files) {
      const Part& part = parts_[file.index];
      step.records += part.records;
      columns_.add(fields_of(sources_[part.source]), part.records, file.path);
    }
    contents_.steps.push_back(std::move(step));
    steps_.push_back(std::move(files));
  }

  // A schema adds units, and names for a plain array. It never changes how the bytes are read.
  void apply_schema(const InputSchema& schema) {
    const Source& source = sources_[parts_[steps_[0][0].index].source];
    const auto matches = [&](const Field& given, const Field& own) {
      return given.type == own.type &&
             (given.name == own.name || !source.found.array.is_structured);
    };
    if (!std::ranges::equal(schema.fields, contents_.schema.fields, matches)) {
      fail(RIFFLE_INVALID_ARGUMENT, source.path, " is a NumPy array with the fields ",
           describe_fields(contents_.schema.fields), ", which --schema contradicts; leave it out");
    }
    contents_.schema = schema;
    contents_.default_id = usual_id(schema);
  }

  // Neighbouring fields are copied together, so most rows take one copy.
  std::vector<Copy> plan_copies(const NpyArray& array) const {
    std::vector<Copy> copies;
    const std::vector<Field>& kept = columns_.columns();
    for (const NpyColumn& column : array.columns) {
      const size_t place = std::ranges::find(kept, column.field.name, &Field::name) - kept.begin();
      if (place == kept.size()) continue;
      const Copy copy{column.field.offset, contents_.schema.fields[place].offset,
                      type_size(column.field.type)};
      if (!copies.empty() && copies.back().from + copies.back().size == copy.from &&
          copies.back().to + copies.back().size == copy.to) {
        copies.back().size += copy.size;
      } else {
        copies.push_back(copy);
      }
    }
    return copies;
  }

  std::vector<Source> sources_;
  std::vector<Part> parts_;
  std::vector<std::vector<RankFile>> steps_;  // whose indexes are into parts_
  ColumnChoice columns_;
};

}  // namespace

std::unique_ptr<Input> open_npy(const std::vector<InputFile>& files, const InputOptions& options,
                                const Team& team) {
  return std::make_unique<NpyInput>(files, options, team);
}

}  // namespace riffle::importing
