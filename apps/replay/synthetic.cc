#include "apps/replay/synthetic.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "formats/base/error.h"
#include "formats/base/words.h"

namespace riffle::synthetic {
namespace {

constexpr std::array<std::string_view, 5> kShapeNames{"vpic", "uniform", "drift", "sorted", "ties"};

// The increment and finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
constexpr uint64_t kIncrement = 0x9e3779b97f4a7c15;
constexpr uint64_t mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// The N random numbers that one stream holds for one particle.
template <size_t N>
class Draws {
 public:
  Draws(uint64_t stream, uint64_t index) {
    for (size_t i = 0; i < N; i += 2) {
      const uint64_t bits = mix(stream + (index * N + i) * kIncrement);
      words_[i] = static_cast<int32_t>(bits);
      words_[i + 1] = static_cast<int32_t>(bits >> 32);
    }
  }

  // In [0, 1).
  float unit(size_t i) const { return static_cast<float>(words_[i] & 0xffffff) * 0x1p-24F; }
  // In [-1, 1], with every bit of the mantissa random, as in a simulation's output.
  float noise(size_t i) const { return static_cast<float>(words_[i]) * 0x1p-31F; }

 private:
  std::array<int32_t, N> words_;
};

using StepDraws = Draws<16>;
using LifeDraws = Draws<4>;  // the same in every step

// Close to a Maxwellian with a median of 0.4, and never 0.
float thermal_energy(const StepDraws& draws) {
  const float first = std::log(draws.unit(0) + 0x1p-24F);
  const float second = std::log(draws.unit(1) + 0x1p-24F);
  return 1e-5F - 0.35F * (first + draws.unit(2) * second);
}

// A particle keeps its place in the queue for acceleration, so that the most energetic ones of a
// late step have a rising history.
float tail_energy(float queue_place, float region, float growth) {
  const float activity = 0.1F + 0.9F * (1 - region) * (1 - region);
  const float accelerated = 0.6F * growth * activity;
  if (queue_place >= accelerated) return 0;
  const float highest = 600 * growth * growth;
  return 1 / (queue_place / accelerated + 1 / highest);
}

void set_momentum(Particle& particle, const StepDraws& draws) {
  const float x = draws.noise(4), y = draws.noise(5), z = draws.noise(6);
  const float squared = particle.energy * (particle.energy + 2);
  const float scale = std::sqrt(squared / (x * x + y * y + z * z + 1e-20F));
  particle.ux = x * scale;
  particle.uy = y * scale;
  particle.uz = z * scale;
}

void set_surroundings(Particle& particle, float region, const LifeDraws& life,
                      const StepDraws& draws) {
  particle.w = 1 + 0.1F * life.noise(1);
  particle.x = 320 * region + draws.noise(7);
  particle.y = 20 * life.noise(2) + draws.noise(8);
  particle.z = 40 * life.noise(3) + draws.noise(9);
  particle.ex = 0.1F * draws.noise(10);
  particle.ey = 0.1F * draws.noise(11);
  particle.ez = 0.1F * draws.noise(12);
  particle.bx = 0.025F * particle.z + 0.1F * draws.noise(13);
  particle.by = 0.2F + 0.1F * draws.noise(14);
  particle.bz = 0.1F * draws.noise(15);
}

}  // namespace

Shape parse_shape(std::string_view name) {
  const auto* found = std::ranges::find(kShapeNames, lower_case(trim(name)));
  if (found == kShapeNames.end()) {
    const std::vector<std::string> choices(kShapeNames.begin(), kShapeNames.end());
    fail(RIFFLE_INVALID_ARGUMENT, "unknown shape '", name, "'; ", suggest(name, choices));
  }
  return static_cast<Shape>(found - kShapeNames.begin());
}

std::string_view shape_name(Shape shape) { return kShapeNames.at(static_cast<size_t>(shape)); }

void generate(const Trace& trace, uint64_t step, Interval share, uint64_t first,
              std::span<Particle> out) {
  if (out.empty()) return;
  const uint64_t life_stream = mix(trace.seed + kIncrement);
  const uint64_t step_stream = mix(life_stream + step + 1);
  const float growth = static_cast<float>(step + 1) / static_cast<float>(step + 4);
  const double per_record = 1 / static_cast<double>(trace.records);
  const auto drift_rate =
      static_cast<float>(2 * std::numbers::ln10 / static_cast<double>(share.size()));

  uint64_t index = first;
  for (Particle& particle : out) {
    const LifeDraws life(life_stream, index);
    const StepDraws draws(step_stream, index);
    const auto region = static_cast<float>(static_cast<double>(index) * per_record);
    switch (trace.shape) {
      case Shape::kVpic:
        particle.energy = thermal_energy(draws) +
                          tail_energy(life.unit(0), region, growth) * (1 + 0.1F * draws.noise(3));
        break;
      case Shape::kUniform:
        particle.energy = draws.unit(0);
        break;
      case Shape::kDrift:
        particle.energy =
            thermal_energy(draws) * std::exp(drift_rate * static_cast<float>(index - share.begin));
        break;
      case Shape::kSorted:
        particle.energy = 100 * region;
        break;
      case Shape::kTies:
        particle.energy =
            static_cast<float>(std::max(0, static_cast<int>(16 * draws.unit(0)) - 11));
        break;
    }
    particle.id = index++;
    set_momentum(particle, draws);
    set_surroundings(particle, region, life, draws);
  }
}

}  // namespace riffle::synthetic
