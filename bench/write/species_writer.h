// Several of Riffle's writers at once, as a simulation has one for each species. They divide a
// rank's records among them: all begin the step, each takes its part in turn, and all end it.
#pragma once

#include <deque>

#include "bench/write/riffle_writer.h"

namespace riffle::bench {

// How the odd ranks differ from the even ones.
enum class Unevenness {
  none,
  tenth,      // they have a tenth of the records
  crossed,    // they have a tenth of half the species, and ten times as many of the others
  reordered,  // they append to the writers in the opposite order
};

class SpeciesWriter : public WriteContender {
 public:
  SpeciesWriter(const WriteSetting& setting, const RiffleVariant& variant, size_t species,
                Unevenness unevenness);

  size_t records_taken(size_t offered) const override;
  void begin_step(int64_t step, size_t count) override;
  void append(size_t first, size_t count) override;
  void end_step() override;
  Digest read_back(int64_t step) override;
  void describe(Sample& sample) const override;

 private:
  bool is_odd() const { return setting_.share.rank % 2 == 1; }
  size_t weight_of(size_t species) const;

  Unevenness unevenness_;
  std::deque<RiffleWriter> writers_;
};

}  // namespace riffle::bench
