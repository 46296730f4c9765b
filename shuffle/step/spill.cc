#include "shuffle/step/spill.h"

#include "formats/base/checksum.h"

namespace riffle {
namespace {

// The batch's keys follow it.
struct Header {
  uint32_t lane;
  uint32_t target;
  uint64_t count;
  uint64_t keys_hash;
  uint64_t own_hash;

  uint64_t hash() const {
    return hash_bytes(bytes_of(std::span(this, 1)).first(offsetof(Header, own_hash)));
  }
};

}  // namespace

void Spill::add(LaneNumber lane, std::span<const Key> keys, uint32_t target) {
  if (!out_) out_ = files_.create(path_, WriteMode::buffered);
  Header header{lane, target, keys.size(), hash_bytes(bytes_of(keys)), 0};
  header.own_hash = header.hash();
  for (const Bytes part : {bytes_of(std::span(&header, 1)), bytes_of(keys)}) {
    out_->write_all(written_, part, path_);
    written_ += part.size();
  }
}

void Spill::expect_intact(bool intact) const {
  if (!intact) fail(RIFFLE_IO_ERROR, path_, " does not read back as it was written");
}

bool Spill::drain(FunctionRef<std::span<Key>(LaneNumber, size_t, uint32_t)> take) {
  if (!out_) return false;
  if (!in_) in_ = files_.open(path_);
  while (drained_ < written_) {
    Header header{};
    in_->read(drained_, mutable_bytes_of(std::span(&header, 1)));
    expect_intact(header.own_hash == header.hash());
    const MutableBytes keys =
        mutable_bytes_of(take(static_cast<LaneNumber>(header.lane), header.count, header.target));
    if (keys.empty()) return true;
    in_->read(drained_ + sizeof(header), keys);
    expect_intact(header.keys_hash == hash_bytes(keys));
    drained_ += sizeof(header) + keys.size();
  }
  in_.reset();
  out_.reset();
  written_ = drained_ = 0;
  files_.remove(path_);
  return false;
}

}  // namespace riffle
