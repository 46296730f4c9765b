#include "query/expression/sample.h"

#include "libindex/id_hash.h"

namespace riffle {
namespace {

class Sample final : public RecordSet {
 public:
  Sample(std::optional<size_t> id, double share, uint64_t seed)
      : id_(id),
        // Apart from the hash of the ID index, and from that of any neighbouring seed.
        salt_(mix_bits(seed + 0x2545f4914f6cdd1d)),
        bound_(static_cast<uint64_t>(share * 0x1p64)) {}

  std::optional<size_t> field() const override { return id_; }

  void test(const TileRows& rows, uint8_t* mask) const override {
    std::array<uint64_t, TileRows::kMost> numbers;
    uint64_t salt = salt_;
    if (id_) {
      extract_ids(rows.tile.values(*id_).from(rows.first), rows.count, numbers.data());
    } else {
      for (size_t i = 0; i < rows.count; ++i) numbers[i] = rows.tile.row_in_block(rows.first + i);
      salt = mix_bits(salt + static_cast<uint64_t>(rows.step));
      salt = mix_bits(salt + (uint64_t{rows.block.log} << 32 | rows.block.number));
    }
    for (size_t i = 0; i < rows.count; ++i) {
      mask[i] = mix_bits(mix_bits(numbers[i]) + salt) < bound_;
    }
  }

 private:
  std::optional<size_t> id_;
  uint64_t salt_;
  uint64_t bound_;
};

}  // namespace

std::shared_ptr<const RecordSet> sample_of(const KeyedSchema& schema, double share, uint64_t seed) {
  if (!(share >= 0 && share <= 1)) {
    fail(RIFFLE_INVALID_ARGUMENT, "the sample's share ", share,
         " is not between 0 and 1; one in a hundred is 0.01");
  }
  return share == 1 ? nullptr : std::make_shared<Sample>(schema.id, share, seed);
}

}  // namespace riffle
