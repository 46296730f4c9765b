#include "bench/harness/trace.h"

#include "formats/io/file_system.h"

namespace riffle::bench {
namespace {

constexpr uint64_t kTraceMagic = 0x3163617274666972;  // "riftrac1"
constexpr size_t kPreambleSize = 2 * sizeof(uint64_t);

}  // namespace

KeyedSchema particle_schema() {
  Schema schema;
  for (const synthetic::ParticleField& field : synthetic::kParticleFields) {
    schema.add(field.name, field.type, field.unit);
  }
  return KeyedSchema::choose(schema, "energy", "id");
}

bool analysable(const KeyedSchema& schema) {
  const auto has = [&](std::string_view name, riffle_type type) {
    const std::optional<size_t> index = schema.find(name);
    return index && schema.fields()[*index].type == type;
  };
  const auto has_real = [&](std::string_view name) {
    return has(name, RIFFLE_F32) || has(name, RIFFLE_F64);
  };
  return schema.key_field().type == RIFFLE_F32 && has("ux", RIFFLE_F32) && has("w", RIFFLE_F32) &&
         has_real("x") && has_real("y") && has_real("z");
}

Buffer trace_file_header(const KeyedSchema& schema) {
  ByteWriter fields;
  schema.encode(fields);
  Buffer header(kPreambleSize + fields.bytes().size());
  store(header.data(), kTraceMagic);
  store<uint64_t>(header.data() + sizeof kTraceMagic, header.size());
  std::ranges::copy(fields.bytes(), header.begin() + kPreambleSize);
  return header;
}

Trace::Trace(const TraceOptions& options, synthetic::Share share) {
  options.file.empty() ? generate(options, share) : read_file(options, share);
  if (options.tied_field.empty()) return;
  const Field& tied = schema_.fields()[schema_.index_of(options.tied_field)];
  for (size_t row = 0; row < count(); ++row) {
    if (row % 100 >= options.tied_percent) continue;
    std::memset(&records_[row * schema_.record_size() + tied.offset], 0, tied.size());
  }
}

void Trace::generate(const TraceOptions& options, synthetic::Share share) {
  schema_ = particle_schema();
  const synthetic::Interval mine = share.of(options.synthetic.records);
  allocate(mine.size());
  synthetic::generate(options.synthetic, options.step, mine, mine.begin,
                      array_of<synthetic::Particle>(records_));
}

void Trace::read_file(const TraceOptions& options, synthetic::Share share) {
  const auto file = posix_file_system()->open(options.file);
  Buffer header(kPreambleSize);
  file->read(0, header);
  const auto header_size = load<uint64_t>(header.data() + sizeof kTraceMagic);
  if (load<uint64_t>(header.data()) != kTraceMagic || header_size < kPreambleSize ||
      header_size > file->size()) {
    fail(RIFFLE_INVALID_ARGUMENT, options.file, " was not written by riffle-bench-trace");
  }
  header.resize(header_size - kPreambleSize);
  file->read(kPreambleSize, header);
  ByteReader fields(header);
  schema_ = KeyedSchema::decode(fields);

  const synthetic::Interval mine = share.of((file->size() - header_size) / schema_.record_size());
  allocate(mine.size());
  file->read(header_size + mine.begin * schema_.record_size(), records_);
}

void Trace::allocate(size_t count) {
  const size_t size = count * schema_.record_size();
  records_ = memory_.emplace(size + 2 * Arena::kAlignment).take(size);
}

const std::vector<Buffer>& Trace::columns() const {
  if (!columns_.empty()) return columns_;
  const size_t rows = count();
  for (const Field& field : schema_.fields()) {
    const size_t size = field.size();
    Buffer& column = columns_.emplace_back(rows * size);
    for (size_t row = 0; row < rows; ++row) {
      std::memcpy(&column[row * size], record(row) + field.offset, size);
    }
  }
  return columns_;
}

}  // namespace riffle::bench
