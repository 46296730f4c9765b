#include "tests/query/test_dataset.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "formats/block/record_block.h"
#include "formats/dataset/bounds_file.h"
#include "libindex/arena.h"
#include "libindex/id_entries.h"
#include "libindex/pointer_run_builder.h"

namespace riffle::test {
namespace {

using Random = std::mt19937_64;

template <typename T>
T draw_extreme(Random& random) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values = {Limits::lowest(), Limits::max(), T{0}, T{1}, T{Limits::max() - 1}};
  if constexpr (Limits::has_infinity) {
    values.insert(values.end(), {Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(),
                                 -Limits::quiet_NaN(), Limits::denorm_min(), -T{0}});
  }
  return values[random() % values.size()];
}

template <typename T>
T draw_key(KeyShape shape, Random& random) {
  const double least = std::is_signed_v<T> ? -1e6 : 0;
  const auto uniform = static_cast<T>(std::uniform_real_distribution<>(least, 1e6)(random));
  switch (shape) {
    case KeyShape::uniform:
      return uniform;
    case KeyShape::skewed:
      return static_cast<T>(std::exp(std::uniform_real_distribution<>(-3, 20)(random)));
    case KeyShape::few_values:
      return static_cast<T>(random() % 7);
    case KeyShape::mostly_zero:
      return random() % 100 == 0 ? uniform : T{0};
    case KeyShape::all_equal:
      return T{42};
    default:
      return random() % 2 == 0 ? uniform : draw_extreme<T>(random);
  }
}

// What one rank of a writer would hold.
struct Rank {
  Rank(const DatasetDirectory& directory, const StepId& step, uint32_t number,
       const KeyedSchema& schema, const StepShape& shape, const Workers& workers)
      : storage{.compression = shape.compression,
                .layout = shape.layout,
                .weight = shape.weight,
                .indexes = shape.indexes},
        held(shape.run_rows * RecordRunBuilder::held_per_record(schema, shape.layout) +
             RecordRunBuilder::headers_size(schema)),
        arena(LogWriter::kLeastMemory +
              (7 + 4 * shape.indexes.size()) *
                  (shape.pointer_run_rows * sizeof(WidePair) + Arena::kAlignment)),
        log(directory.files(), directory.log_address(step, number, {number, 0, 1}),
            WriteMode::buffered, arena.take(LogWriter::kLeastMemory)),
        records(schema, storage, held, log, workers),
        pointers(builder(RunKind::pointer, schema, shape, workers)),
        ids(builder(RunKind::id, schema, shape, workers)),
        local_ids(builder(RunKind::local_id, schema, shape, workers)) {
    for (const size_t field : shape.indexes)
      indexes.emplace_back(
          schema, RunKind::index, arena.take(shape.pointer_run_rows * sizeof(WidePair)),
          arena.take(shape.pointer_run_rows * sizeof(WidePair)), log, workers, field);
    if (!shape.weight) return;
    const Field& weight = schema.fields()[*shape.weight];
    pointers.carry(
        weight, arena.take(shape.pointer_run_rows * PointerRunBuilder::memory_per_weight(weight)));
    for (PointerRunBuilder& index : indexes) {
      index.carry(weight, arena.take(2 * shape.pointer_run_rows *
                                     PointerRunBuilder::memory_per_weight(weight)));
    }
  }

  PointerRunBuilder builder(RunKind kind, const KeyedSchema& schema, const StepShape& shape,
                            const Workers& workers) {
    const size_t size =
        shape.pointer_run_rows * pair_size(holds_ids(kind) ? 4 : schema.key_field().size());
    return {schema, kind, arena.take(size), arena.take(size), log, workers};
  }

  RecordStorage storage;
  Buffer held;
  Arena arena;
  LogWriter log;
  RecordRunBuilder records;
  PointerRunBuilder pointers;
  PointerRunBuilder ids;
  PointerRunBuilder local_ids;
  std::deque<PointerRunBuilder> indexes;
};

// Each owner gets an equal share of the run's values, so the owners' ranges overlap.
void index_run(const KeyedSchema& schema, const Buffer& records, std::span<const uint32_t> order,
               const Run& run, uint32_t source, StridedValues weights, std::deque<Rank>& ranks) {
  for (size_t i = 0; i < ranks[source].indexes.size(); ++i) {
    const Field& field = schema.fields()[ranks[source].storage.indexes[i]];
    std::vector<std::pair<Key, uint32_t>> entries;
    for (uint32_t row = 0; row < order.size(); ++row) {
      entries.emplace_back(
          key_at(field.type, field.in(records.data(), schema.record_size())[order[row]]), row);
    }
    std::ranges::sort(entries);
    for (size_t place = 0; place < entries.size(); ++place) {
      const auto [key, row] = entries[place];
      const uint64_t block = row / run.block_rows;
      ranks[place * ranks.size() / entries.size()].indexes[i].add_keys(
          {source, run.first_block}, {&key, 1}, weights[row], {&block, 1});
    }
  }
}

// Writes one run, and hands its keys and IDs to their owners.
void write_run(const KeyedSchema& schema, const Buffer& records, std::span<const uint32_t> order,
               std::span<const Key> keys, RunKind kind, Layout layout, uint32_t source,
               std::deque<Rank>& ranks) {
  const auto logs = static_cast<uint32_t>(ranks.size());
  const Target target{source, ranks[source].log.run_count()};
  std::vector<uint64_t> ids(schema.id ? order.size() : 0);
  const std::optional<size_t> weight = ranks[source].storage.weight;
  const size_t weight_size = weight ? schema.fields()[*weight].size() : 0;
  Buffer weights(order.size() * weight_size);
  const Run run = ranks[source].records.write(
      kind, layout, records.data(), order,
      {schema.id ? ids.data() : nullptr, weight ? weights.data() : nullptr});
  index_run(schema, records, order, run, source, StridedValues::column(weights.data(), weight_size),
            ranks);
  for (uint32_t owner = 0; kind == RunKind::source && owner < logs; ++owner) {
    const size_t first = order.size() * owner / logs;
    std::vector<Key> share(order.size() * (owner + 1) / logs - first);
    for (size_t i = 0; i < share.size(); ++i) share[i] = keys[order[first + i]];
    ranks[owner].pointers.add_keys(target, share, weights.data() + first * weight_size);
  }
  std::vector<std::vector<NarrowPair>> entries(logs);
  const bool local = kind == RunKind::unrouted;
  for_each_id_entry(ids, run.block_rows, [&](IdHash hash, uint32_t block) {
    entries[local ? source : hash.owner(logs)].push_back(
        {hash.fingerprint(), run.first_block + block});
  });
  for (uint32_t owner = 0; owner < logs; ++owner) {
    (local ? ranks[owner].local_ids : ranks[owner].ids).add_ids(source, entries[owner]);
  }
}

void write_bounds(const DatasetDirectory& directory, const std::deque<Rank>& ranks,
                  Manifest& manifest) {
  BoundsWriter file(directory, manifest.id);
  for (size_t field = 0; field < manifest.schema.fields().size(); ++field) {
    if (!has_zone_map(manifest.schema, field)) continue;
    ZoneMap map(manifest.schema.fields()[field].type, ranks.size());
    for (size_t log = 0; log < ranks.size(); ++log)
      map.set(log, ranks[log].records.bounds()[field]);
    file.add(map);
    manifest.has_bounds = true;
  }
}

std::string temporary_directory() {
  std::string path = std::filesystem::temp_directory_path() / "riffle-test-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) fail(RIFFLE_IO_ERROR, "cannot make ", path);
  return path;
}

}  // namespace

KeyedSchema particle_schema(riffle_type key_type, size_t padding) {
  Schema schema;
  schema.add("cell", RIFFLE_I16, "");
  schema.add("key", key_type, "eV");
  schema.add("id", RIFFLE_U64, "");
  for (const char* name : {"x", "y", "z", "c_stress[1]"}) schema.add(name, RIFFLE_F32, "");
  schema.add("mass", RIFFLE_F64, "");
  schema.add("name", RIFFLE_BYTES(3), "");
  if (padding > 0) schema.add("padding", RIFFLE_BYTES(padding), "");
  return KeyedSchema::choose(std::move(schema), "key", "id");
}

Buffer particles(const KeyedSchema& schema, size_t count, KeyShape keys, uint64_t seed,
                 uint64_t first_id) {
  Random random(seed);
  std::normal_distribution<float> normal;
  Buffer records(count * schema.record_size());
  const std::vector<Field>& fields = schema.fields();
  for (size_t row = 0; row < count; ++row) {
    const auto at = [&](size_t field) {
      return &records[row * schema.record_size() + fields[field].offset];
    };
    store(at(0), static_cast<int16_t>(static_cast<int>(random() % 201) - 100));
    visit_numeric(fields[1].type, [&]<typename T>(T) {
      if constexpr (sizeof(T) >= 4) store(at(1), draw_key<T>(keys, random));
    });
    store(at(2), first_id + row);
    store(at(3), random() % 50 == 0 ? std::numeric_limits<float>::quiet_NaN() : normal(random));
    for (size_t field = 4; field < 7; ++field) store(at(field), normal(random));
    store(at(7), static_cast<double>(1 + random() % 4));
    std::memcpy(at(8), std::array{"H\0", "He", "Xe+"}[random() % 3], 3);
  }
  return records;
}

TestDataset::TestDataset(KeyedSchema schema)
    : root_(temporary_directory()),
      directory_(*files_, root_ + "/test.riffle"),
      schema_(std::move(schema)) {
  DatasetWriter(directory_, schema_, IfExists::error, std::nullopt).close();
}

TestDataset::~TestDataset() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

Manifest TestDataset::write(int64_t step, Buffer records, const StepShape& shape) {
  const Field& key = schema_.key_field();
  std::vector<Key> keys(records.size() / schema_.record_size());
  for (size_t row = 0; row < keys.size(); ++row) {
    keys[row] = key_at(key.type, &records[row * schema_.record_size() + key.offset]);
  }
  const auto sort = [&keys](std::span<uint32_t> rows) {
    std::stable_sort(rows.begin(), rows.end(), [&](auto a, auto b) { return keys[a] < keys[b]; });
  };
  std::vector<uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  if (shape.sorted) sort(order);

  DatasetWriter writer(directory_, schema_, IfExists::append, std::nullopt);
  Manifest manifest;
  manifest.id = writer.begin_step(step);
  manifest.time = time_of(step);
  manifest.records = keys.size();
  const Workers workers(1);
  std::deque<Rank> ranks;
  for (uint32_t log = 0; log < shape.logs; ++log) {
    ranks.emplace_back(directory_, manifest.id, log, schema_, shape, workers);
  }

  Random random(keys.size());
  for (size_t first = 0, run = 0; first < order.size(); first += shape.run_rows, ++run) {
    const auto rows =
        std::span(order).subspan(first, std::min(shape.run_rows, keys.size() - first));
    sort(rows);
    const RunKind kind = shape.kinds[random() % shape.kinds.size()];
    const Layout layout =
        kind == RunKind::owned && shape.kinds.size() > 1 ? Layout::rows : shape.layout;
    write_run(schema_, records, rows, keys, kind, layout, run % shape.logs, ranks);
  }
  for (const uint32_t field : shape.indexes) manifest.indexes.push_back({field, {}});
  for (Rank& rank : ranks) {
    for (size_t i = 0; i < rank.indexes.size(); ++i) {
      rank.indexes[i].flush();
      manifest.indexes[i].logs.push_back(rank.indexes[i].totals());
    }
    for (PointerRunBuilder* builder : {&rank.pointers, &rank.ids, &rank.local_ids})
      builder->flush();
    manifest.logs.push_back(rank.log.finish());
  }
  manifest.schema = schema_;
  std::vector<uint64_t> field_bytes(schema_.fields().size());
  for (const Rank& rank : ranks) {
    std::ranges::transform(field_bytes, rank.records.field_bytes(), field_bytes.begin(),
                           std::plus());
  }
  ranks[0].storage.describe(field_bytes, manifest);
  if (shape.logs > 1) write_bounds(directory_, ranks, manifest);
  writer.commit(manifest);
  writer.close();
  steps_[step] = std::move(records);
  return manifest;
}

void TestDataset::flip_bit(const std::string& file, uint64_t offset) {
  std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
  const int byte = stream.seekg(static_cast<std::streamoff>(offset)).get();
  stream.seekp(static_cast<std::streamoff>(offset)).put(static_cast<char>(byte ^ 4)).flush();
  if (!stream) fail(RIFFLE_IO_ERROR, "cannot change ", file);
}

}  // namespace riffle::test
