#include "apps/replay/synthetic.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "formats/schema/field_type.h"

namespace riffle::synthetic {
namespace {

constexpr uint64_t kRecords = 40'000;

std::vector<Particle> step_of(Shape shape, uint64_t step, uint64_t ranks = 1, uint64_t seed = 1) {
  std::vector<Particle> particles(kRecords);
  for (uint64_t rank = 0; rank < ranks; ++rank) {
    const Interval share = Share{rank, ranks}.of(kRecords);
    generate({shape, kRecords, seed}, step, share, share.begin,
             std::span(particles).subspan(share.begin, share.size()));
  }
  return particles;
}

bool same(const std::vector<Particle>& a, const std::vector<Particle>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

float quantile(std::span<const Particle> particles, double fraction) {
  std::vector<float> energies;
  for (const Particle& particle : particles) energies.push_back(particle.energy);
  std::ranges::sort(energies);
  return energies[static_cast<size_t>(fraction * static_cast<double>(energies.size() - 1))];
}

TEST(Synthetic, FieldsTileTheParticle) {
  size_t offset = 0;
  for (const ParticleField& field : kParticleFields) {
    EXPECT_EQ(field.offset, offset) << field.name;
    offset += type_size(field.type);
  }
  EXPECT_EQ(offset, sizeof(Particle));
}

TEST(Synthetic, DependsOnSeedAndStepButNotOnRanks) {
  for (const Shape shape : {Shape::kVpic, Shape::kUniform, Shape::kSorted, Shape::kTies}) {
    const std::vector<Particle> particles = step_of(shape, 2);
    EXPECT_TRUE(same(particles, step_of(shape, 2, 7)));
    EXPECT_FALSE(same(particles, step_of(shape, 3)));
    EXPECT_FALSE(same(particles, step_of(shape, 2, 1, 2)));
    EXPECT_EQ(particles.back().id, kRecords - 1);
    EXPECT_EQ(parse_shape(shape_name(shape)), shape);
  }
}

TEST(Synthetic, VpicHasAThermalCoreAndATailThatGrowsAndDiffersByRank) {
  const std::vector<Particle> early = step_of(Shape::kVpic, 0), late = step_of(Shape::kVpic, 8);
  EXPECT_GT(quantile(early, 0), 0);
  EXPECT_NEAR(quantile(early, 0.5), 0.45, 0.1);
  EXPECT_GT(quantile(late, 0.999), 3 * quantile(early, 0.999));
  EXPECT_GT(quantile(std::span(late).first(kRecords / 8), 0.99),
            4 * quantile(std::span(late).last(kRecords / 8), 0.99));
}

TEST(Synthetic, DriftRisesAHundredfoldWithinEachShare) {
  const std::vector<Particle> particles = step_of(Shape::kDrift, 0, 2);
  const auto share = std::span(particles).last(kRecords / 2);
  EXPECT_NEAR(quantile(share.last(500), 0.5) / quantile(share.first(500), 0.5), 90, 20);
}

TEST(Synthetic, OtherShapesAreWhatTheyAreCalled) {
  EXPECT_TRUE(std::ranges::is_sorted(step_of(Shape::kSorted, 0), {}, &Particle::energy));
  EXPECT_NEAR(quantile(step_of(Shape::kUniform, 0), 0.3), 0.3, 0.01);
  const std::vector<Particle> ties = step_of(Shape::kTies, 0);
  EXPECT_EQ(quantile(ties, 0.73), 0);
  EXPECT_EQ(quantile(ties, 0.77), 1);
  EXPECT_EQ(quantile(ties, 1), 4);
}

}  // namespace
}  // namespace riffle::synthetic
