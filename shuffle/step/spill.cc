#include "shuffle/step/spill.h"

#include "formats/base/checksum.h"

namespace riffle {
namespace {

// The batch's keys and extras follow it.
struct Header {
  uint32_t lane;
  uint32_t target;
  uint64_t count;
  uint64_t body_hash;
  uint64_t own_hash;

  uint64_t hash() const {
    return hash_bytes(bytes_of(std::span(this, 1)).first(offsetof(Header, own_hash)));
  }
};

uint64_t hash_of(Bytes keys, Bytes extras) {
  return hash_bytes(keys) ^ mix_bits(hash_bytes(extras));
}

}  // namespace

void Spill::add(size_t lane, std::span<const Key> keys, uint32_t target, Bytes extras) {
  if (!out_) out_ = files_.create(path_, WriteMode::buffered);
  Header header{static_cast<uint32_t>(lane), target, keys.size(), hash_of(bytes_of(keys), extras),
                0};
  header.own_hash = header.hash();
  for (const Bytes part : {bytes_of(std::span(&header, 1)), bytes_of(keys), extras}) {
    out_->write_all(written_, part, path_);
    written_ += part.size();
  }
}

void Spill::expect_intact(bool intact) const {
  if (!intact) fail(RIFFLE_IO_ERROR, path_, " does not read back as it was written");
}

bool Spill::drain(FunctionRef<Outbox::Room(size_t, size_t, uint32_t)> take) {
  if (!out_) return false;
  if (!in_) in_ = files_.open(path_);
  while (drained_ < written_) {
    Header header{};
    in_->read(drained_, mutable_bytes_of(std::span(&header, 1)));
    expect_intact(header.own_hash == header.hash());
    const Outbox::Room room = take(header.lane, header.count, header.target);
    if (room.keys.empty()) return true;
    drained_ += sizeof(header);
    for (const MutableBytes part : {mutable_bytes_of(room.keys), room.extras}) {
      if (!part.empty()) in_->read(drained_, part);
      drained_ += part.size();
    }
    expect_intact(header.body_hash == hash_of(bytes_of(room.keys), room.extras));
  }
  in_.reset();
  out_.reset();
  written_ = drained_ = 0;
  files_.remove(path_);
  return false;
}

}  // namespace riffle
