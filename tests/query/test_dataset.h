// Builds datasets without MPI, with every kind of run, and remembers their records.
#pragma once

#include <map>
#include <random>

#include "formats/dataset/dataset_writer.h"
#include "libindex/record_run_builder.h"

namespace riffle::test {

// How a step is laid out. Each run takes one of `kinds` at random.
struct StepShape {
  uint32_t logs = 3;
  size_t run_rows = 1000;
  size_t pointer_run_rows = 3000;  // of ID runs too
  std::vector<RunKind> kinds = {RunKind::source, RunKind::source, RunKind::owned,
                                RunKind::unrouted};
  Compression compression = Compression::none;
  Layout layout = Layout::rows;  // of all runs but the owned ones among others, as under hybrid
  std::optional<size_t> weight = {};
  FieldList indexes = {};
  bool sorted = false;  // the runs follow one another in key order, as after compaction
};

constexpr uint32_t kCellField = 0;
constexpr uint32_t kXField = 3;
constexpr size_t kMassField = 7;

// Goes through every compression and layout, with and without mass as the weight, and indexes of
// cell and x.
inline StepShape stored_in_way(size_t way, StepShape shape = {}) {
  shape.compression = static_cast<Compression>(way % 4);
  shape.layout = static_cast<Layout>((way + way / 4) % 2);
  if (way % 3 != 0) shape.weight = kMassField;
  if (way % 5 < 2) shape.indexes = {kCellField, kXField};
  return shape;
}

enum class KeyShape { uniform, skewed, few_values, mostly_zero, all_equal, extremes };
inline constexpr std::array kKeyShapes = {KeyShape::uniform,    KeyShape::skewed,
                                          KeyShape::few_values, KeyShape::mostly_zero,
                                          KeyShape::all_equal,  KeyShape::extremes};
inline constexpr std::array<riffle_type, 6> kKeyTypes = {RIFFLE_F32, RIFFLE_F64, RIFFLE_I32,
                                                         RIFFLE_I64, RIFFLE_U32, RIFFLE_U64};

// cell (i16), key, id (u64), x, y, z, c_stress[1] (f32), mass (f64), name (bytes3), and `padding`
// bytes more. The key is the second field, so that it is not aligned.
KeyedSchema particle_schema(riffle_type key_type, size_t padding = 0);

// For that schema. The id counts up from `first_id`; x is normal, with a NaN in every fifty; cell
// is from -100 to 100, and name is "H", "He" or "Xe+".
Buffer particles(const KeyedSchema& schema, size_t count, KeyShape keys, uint64_t seed,
                 uint64_t first_id = 0);

// Lives in a temporary directory, which it removes.
class TestDataset {
 public:
  explicit TestDataset(KeyedSchema schema);
  ~TestDataset();

  const std::string& path() const { return directory_.path(); }
  const DatasetDirectory& directory() const { return directory_; }
  const KeyedSchema& schema() const { return schema_; }
  // The records of each step, as they were given.
  const std::map<int64_t, Buffer>& steps() const { return steps_; }
  static double time_of(int64_t step) { return 0.5 * static_cast<double>(step); }

  // Commits a step, or replaces one. If the schema has an id, it gets ID runs of both kinds.
  Manifest write(int64_t step, Buffer records, const StepShape& shape = {});

  // Inverts one bit of a file.
  static void flip_bit(const std::string& file, uint64_t offset);

 private:
  std::string root_;
  std::unique_ptr<FileSystem> files_ = posix_file_system();
  DatasetDirectory directory_;
  KeyedSchema schema_;
  std::map<int64_t, Buffer> steps_;
};

}  // namespace riffle::test
