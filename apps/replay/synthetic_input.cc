#include "apps/replay/synthetic_input.h"

#include <numeric>

namespace riffle::replay {
namespace {

constexpr uint64_t kMostSteps = 10'000'000;

class SyntheticInput : public importing::Input {
 public:
  SyntheticInput(const synthetic::Trace& trace, uint64_t steps, const StepRange& wanted)
      : trace_(trace) {
    if (steps < 1 || steps > kMostSteps) {
      fail(RIFFLE_INVALID_ARGUMENT, "--steps must be from 1 to ", kMostSteps);
    }
    contents_.format = "synthetic";
    for (const synthetic::ParticleField& field : synthetic::kParticleFields) {
      contents_.schema.add(field.name, field.type, field.unit);
    }
    contents_.attributes = {importing::text_attribute("shape", synthetic::shape_name(trace.shape)),
                            importing::number_attribute<uint64_t>("seed", {trace.seed})};
    std::vector<int64_t> numbers(steps);
    std::iota(numbers.begin(), numbers.end(), 0);
    const StepRange chosen = wanted.resolve(numbers);
    for (const int64_t number : numbers) {
      if (chosen.contains(number)) {
        contents_.steps.push_back({number, static_cast<double>(number), trace.records});
      }
    }
  }

  void read(size_t index, importing::Share share, importing::Batcher& out) override {
    const importing::Interval mine = share.of(trace_.records);
    for (uint64_t next = mine.begin; next < mine.end;) {
      const importing::Batcher::Room room = out.claim(mine.end - next);
      synthetic::generate(trace_, contents_.steps.at(index).number, mine, next,
                          {reinterpret_cast<synthetic::Particle*>(room.records), room.count});
      next += room.count;
    }
  }

 private:
  synthetic::Trace trace_;
};

}  // namespace

std::unique_ptr<importing::Input> open_synthetic(const synthetic::Trace& trace, uint64_t steps,
                                                 const StepRange& wanted) {
  return std::make_unique<SyntheticInput>(trace, steps, wanted);
}

}  // namespace riffle::replay
