// What an input deck sees of VPIC, as far as riffle/vpic.h depends on it: the members of its
// structures, the functions that a deck may call, and the macros that take common words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iostream>

struct particle_t {
  float dx, dy, dz;  // from -1 to 1 within the voxel
  int32_t i;         // the voxel: x varies fastest, and each axis has a ghost cell at either end
  float ux, uy, uz;  // half a step behind the position
  float w;
};

struct grid_t {
  float dt, cvac, eps0;
  int64_t step;
  double t0;
  float x0, y0, z0;  // of this rank's domain
  int nx, ny, nz;
  float dx, dy, dz;
};

struct species_t {
  const char* name;
  float q, m;
  int np, max_np;
  particle_t* p;
#ifdef VPIC_GLOBAL_PARTICLE_ID
  int has_ids;
  size_t* p_id;
#endif
#ifdef VPIC_PARTICLE_ANNOTATION
  int has_annotation;  // how many each particle has
  VPIC_PARTICLE_ANNOTATION* p_annotation;
#endif
  grid_t* g;
  species_t* next;
};

// A voxel's fields, as polynomials of a particle's dx, dy and dz.
struct interpolator_t {
  float ex, dexdy, dexdz, d2exdydz;
  float ey, deydz, deydx, d2eydzdx;
  float ez, dezdx, dezdy, d2ezdxdy;
  float cbx, dcbxdx, cby, dcbydy, cbz, dcbzdz;
};

struct interpolator_array_t {
  interpolator_t* i;
  grid_t* g;
};

void center_p(species_t* species, const interpolator_array_t* interpolators);
void checkpt(const char* base, int tag);

class vpic_simulation {
 public:
  void run(int argc, char** argv);

 protected:
  int64_t step() const { return grid->step; }
  void dump_particles(const char* name, const char* base);
  void user_diagnostics();

  grid_t* grid = nullptr;
  interpolator_array_t* interpolator_array = nullptr;
  species_t* species_list = nullptr;
};

// A variable of the environment, by which tests steer the run.
const char* setting(const char* name, const char* otherwise);

#define begin_diagnostics void vpic_simulation::user_diagnostics()
#define global (not a name)
#define world (not a name)
#define world_rank (not a name)
#define world_size (not a name)
#define everywhere (not a name)
#define repeat(count) (not a name)
#define ERROR(arguments) (not a name)
#define COPY(to, from, count) (not a name)
