#include "shuffle/step/step_writer.h"

#include <algorithm>

#include "formats/api/c_boundary.h"

namespace riffle {
namespace {

template <typename T>
T* pointer_to(std::optional<T>& value) {
  return value ? &*value : nullptr;
}

}  // namespace

void StepTotals::merge(const StepTotals& other) {
  records += other.records;
  shuffled_bytes += other.shuffled_bytes;
  id_shuffled_bytes += other.id_shuffled_bytes;
  id_stored_bytes += other.id_stored_bytes;
  index_shuffled_bytes += other.index_shuffled_bytes;
  index_stored_bytes += other.index_stored_bytes;
  staged_bytes += other.staged_bytes;
  worst_stage_use = std::max(worst_stage_use, other.worst_stage_use);
  keys.include(other.keys);
}

StepWriter::StepWriter(const WriterOptions& options, const Buffers& buffers, const Workers& workers,
                       const DatasetDirectory& directory, FileSystem& log_files, const StepId& id,
                       LogPlace place, uint32_t rank, uint32_t ranks, OwnerSorter* owner_sorter)
    : options_(options),
      id_(id),
      log_(log_files, directory.log_address(id, rank, place), options.io, buffers.log),
      spill_(directory, id, rank),
      context_{options.schema, buffers, workers, log_, spill_, rank, ranks},
      sink_(context_, options, options.schema.id ? &ids_.emplace(context_) : nullptr, indexes_),
      sorter_(options.schema, buffers.pairs, workers) {
  if (options.sends_pointers())
    pointers_.emplace(context_, buffers.pointers, options.pointer_weight());
  if (options.placement == Placement::sorted) {
    records_ = &sorted_.emplace(context_, sink_, options.storage.layout,
                                *required(owner_sorter, "the owner's sorter"));
  } else if (options.sends_records()) {
    records_ = &inline_.emplace(context_, sink_);
  }
  lanes_ = {pointer_to(pointers_), records_, pointer_to(ids_)};
  for (size_t i = 0; i < options.storage.indexes.size(); ++i) {
    lanes_[kFirstIndexLane + i] = &indexes_.emplace_back(context_, options, i);
  }
}

void StepWriter::preview_batch(const uint8_t* rows, size_t count) {
  const size_t seen = sorter_.size();
  failure_.guard([&] { sorter_.add(rows + seen * options_.schema.record_size(), count - seen); });
}

void StepWriter::sort_batch(const uint8_t* rows, size_t count) {
  if (will_fail() || count == 0) return;
  const Buffers& buffers = context_.buffers;
  preview_batch(rows, count);
  failure_.guard([&] {
    sorter_.sort(buffers.scratch, buffers.order.data(), buffers.keys.data());
    rows_ = rows;
    count_ = count;
    threshold_.reset();
    totals_.records += count;
    const Key* keys = buffers.keys.data();
    const Key* nans = std::upper_bound(keys, keys + count,
                                       comparable_keys(options_.schema.key_field().type).high);
    if (nans != keys) totals_.keys.include({keys[0], nans[-1]});
  });
}

std::span<const Key> StepWriter::keys_for_threshold() const {
  if (!options_.hot_share || threshold_) return {};
  // NaN sorts last, but is not what anyone means by hot.
  const SortedKeys batch{context_.buffers.keys.first(count_)};
  const Key highest = comparable_keys(options_.schema.key_field().type).high;
  return batch.keys.first(batch.count_below({highest, Cut::kWhole}));
}

void StepWriter::set_threshold(const Cut& threshold) {
  threshold_ = threshold;
  highest_threshold_ = std::max(highest_threshold_.value_or(0), threshold.key);
}

std::pair<size_t, size_t> StepWriter::hot_part() const {
  const SortedKeys batch{context_.buffers.keys.first(count_),
                         static_cast<uint32_t>(mix_bits(totals_.records + context_.rank))};
  const KeyRange hot =
      threshold_ ? comparable_keys(options_.schema.key_field().type) : options_.hot_range;
  if (hot.empty()) return {0, 0};
  const size_t end = batch.count_below({hot.high, Cut::kWhole});
  return {std::min(end, batch.count_below(threshold_.value_or(Cut{hot.low, 0}))), end};
}

bool StepWriter::can_place() const {
  if (!keys_for_threshold().empty()) return false;
  const auto [first, end] = hot_part();
  const size_t hot = end - first;
  const size_t bulk = count_ - hot;
  return (hot == 0 || records_->outbox().has_room(hot)) &&
         (bulk == 0 || (pointers_->outbox().has_room(bulk) &&
                        indexes_have_room(bulk + context_.buffers.reserve)));
}

bool StepWriter::indexes_have_room(size_t records) const {
  return std::all_of(lanes_.begin() + kIdLane, lanes_.end(), [records](const Lane* lane) {
    return lane == nullptr || lane->outbox().has_room(records);
  });
}

bool StepWriter::place() {
  failure_.guard([&] {
    const auto [first, end] = hot_part();
    const std::span<uint32_t> order = context_.buffers.order.first(count_);
    const std::span<Key> keys = context_.buffers.keys.first(count_);
    const size_t hot = end - first;
    if (hot > 0) {
      records_->add(rows_, order.subspan(first, hot), keys.subspan(first, hot));
      if (!pointers_) return;
      records_->release();
      std::copy(order.data() + end, order.data() + count_, order.data() + first);
    }
    if (hot == count_) return;
    const Outbox::Room queued = pointers_->outbox().add(count_ - hot, log_.run_count());
    std::copy(keys.data() + end, keys.data() + count_,
              std::copy_n(keys.data(), first, queued.keys.data()));
    sink_.write(RunKind::source, rows_, order.first(count_ - hot), queued.extras);
  });
  count_ = 0;
  return !pointers_;
}

void StepWriter::release_rows() {
  failure_.guard([&] { records_->release(); });
}

void StepWriter::place_locally() {
  if (!will_fail()) {
    failure_.guard([&] {
      const Buffers& buffers = context_.buffers;
      const Field* weight = options_.pointer_weight();
      const MutableBytes weights =
          buffers.batch_weights.first(weight ? count_ * weight->size() : 0);
      const uint32_t run = log_.run_count();
      sink_.write(pointers_ ? RunKind::source : RunKind::unrouted, rows_,
                  buffers.order.first(count_), weights);
      // Keys are cheap to keep and route later; whole records are not.
      if (pointers_) spill_.add(kPointerLane, buffers.keys.first(count_), run, weights);
    });
  }
  count_ = 0;
}

bool StepWriter::queue_spilled() {
  bool more = false;
  failure_.guard([&] {
    more = spill_.drain([&](size_t lane, size_t count, uint32_t target) {
      Outbox& outbox = lanes_[lane]->outbox();
      return outbox.has_room(count) ? outbox.add(count, target) : Outbox::Room();
    });
  });
  return more;
}

void StepWriter::begin_round() {
  for (Lane* lane : lanes_) {
    if (lane != nullptr) lane->outbox().begin_sending();
  }
}

void StepWriter::end_exchange(uint64_t records) {
  for (Lane* lane : lanes_) {
    if (lane != nullptr) lane->outbox().end_sending();
  }
  if (inline_) failure_.guard([&] { inline_->flush_with_peers(records / context_.ranks); });
}

void StepWriter::select(uint32_t owner) {
  for (Lane* lane : lanes_) {
    if (lane == nullptr) continue;
    lane->outbox().select(
        owner == 0 ? Lane::kLowest : lane->cut_before(owner),
        owner + 1 == context_.ranks ? Lane::kHighest : lane->cut_before(owner + 1));
  }
  packing_ = 0;
}

bool StepWriter::has_parcel() {
  // After a failure an outbox may hold a batch that was never filled in.
  if (failure_) return false;
  for (; packing_ < kMostLanes; ++packing_) {
    if (lanes_[packing_] != nullptr && lanes_[packing_]->outbox().has_slice()) return true;
  }
  return false;
}

Bytes StepWriter::pack(ParcelHeader& header, MutableBytes room) {
  const Bytes payload = lanes_[packing_]->pack(header, room);
  header.lane = static_cast<uint8_t>(packing_);
  header.size = static_cast<uint32_t>(payload.size());
  totals_.shuffled_bytes += header.parcel_size();
  if (packing_ == kIdLane) totals_.id_shuffled_bytes += header.parcel_size();
  if (packing_ >= kFirstIndexLane) totals_.index_shuffled_bytes += header.parcel_size();
  return payload;
}

void StepWriter::deliver(const ParcelHeader& header, Bytes payload) {
  failure_.guard([&] { lanes_[header.lane]->deliver(header, payload); });
}

bool StepWriter::flush_records() {
  if (sorted_) return has_sorted_runs_ = true;
  if (inline_) failure_.guard([&] { inline_->flush(); });
  return inline_ && (ids_ || !indexes_.empty());
}

bool StepWriter::write_sorted() {
  failure_.guard([&] {
    while (sorted_ && has_sorted_runs_ && indexes_have_room(sorted_->run_rows())) {
      has_sorted_runs_ = sorted_->write_run();
    }
  });
  return has_sorted_runs_;
}

LogEntry StepWriter::finish() {
  LogEntry entry;
  failure_.guard([&] {
    for (Lane* lane : lanes_) {
      if (lane != nullptr) lane->flush();
    }
    totals_.id_stored_bytes = ids_ ? ids_->stored_bytes() : 0;
    for (const IndexLane& index : indexes_)
      totals_.index_stored_bytes += index.builder().bytes_written();
    entry = log_.finish();
  });
  return entry;
}

void StepWriter::describe(Values& facts) const {
  const riffle_type key_type = options_.schema.key_field().type;
  uint64_t renegotiations = 0;
  std::vector<Key> cuts;
  for (const size_t number : {kPointerLane, kInlineLane}) {
    RangeLane* lane = range_lane(number);
    if (lane == nullptr || lane->partition().negotiations == 0) continue;
    renegotiations += lane->partition().negotiations - 1;
    if (!cuts.empty()) continue;
    for (const Cut& cut : lane->partition().table) cuts.push_back(cut.key);
  }
  facts.set_text("placement", placement_name(options_.placement));
  facts.set_number("renegotiations", renegotiations);
  facts.set_keys("cuts", key_type, cuts);
  if (highest_threshold_) facts.set_keys("hot_threshold", key_type, {&*highest_threshold_, 1});
}

}  // namespace riffle
