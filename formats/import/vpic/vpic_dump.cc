#include "formats/import/vpic/vpic_dump.h"

#include <algorithm>
#include <vector>

#include "formats/import/common/binary_file.h"
#include "formats/import/common/conversion.h"
#include "formats/import/common/kinetic_energy.h"

namespace riffle::importing {
namespace {

using namespace std::string_view_literals;

// The sizes of the writer's types, and then 0xcafe and 0xdeadbeef in its byte order.
constexpr std::string_view kLittleEndianSignature =
    "\x08\x02\x04\x04\x08\xfe\xca\xef\xbe\xad\xde"sv;
constexpr std::string_view kBigEndianSignature = "\x08\x02\x04\x04\x08\xca\xfe\xde\xad\xbe\xef"sv;
constexpr size_t kVersionOffset = 23;
constexpr size_t kHeaderSize = 115;
constexpr int32_t kParticleDumpType = 3;
constexpr size_t kPlainRecordSize = 32;
constexpr size_t kDecodedCoreSize = 44;    // energy, x y z, ux uy uz w
constexpr uint64_t kChunkRecords = 16384;  // few enough to be decoded from the cache

void swap_bytes(char* values, size_t bytes, size_t value_size) {
  for (size_t at = 0; at < bytes; at += value_size) {
    std::reverse(values + at, values + at + value_size);
  }
}

// Reads the 4-byte values of which all headers are made.
struct HeaderCursor {
  template <typename T = int32_t>
  T next() {
    std::array<char, sizeof(T)> bytes{};
    file.read(offset, bytes.data(), bytes.size());
    offset += bytes.size();
    if (swapped) swap_bytes(bytes.data(), bytes.size(), 4);
    return load<T>(bytes.data());
  }

  // Passes over an array's data, and returns where it starts.
  uint64_t skip(uint64_t bytes) {
    if (offset + bytes > size) {
      fail(RIFFLE_DAMAGED, file.path(), " is cut off: it has ", size,
           " bytes, and its header calls for ", offset + bytes);
    }
    return std::exchange(offset, offset + bytes);
  }

  const BinaryFile& file;
  uint64_t size;
  bool swapped;
  uint64_t offset;
};

void inspect_arrays(HeaderCursor& cursor, VpicDump& dump) {
  while (cursor.offset < cursor.size) {
    const uint64_t start = cursor.offset;
    const auto [item_size, dimensions, rows] = cursor.next<std::array<int32_t, 3>>();
    const int32_t columns = dimensions == 2 ? cursor.next() : -1;
    const bool fits = rows == static_cast<int64_t>(dump.count);
    if (fits && item_size == 8 && dimensions == 1 && !dump.variant.has_ids) {
      dump.variant.has_ids = true;
      dump.ids_offset = cursor.skip(8 * dump.count);
    } else if (fits && (item_size == 4 || item_size == 8) && columns >= 0 &&
               columns < RIFFLE_MAX_FIELDS && dump.variant.annotations == 0) {
      dump.variant.annotations = columns;
      dump.variant.annotation_size = item_size;
      dump.annotations_offset = cursor.skip(dump.count * columns * item_size);
    } else {
      fail(RIFFLE_DAMAGED, cursor.file.path(), ": what follows its ", dump.count,
           " particles at byte ", start, " is neither their IDs nor their annotations");
    }
  }
}

// Puts whole records into this machine's byte order. Their tags are the only 8-byte values.
void swap_records(std::vector<char>& records, size_t record_size) {
  const size_t tags_end = record_size == 48 ? 48 : std::min<size_t>(record_size, 40);
  for (size_t at = 0; at < records.size(); at += record_size) {
    char* record = records.data() + at;
    swap_bytes(record, kPlainRecordSize, 4);
    swap_bytes(record + kPlainRecordSize, tags_end - kPlainRecordSize, 8);
    swap_bytes(record + tags_end, record_size - tags_end, 4);
  }
}

// Returns false if the particle's voxel is outside the grid, ghost cells included.
bool decode_core(const VpicDump& dump, const char* from, std::byte* to) {
  const auto in_cell = load<std::array<float, 3>>(from);
  auto voxel = load<uint32_t>(from + 12);
  const auto momentum_and_weight = load<std::array<float, 4>>(from + 16);

  double u_squared = 0;
  std::array<double, 3> position{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint32_t with_ghosts = static_cast<uint32_t>(dump.cells[axis]) + 2;
    const double cell = voxel % with_ghosts;
    voxel /= with_ghosts;
    position[axis] =
        dump.corner[axis] + (cell - 1 + (double{in_cell[axis]} + 1) / 2) * dump.cell_size[axis];
    u_squared += double{momentum_and_weight[axis]} * momentum_and_weight[axis];
  }
  store(to, static_cast<float>(kinetic_energy(u_squared)));
  store(to + 4, position);
  store(to + 28, momentum_and_weight);
  return voxel == 0;
}

}  // namespace

bool is_vpic_particle_dump(const std::string& path, std::string_view head) {
  const bool swapped = head.starts_with(kBigEndianSignature);
  if (!swapped && !head.starts_with(kLittleEndianSignature)) return false;
  if (head.size() < kVersionOffset + 8) return true;  // cut off, which inspect() reports
  auto type = load<std::array<char, 4>>(head.data() + kVersionOffset + 4);
  if (swapped) std::ranges::reverse(type);
  if (load<int32_t>(type.data()) != kParticleDumpType) {
    fail(RIFFLE_DAMAGED, path, " is a VPIC dump of type ", load<int32_t>(type.data()),
         ", not of particles; give the files that dump_particles() writes");
  }
  return true;
}

VpicDump VpicDump::inspect(const std::string& path) {
  const BinaryFile file(path);
  std::string head(kHeaderSize, '\0');
  file.read(0, head.data(), head.size());
  if (!is_vpic_particle_dump(path, head)) {
    fail(RIFFLE_DAMAGED, path, " does not start as a VPIC dump does");
  }

  VpicDump dump;
  dump.swapped = head.starts_with(kBigEndianSignature);
  HeaderCursor cursor{file, file.size(), dump.swapped, kVersionOffset};
  const auto [version, type, step] = cursor.next<std::array<int32_t, 3>>();
  dump.cells = cursor.next<std::array<int32_t, 3>>();
  dump.dt = cursor.next<float>();
  dump.cell_size = cursor.next<std::array<float, 3>>();
  dump.corner = cursor.next<std::array<float, 3>>();
  const auto [cvac, eps0, damping] = cursor.next<std::array<float, 3>>();
  const auto [rank, ranks, species] = cursor.next<std::array<int32_t, 3>>();
  dump.charge_to_mass = cursor.next<float>();
  const auto [record_size, dimensions, count] = cursor.next<std::array<int32_t, 3>>();

  if (version != 0) fail(RIFFLE_DAMAGED, path, " has VPIC dump version ", version, ", not 0");
  if (record_size != 32 && record_size != 48 && record_size != 64) {
    fail(RIFFLE_DAMAGED, path, " has ", record_size, "-byte particles, not 32, 48 or 64");
  }
  if (dimensions != 1 || count < 0 || rank < 0 || rank >= ranks ||
      std::ranges::min(dump.cells) < 1) {
    fail(RIFFLE_DAMAGED, path, " has a damaged header: rank ", rank, " of ", ranks, ", ",
         dump.cells[0], "x", dump.cells[1], "x", dump.cells[2], " cells, ", count, " particles in ",
         dimensions, " dimension(s)");
  }
  dump.step = step;
  dump.cvac = cvac;
  dump.eps0 = eps0;
  dump.rank = rank;
  dump.ranks = ranks;
  dump.species = species;
  dump.count = count;
  dump.variant.record_size = record_size;
  cursor.skip(dump.count * record_size);
  inspect_arrays(cursor, dump);
  if (dump.count > 0) {
    cursor.offset = kHeaderSize + kPlainRecordSize - sizeof(float);
    dump.first_weight = cursor.next<float>();
  }
  return dump;
}

InputSchema VpicDump::schema() const {
  InputSchema schema;
  schema.add("energy", RIFFLE_F32, kEnergyUnit);
  for (const char* name : {"x", "y", "z"}) schema.add(name, RIFFLE_F64);
  for (const char* name : {"ux", "uy", "uz"}) schema.add(name, RIFFLE_F32, "mc");
  schema.add("w", RIFFLE_F32);
  if (variant.record_size > 32) schema.add("id", RIFFLE_I64);
  if (variant.record_size == 48) schema.add("tag2", RIFFLE_I64);
  if (variant.record_size == 64) {
    for (int i = 0; i < 6; ++i) schema.add(concat("extra", i), RIFFLE_F32);
  }
  if (variant.has_ids) schema.add("id", RIFFLE_U64);
  for (int32_t i = 0; i < variant.annotations; ++i) {
    schema.add(concat("annotation", i), variant.annotation_size == 4 ? RIFFLE_F32 : RIFFLE_F64);
  }
  return schema;
}

void VpicDump::read(const std::string& path, Interval records, Batcher& out) const {
  const BinaryFile file(path);
  const size_t record_size = variant.record_size;
  const size_t tail_size = record_size - kPlainRecordSize;
  const size_t id_size = variant.has_ids ? 8 : 0;
  const size_t annotations_size = variant.annotations * variant.annotation_size;
  const size_t decoded_size = kDecodedCoreSize + tail_size + id_size + annotations_size;

  std::vector<char> chunk;
  while (!records.empty()) {
    const Batcher::Room room = out.claim(std::min(records.size(), kChunkRecords));
    const auto load_chunk = [&](uint64_t array_offset, size_t row_size) {
      chunk.resize(room.count * row_size);
      file.read(array_offset + records.begin * row_size, chunk.data(), chunk.size());
    };
    const auto copy_array = [&](uint64_t offset, size_t row_size, size_t item_size, size_t to) {
      if (row_size == 0) return;
      load_chunk(offset, row_size);
      if (swapped) swap_bytes(chunk.data(), chunk.size(), item_size);
      scatter(chunk.data(), row_size, room.count, room.records + to, decoded_size);
    };

    load_chunk(kHeaderSize, record_size);
    if (swapped) swap_records(chunk, record_size);
    for (size_t i = 0; i < room.count; ++i) {
      const char* from = &chunk[i * record_size];
      std::byte* to = room.records + i * decoded_size;
      if (!decode_core(*this, from, to)) {
        fail(RIFFLE_DAMAGED, path, " is damaged: particle ", records.begin + i, " is in voxel ",
             load<int32_t>(from + 12), ", which is outside the grid");
      }
      if (tail_size > 0) std::memcpy(to + kDecodedCoreSize, from + kPlainRecordSize, tail_size);
    }
    copy_array(ids_offset, id_size, id_size, kDecodedCoreSize + tail_size);
    copy_array(annotations_offset, annotations_size, variant.annotation_size,
               decoded_size - annotations_size);
    records.begin += room.count;
  }
}

}  // namespace riffle::importing
