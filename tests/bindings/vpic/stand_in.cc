// A stand-in for VPIC's main loop. Particles are drawn anew at each step from the rank, the step
// and SEED, so a restored job repeats the first unless it has another seed. Rank 1 has no ions.
#include <mpi.h>

#include <cstdlib>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "tests/bindings/vpic/stand_in.h"

namespace {

int own_rank = 0, ranks = 0;
const grid_t* current_grid = nullptr;

std::string file_of_rank(const std::string& base, int64_t tag) {
  return base + "." + std::to_string(tag) + "." + std::to_string(own_rank);
}

// E = (1 + y)(2 + z), (3 + z)(4 + x), (5 + x)(6 + y) and cB = 7 + x, 8 + 2y, 9 + 3z.
std::vector<interpolator_t> make_fields(const grid_t& g) {
  std::vector<interpolator_t> cells;
  const float hx = g.dx / 2, hy = g.dy / 2, hz = g.dz / 2;
  for (int k = 0; k < g.nz + 2; ++k) {
    for (int j = 0; j < g.ny + 2; ++j) {
      for (int i = 0; i < g.nx + 2; ++i) {
        const float x = g.x0 + (2 * i - 1) * hx, y = g.y0 + (2 * j - 1) * hy;
        const float z = g.z0 + (2 * k - 1) * hz;
        cells.push_back({(1 + y) * (2 + z), hy * (2 + z), hz * (1 + y), hy * hz, (3 + z) * (4 + x),
                         hz * (4 + x), hx * (3 + z), hz * hx, (5 + x) * (6 + y), hx * (6 + y),
                         hy * (5 + x), hx * hy, 7 + x, hx, 8 + 2 * y, 2 * hy, 9 + 3 * z, 3 * hz});
      }
    }
  }
  return cells;
}

void draw_particles(const grid_t& g, species_t& species) {
  std::seed_seq seed{std::stoi(setting("SEED", "0")), own_rank, int(g.step), int(species.m)};
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> offset(-1, 1);
  const auto cell = [&](int count) { return 1 + int(random() % count); };
  for (int n = 0; n < species.np; ++n) {
    const int voxel = cell(g.nx) + (g.nx + 2) * (cell(g.ny) + (g.ny + 2) * cell(g.nz));
    species.p[n] = {offset(random), offset(random), offset(random), voxel,
                    offset(random), offset(random), offset(random), 1.f + n % 3};
  }
}

template <typename T>
void put(std::ostream& file, const T* values, size_t count) {
  file.write(reinterpret_cast<const char*>(values), count * sizeof(T));
}

template <typename T>
void put(std::ostream& file, std::initializer_list<T> values) {
  put(file, values.begin(), values.size());
}

}  // namespace

const char* setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

// As in VPIC, the particles must be aligned, and the last np % 16 come out slightly differently.
void center_p(species_t* species, const interpolator_array_t* interpolators) {
  if (reinterpret_cast<uintptr_t>(species->p) % 128 != 0 || species->np > species->max_np ||
      species->g != interpolators->g) {
    std::abort();
  }
  const float kick = species->q * species->g->dt / (2 * species->m * species->g->cvac);
  for (int n = 0; n < species->np; ++n) {
    particle_t& p = species->p[n];
    const interpolator_t& cell = interpolators->i[p.i];
    p.ux += kick * cell.ex;
    p.uy += kick * cell.ey;
    p.uz += kick * cell.ez * (n < species->np / 16 * 16 ? 1.f : 1.001f);
  }
}

void checkpt(const char* base, int tag) {
  std::ofstream(file_of_rank(base, tag)) << current_grid->step;
}

// In VPIC's format. It centres the particles in place, which the next step's drawing undoes.
void vpic_simulation::dump_particles(const char* name, const char* base) {
  species_t* species = species_list;
  while (std::string(name) != species->name) species = species->next;
  center_p(species, interpolator_array);

  const grid_t& g = *grid;
  std::ofstream file(file_of_rank(base, g.step), std::ios::binary);
  put<uint8_t>(file, {8, 2, 4, 4, 8, 0xfe, 0xca, 0xef, 0xbe, 0xad, 0xde});
  put(file, {1.f});
  put(file, {1.0});
  put(file, {0, 3, int(g.step), g.nx, g.ny, g.nz});
  put(file, {g.dt, g.dx, g.dy, g.dz, g.x0, g.y0, g.z0, g.cvac, g.eps0, 0.f});
  put(file, {own_rank, ranks, species == species_list ? 0 : 1});
  put(file, {species->q / species->m});
  put(file, {int(sizeof(particle_t)), 1, species->np});
  put(file, species->p, species->np);
#ifdef VPIC_GLOBAL_PARTICLE_ID
  if (!species->has_ids) return;
  put(file, {8, 1, species->np});
  put(file, species->p_id, species->np);
  put(file, {int(sizeof *species->p_annotation), 2, species->np, species->has_annotation});
  put(file, species->p_annotation, species->np * species->has_annotation);
#endif
}

void vpic_simulation::run(int argc, char** argv) {
  grid_t g{0.1f, 2, 0.5f, 0, 0, -1.5f + 1.5f * own_rank, 0.25f, -3, 5, 4, 3, 0.3f, 0.7f, 1.1f};
  current_grid = grid = &g;
  std::vector<interpolator_t> cells = make_fields(g);
  interpolator_array_t interpolators{cells.data(), grid};
  interpolator_array = &interpolators;

  // Rank 0's electrons fill more than two of the adapter's chunks.
  constexpr int kMost = 16416;
  alignas(128) static particle_t particles[2][kMost];
  species_t electrons{}, ions{};
  const auto define = [&](species_t& species, const char* name, float q, float m, int count) {
    species.name = name;
    species.q = q;
    species.m = m;
    species.np = count;
    species.max_np = kMost;
    species.p = particles[species_list == nullptr ? 0 : 1];
    species.g = grid;
    species.next = species_list;
    species_list = &species;
  };
  define(ions, "ion", 2, 25, own_rank == 1 ? 0 : 100);
  define(electrons, "electron", -1, 1, own_rank == 0 ? kMost - 11 : 300);
#ifdef VPIC_GLOBAL_PARTICLE_ID
  std::vector<size_t> ids;
  std::vector<VPIC_PARTICLE_ANNOTATION> annotations;
  for (int n = 0; n < electrons.np; ++n) {
    ids.push_back((size_t{1} << 63) + size_t{kMost} * own_rank + n);
    annotations.insert(annotations.end(), {n + 0.1, own_rank - 0.5 * n});
  }
  electrons.has_ids = 1;
  electrons.p_id = ids.data();
  electrons.has_annotation = 2;
  electrons.p_annotation = annotations.data();
#endif

  // A restored job goes on with the step after its checkpoint's.
  if (argc == 3 && std::string(argv[1]) == "--restore") {
    std::ifstream(argv[2] + ("." + std::to_string(own_rank))) >> g.step;
    ++g.step;
  }
  for (; g.step <= std::stoi(setting("LAST_STEP", "4")); ++g.step) {
    draw_particles(g, electrons);
    draw_particles(g, ions);
    user_diagnostics();
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  vpic_simulation().run(argc, argv);
  return MPI_Finalize();
}
