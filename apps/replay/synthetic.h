// Seeded 64-byte particles for riffle-replay, the benchmarks and the tests.
//
// A particle is a function of the seed, the step and its index in the step, so any part of a step
// can be made in any order, and a step holds the same records on any number of ranks. Only `drift`
// also depends on the division into shares, because it drifts as each rank appends.
//
//   const synthetic::Trace trace{.shape = Shape::kVpic, .records = 1 << 24};
//   const synthetic::Interval mine = synthetic::Share{rank, ranks}.of(trace.records);
//   std::vector<synthetic::Particle> particles(mine.size());
//   synthetic::generate(trace, step, mine, mine.begin, particles);
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "formats/import/common/share.h"
#include "riffle/riffle.h"

namespace riffle::synthetic {

using importing::Interval;
using importing::Share;

struct Particle {
  float energy;
  float w;
  uint64_t id;  // the index in the step, from 0, and so the same particle in every step
  float x, y, z;
  float ux, uy, uz;
  float ex, ey, ez;
  float bx, by, bz;
};
static_assert(sizeof(Particle) == 64);

struct ParticleField {
  const char* name;
  riffle_type type;
  const char* unit;
  size_t offset;
};

// In the order of the struct, which has no padding.
inline constexpr std::array<ParticleField, 15> kParticleFields{{
    {"energy", RIFFLE_F32, "mc^2", offsetof(Particle, energy)},
    {"w", RIFFLE_F32, "", offsetof(Particle, w)},
    {"id", RIFFLE_U64, "", offsetof(Particle, id)},
    {"x", RIFFLE_F32, "", offsetof(Particle, x)},
    {"y", RIFFLE_F32, "", offsetof(Particle, y)},
    {"z", RIFFLE_F32, "", offsetof(Particle, z)},
    {"ux", RIFFLE_F32, "mc", offsetof(Particle, ux)},
    {"uy", RIFFLE_F32, "mc", offsetof(Particle, uy)},
    {"uz", RIFFLE_F32, "mc", offsetof(Particle, uz)},
    {"ex", RIFFLE_F32, "", offsetof(Particle, ex)},
    {"ey", RIFFLE_F32, "", offsetof(Particle, ey)},
    {"ez", RIFFLE_F32, "", offsetof(Particle, ez)},
    {"bx", RIFFLE_F32, "", offsetof(Particle, bx)},
    {"by", RIFFLE_F32, "", offsetof(Particle, by)},
    {"bz", RIFFLE_F32, "", offsetof(Particle, bz)},
}};

// How `energy` is distributed.
enum class Shape {
  kVpic,     // a thermal core, and a power-law tail that grows over steps and thins with the index
  kUniform,  // even over [0, 1)
  kDrift,    // thermal, and 100 times hotter at the end of a share than at its start
  kSorted,   // rises with the index, from 0 to 100
  kTies,     // 3 in 4 are exactly 0; the rest are 1, 2, 3 or 4
};

// Fails with a suggestion if `name` is not vpic, uniform, drift, sorted or ties.
Shape parse_shape(std::string_view name);
std::string_view shape_name(Shape shape);

struct Trace {
  Shape shape = Shape::kVpic;
  uint64_t records = 0;  // in a step, over all ranks
  uint64_t seed = 1;
};

// Fills `out` with the particles of `step` (from 0) whose indexes start at `first`. They lie within
// `share`, the indexes that this rank writes.
void generate(const Trace& trace, uint64_t step, Interval share, uint64_t first,
              std::span<Particle> out);

}  // namespace riffle::synthetic
