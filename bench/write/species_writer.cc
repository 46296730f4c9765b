#include "bench/write/species_writer.h"

namespace riffle::bench {

SpeciesWriter::SpeciesWriter(const WriteSetting& setting, const RiffleVariant& variant,
                             size_t species, Unevenness unevenness)
    : WriteContender(setting), unevenness_(unevenness) {
  for (WriteSetting own = setting; writers_.size() < species; writers_.emplace_back(own, variant)) {
    own.path = concat(setting.path, "/species-", writers_.size());
  }
}

size_t SpeciesWriter::records_taken(size_t offered) const {
  return unevenness_ == Unevenness::tenth && is_odd() ? offered / 10 : offered;
}

size_t SpeciesWriter::weight_of(size_t species) const {
  return unevenness_ == Unevenness::crossed && (species % 2 == 1) == is_odd() ? 10 : 1;
}

void SpeciesWriter::begin_step(int64_t step, size_t count) {
  for (RiffleWriter& writer : writers_) writer.begin_step(step, count);
}

void SpeciesWriter::append(size_t first, size_t count) {
  size_t weight_left = 0;
  for (size_t species = 0; species < writers_.size(); ++species) weight_left += weight_of(species);
  const bool backwards = unevenness_ == Unevenness::reordered && is_odd();
  for (size_t turn = 0; turn < writers_.size(); ++turn) {
    const size_t species = backwards ? writers_.size() - 1 - turn : turn;
    const size_t part = count * weight_of(species) / weight_left;
    writers_[species].append(first, part);
    first += part;
    count -= part;
    weight_left -= weight_of(species);
  }
}

void SpeciesWriter::end_step() {
  for (RiffleWriter& writer : writers_) writer.end_step();
}

Digest SpeciesWriter::read_back(int64_t step) {
  Digest all;
  for (RiffleWriter& writer : writers_) {
    const Digest one = writer.read_back(step);
    all = {all.rows + one.rows, all.checksum + one.checksum};
  }
  return all;
}

void SpeciesWriter::describe(Sample& sample) const {
  uint64_t unrouted = 0;
  for (const RiffleWriter& writer : writers_) unrouted += writer.info().u64("unrouted_records");
  sample.number("unrouted_records", unrouted);
}

}  // namespace riffle::bench
