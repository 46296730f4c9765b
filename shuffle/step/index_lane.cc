#include "shuffle/step/index_lane.h"

#include "libindex/row_sort.h"

namespace riffle {

IndexLane::IndexLane(const StepContext& context, const WriterOptions& options, size_t number)
    : PointerLane(context, context.buffers.indexes[number], options.weight(),
                  options.storage.indexes[number]),
      context_(context),
      field_(context.schema.fields()[options.storage.indexes[number]]),
      lane_(kFirstIndexLane + number),
      values_(context.buffers.indexes[number].values.data()) {}

void IndexLane::add_run(const Run& run, const uint8_t* weights) {
  const size_t count = run.count;
  const size_t extra_size = sizeof(uint32_t) + weight_size();
  const MutableBytes scratch = context_.buffers.scratch;
  const MutableBytes rest =
      scratch.subspan(divide_up(count * pair_size(field_.size()), sizeof(Key)) * sizeof(Key));
  const bool fits = outbox_.has_room(count);
  const Outbox::Room room =
      fits ? outbox_.add(count, run.first_block)
           : Outbox::Room{array_of<Key>(rest).first(count),
                          rest.subspan(count * sizeof(Key), count * extra_size)};

  const KeyRange bounds = extract_pairs(field_.type, StridedValues::column(values_, field_.size()),
                                        0, count, rest.data());
  visit_pair(field_.size(), [&]<typename Pair>(Pair) {
    Pair* sorted = array_of<Pair>(scratch).data();
    sort_pairs(array_of<Pair>(rest).first(count), sorted, context_.workers, bounds);
    const uint32_t block_rows = run.block_rows;
    Key* keys = room.keys.data();
    uint8_t* extras = room.extras.data();
    for (size_t i = 0; i < count; ++i) {
      keys[i] = sorted[i].key;
      store<uint32_t>(extras + i * extra_size, sorted[i].tag / block_rows);
    }
    if (weight_size() == 0) return;
    std::array<uint32_t, kMostPackedRows> rows;
    for (size_t first = 0; first < count; first += rows.size()) {
      const size_t some = std::min(rows.size(), count - first);
      for (size_t i = 0; i < some; ++i) rows[i] = sorted[first + i].tag;
      StridedValues::column(weights, weight_size())
          .gather(rows.data(), some, extras + first * extra_size + sizeof(uint32_t), extra_size);
    }
  });
  if (!fits) context_.spill.add(lane_, room.keys, run.first_block, room.extras);
}

}  // namespace riffle
