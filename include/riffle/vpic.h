/* Riffle: particle output for a VPIC input deck. C++11; see docs/vpic.md.
 *
 *   #include <riffle/vpic.h>
 *
 *   begin_diagnostics {
 *     if (step() % 100 == 0) riffle_dump_particles("electron", "electron.riffle");
 *     if (step() % 100 == 0) riffle_dump_particles("ion", "ion.riffle", "fields=E,B index=ux");
 *   }
 *
 * Nothing here is kept in the deck's globals or in a checkpoint, and nothing deletes a step. A
 * fresh start stops if the dataset exists. A job started with --restore adds to it, and replaces
 * the steps that it writes again. Writers close by themselves in MPI_Finalize.
 *
 * Unlike the C API, these calls print what failed and end the job, as VPIC's own dumps do.
 */
#ifndef RIFFLE_VPIC_H
#define RIFFLE_VPIC_H

#if !defined(__cplusplus) || !defined(begin_diagnostics)
#error "riffle/vpic.h belongs in a VPIC input deck; other programs include riffle/write.h"
#endif

// A deck's macro `global` would rewrite the name wherever these headers use it.
#pragma push_macro("global")
#undef global
#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "riffle/write.h"
#pragma pop_macro("global")

/* riffle_dump_particles(species_name, path[, options]), in begin_diagnostics. Collective. Writes
 * the species as the current step of the dataset at `path`, and returns a riffle_status.
 *
 * `options` is "NAME=VALUE NAME=VALUE ...", the same in every call for one path. It takes those of
 * riffle_writer_open, except if_exists and resume_after, and these. The default comes first:
 *
 *   key, weight, id  energy; w or none; id, if the species has IDs, or none
 *   fields           none | E | B | E,B: adds ex, ey, ez and cbx, cby, cbz at the particle
 *   async            no | yes: the step commits by itself, as after riffle_end_step_async
 *   on_error         stop | continue: what the job does when a step cannot be written */
#define riffle_dump_particles(...) \
  ::riffle_vpic::dump(species_list, interpolator_array, __VA_ARGS__)

/* Collective. Returns once all dumps are durable. With async=yes, call it before checkpt(), and
 * before a deck ends the job by exit() or abort(). */
inline riffle_status riffle_wait_for_dumps();

/* What follows is not part of the interface. */
namespace riffle_vpic {

// ---- Options ----

struct Settings {
  bool electric = false;
  bool magnetic = false;
  bool async = false;
  bool continues = false;
  std::map<std::string, std::string> for_writer;
};

constexpr const char* kSeparators = " \t\r\n,;";

inline std::string trimmed(const std::string& text) {
  const size_t first = text.find_first_not_of(kSeparators);
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(kSeparators) + 1 - first);
}

// As the writer reads a name, so that no spelling gets past the checks here.
inline std::string canonical(std::string word) {
  for (char& c : word) c = c == '-' ? '_' : static_cast<char>(std::tolower(c & 0xff));
  return word;
}

// Returns what is wrong with the option, or "".
inline std::string set_option(const std::string& name, const std::string& value, Settings& to) {
  const std::string word = canonical(value);
  const auto is_any = [&](std::initializer_list<const char*> words) {
    return std::find(words.begin(), words.end(), word) != words.end();
  };
  if (name == "fields") {
    to.electric = word != "none" && word.find('e') != std::string::npos;
    to.magnetic = word.find('b') != std::string::npos;
    const bool is_list = word.find_first_not_of("eb, \t") == std::string::npos;
    return is_list || word == "none" ? "" : "it takes none, E, B or E,B";
  }
  if (name == "async") {
    to.async = is_any({"yes", "true", "on", "1"});
    return to.async || is_any({"no", "false", "off", "0"}) ? "" : "it takes yes or no";
  }
  if (name == "on_error") {
    to.continues = word == "continue";
    return to.continues || word == "stop" ? "" : "it takes stop or continue";
  }
  if (name == "if_exists" || name == "resume_after") {
    return "in a deck it would also apply to the next job, and delete this one's steps. Leave it "
           "out: a job started with --restore appends by itself";
  }
  // The writer would make a directory of the path and a stray word after it.
  if (name == "stage" && value.find_first_of(" \t\r\n") != std::string::npos) {
    return "options are NAME=VALUE, and a stage's path cannot hold a space";
  }
  if (is_any({"none", ""}) && (name == "id" || name == "weight")) {
    to.for_writer.erase(name);
  } else {
    to.for_writer[name] = value;
  }
  return "";
}

// Where the last "NAME=" of the text starts, or npos. A name comes first or after a separator,
// which leaves a path such as /scratch/n=4 whole.
inline size_t last_option(const std::string& text) {
  for (size_t equals = text.size(); equals-- > 1;) {
    if (text[equals] != '=') continue;
    const size_t start =
        text.find_last_of(kSeparators, text.find_last_not_of(" \t", equals - 1)) + 1;
    if (start >= equals) continue;
    const std::string name = canonical(trimmed(text.substr(start, equals - start)));
    if (!name.empty() &&
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos) {
      return start;
    }
  }
  return std::string::npos;
}

// Returns what is wrong with the options, or "". The writer checks its own.
inline std::string set_options(const std::string& text, Settings& to) {
  if (trimmed(text).empty()) return "";
  const size_t start = last_option(text);
  if (start == std::string::npos) return "option '" + trimmed(text) + "': options are NAME=VALUE";
  std::string problem = set_options(text.substr(0, start), to);
  if (!problem.empty()) return problem;
  const size_t equals = text.find('=', start);
  problem = set_option(canonical(trimmed(text.substr(start, equals - start))),
                       trimmed(text.substr(equals + 1)), to);
  return problem.empty() ? "" : "option '" + trimmed(text.substr(start)) + "': " + problem;
}

// ---- Records ----

// A multiple of 16, since center_p treats whole blocks of 16 particles by vector instructions that
// round differently. The chunks then agree with those of dump_particles in every bit.
constexpr int kChunk = 8192;

// Some of a species' particles, and what is computed from them.
struct Chunk {
  alignas(128) particle_t centred[kChunk];
  struct Derived {
    float padding;  // puts the energy next to the position, so that they are copied as one
    float energy;
    double position[3];
  } derived[kChunk];
  struct Sample {
    float e[3];
    float cb[3];
  } samples[kChunk];
};

// The same arithmetic as riffle-replay applies to a dump.
inline void derive(const grid_t& grid, int count, Chunk& chunk) {
  const uint32_t row = grid.nx + 2, rows = grid.ny + 2;  // with a ghost cell at each end
  const double x0 = grid.x0, y0 = grid.y0, z0 = grid.z0, dx = grid.dx, dy = grid.dy, dz = grid.dz;
  for (int n = 0; n < count; ++n) {
    const particle_t& p = chunk.centred[n];
    Chunk::Derived& out = chunk.derived[n];
    const uint32_t voxel = p.i, line = voxel / row;
    const uint32_t i = voxel % row, j = line % rows, k = line / rows;
    out.position[0] = x0 + (i - 1.0 + (p.dx + 1.0) / 2) * dx;
    out.position[1] = y0 + (j - 1.0 + (p.dy + 1.0) / 2) * dy;
    out.position[2] = z0 + (k - 1.0 + (p.dz + 1.0) / 2) * dz;
    const double ux = p.ux, uy = p.uy, uz = p.uz, u2 = ux * ux + uy * uy + uz * uz;
    out.energy = static_cast<float>(u2 / (1 + std::sqrt(1 + u2)));
  }
}

// The fields that push the particle: each component of E is bilinear across its axis, and each of
// B is linear along it.
inline void sample_fields(const interpolator_t* cells, int count, Chunk& chunk) {
  for (int n = 0; n < count; ++n) {
    const particle_t& p = chunk.centred[n];
    const interpolator_t& c = cells[p.i];
    Chunk::Sample& out = chunk.samples[n];
    out.e[0] = (c.ex + p.dy * c.dexdy) + p.dz * (c.dexdz + p.dy * c.d2exdydz);
    out.e[1] = (c.ey + p.dz * c.deydz) + p.dx * (c.deydx + p.dz * c.d2eydzdx);
    out.e[2] = (c.ez + p.dx * c.dezdx) + p.dy * (c.dezdy + p.dx * c.d2ezdxdy);
    out.cb[0] = c.cbx + p.dx * c.dcbxdx;
    out.cb[1] = c.cby + p.dy * c.dcbydy;
    out.cb[2] = c.cbz + p.dz * c.dcbzdz;
  }
}

struct Field {
  std::string name;
  riffle_type type;
  const char* unit;
  riffle_column column;
  bool in_chunk;  // or else the column is the species' own array, from its first particle
};

inline std::vector<Field> fields_of(const species_t& species, const Settings& settings,
                                    const Chunk& chunk) {
  const Chunk::Derived& d = chunk.derived[0];
  const particle_t& p = chunk.centred[0];
  std::vector<Field> fields = {{"energy", RIFFLE_F32, "mc^2", {&d.energy, sizeof d}, true},
                               {"x", RIFFLE_F64, "", {&d.position[0], sizeof d}, true},
                               {"y", RIFFLE_F64, "", {&d.position[1], sizeof d}, true},
                               {"z", RIFFLE_F64, "", {&d.position[2], sizeof d}, true},
                               {"ux", RIFFLE_F32, "mc", {&p.ux, sizeof p}, true},
                               {"uy", RIFFLE_F32, "mc", {&p.uy, sizeof p}, true},
                               {"uz", RIFFLE_F32, "mc", {&p.uz, sizeof p}, true},
                               {"w", RIFFLE_F32, "", {&p.w, sizeof p}, true}};
  static_cast<void>(species);
#ifdef VPIC_GLOBAL_PARTICLE_ID
  static_assert(sizeof *species.p_id == 8, "VPIC's particle IDs are stored as u64");
  if (species.has_ids) fields.push_back({"id", RIFFLE_U64, "", {species.p_id, 8}, false});
#endif
#ifdef VPIC_PARTICLE_ANNOTATION
  const ptrdiff_t width = sizeof *species.p_annotation;
  for (int slot = 0; slot < species.has_annotation; ++slot) {
    fields.push_back({"annotation" + std::to_string(slot),
                      width == 4 ? RIFFLE_F32 : RIFFLE_F64,
                      "",
                      {species.p_annotation + slot, width * species.has_annotation},
                      false});
  }
#endif
  const auto add_vector = [&](const std::string& name, const float* components) {
    for (const char* axis : {"x", "y", "z"}) {
      fields.push_back({name + axis, RIFFLE_F32, "", {components++, sizeof(Chunk::Sample)}, true});
    }
  };
  if (settings.electric) add_vector("e", chunk.samples[0].e);
  if (settings.magnetic) add_vector("cb", chunk.samples[0].cb);
  return fields;
}

// Local. A failure is left for the end of the step to report on every rank.
inline void append(riffle_writer* writer, const species_t& species,
                   const interpolator_array_t& interpolators, const Settings& settings,
                   Chunk& chunk) {
  const std::vector<Field> fields = fields_of(species, settings, chunk);
  std::vector<riffle_column> columns(fields.size());
  // Momenta are half a step behind positions. Centring them in place and back would change the run.
  species_t copy = species;
  copy.p = chunk.centred;
  copy.max_np = kChunk;
  for (int first = 0; first < species.np; first += copy.np) {
    copy.np = species.np - first < kChunk ? species.np - first : kChunk;
    std::copy_n(species.p + first, copy.np, copy.p);
    center_p(&copy, &interpolators);
    derive(*species.g, copy.np, chunk);
    if (settings.electric || settings.magnetic) sample_fields(interpolators.i, copy.np, chunk);
    for (size_t i = 0; i < fields.size(); ++i) {
      const riffle_column& column = fields[i].column;
      const ptrdiff_t offset = fields[i].in_chunk ? 0 : first * column.stride;
      columns[i] = {static_cast<const char*>(column.data) + offset, column.stride};
    }
    if (riffle_append(writer, columns.data(), columns.size(), copy.np) != RIFFLE_OK) return;
  }
}

// ---- The job's datasets ----

struct Output {
  std::string path, species, options;
  Settings settings;
  riffle_writer* writer = nullptr;
  bool is_ours = false;     // this job has opened it before
  bool is_pending = false;  // its last step may not be durable yet
};

struct Job {
  std::map<std::string, Output> outputs;
  std::vector<Output*> open;  // the least recently used first, and so in one order on every rank
  bool closes_at_finalize = false;
};

// Never destroyed, since a deck may finalize MPI from an exit handler.
inline Job& job() {
  static Job* const instance = new Job;
  return *instance;
}

inline bool is_root() {
  int own_rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
  return own_rank == 0;
}

inline void report(const std::string& path, const std::string& message) {
  if (!is_root()) return;
  std::fprintf(stderr, "riffle: %s: %s\n", path.c_str(), message.c_str());
  std::fflush(stderr);
}

// Collective. The job's other steps are committed first.
inline void stop_job() {
  for (Output* output : job().open) {
    if (riffle_writer_close(output->writer) != RIFFLE_OK) report(output->path, riffle_last_error());
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// Collective. For mistakes in the deck or the job, which no later step would get past.
inline void refuse(const std::string& path, const std::string& message) {
  report(path, message);
  stop_job();
}

// For the status of a collective call.
inline riffle_status check(const Output& output, riffle_status status) {
  if (status == RIFFLE_OK) return status;
  report(output.path, riffle_last_error());
  if (!output.settings.continues) stop_job();
  return status;
}

// For the status of a local call, of which the other ranks know nothing.
inline void check_local(riffle_status status) {
  if (status == RIFFLE_OK) return;
  std::fprintf(stderr, "riffle: %s\n", riffle_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// Collective.
inline void close_output(Output& output) {
  std::vector<Output*>& open = job().open;
  open.erase(std::find(open.begin(), open.end(), &output));
  output.is_pending = false;
  riffle_writer* const writer = output.writer;
  output.writer = nullptr;
  check(output, riffle_writer_close(writer));
}

// A deck has no hook for the end of the run. But MPI_Finalize first deletes the attributes of
// MPI_COMM_SELF, while MPI still works.
inline void close_at_finalize() {
  if (job().closes_at_finalize) return;
  job().closes_at_finalize = true;
  const auto close_all = [](MPI_Comm, int, void*, void*) -> int {
    while (!job().open.empty()) close_output(*job().open.front());
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_all, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  MPI_Comm_free_keyval(&key);
}

// Nor has it one for a restart, and the step does not tell: a fresh run's first dump can come at
// any step. In doubt the start counts as fresh, which changes no dataset.
inline bool is_restored() {
  std::ifstream arguments("/proc/self/cmdline");
  for (std::string word; std::getline(arguments, word, '\0');) {
    if (word == "--restore") return static_cast<bool>(std::getline(arguments, word, '\0'));
  }
  return false;
}

// Those that riffle-replay gives a dataset of dumps, and the charge and mass, which dumps lack.
inline void set_attributes(riffle_writer* writer, const species_t& species) {
  const auto set = [&](const char* name, const std::vector<float>& values) {
    check_local(
        riffle_set_dataset_attribute(writer, name, RIFFLE_F32, values.data(), values.size()));
  };
  const grid_t& grid = *species.g;
  const std::string name = species.name;
  check_local(
      riffle_set_dataset_attribute(writer, "species", RIFFLE_TEXT, name.data(), name.size()));
  set("charge_to_mass", {species.q / species.m});
  set("dt", {grid.dt});
  set("cell_size", {grid.dx, grid.dy, grid.dz});
  set("cvac", {grid.cvac});
  set("eps0", {grid.eps0});
  set("species_charge", {species.q});
  set("species_mass", {species.m});
}

// Collective.
inline void open_output(Output& output, const species_t& species, const Chunk& chunk) {
  // Each writer holds memory, and a deck might name a new dataset at every step.
  const auto is_sibling = [&](const Output* other) { return other->species == output.species; };
  std::vector<Output*>& open = job().open;
  if (std::count_if(open.begin(), open.end(), is_sibling) >= 2) {
    close_output(**std::find_if(open.begin(), open.end(), is_sibling));
  }

  riffle_schema* schema = nullptr;
  riffle_options* options = nullptr;
  check_local(riffle_schema_create(&schema));
  check_local(riffle_options_create(&options));
  for (const Field& field : fields_of(species, output.settings, chunk)) {
    check_local(riffle_schema_add(schema, field.name.c_str(), field.type, field.unit));
  }
  for (const auto& option : output.settings.for_writer) {
    check_local(riffle_options_set(options, option.first.c_str(), option.second.c_str()));
  }
  // Without resume_after, so that going back to an early checkpoint costs a finished run no step.
  const bool appends = output.is_ours || is_restored();
  check_local(riffle_options_set(options, "if_exists", appends ? "append" : "error"));
  const riffle_status status =
      riffle_writer_open(MPI_COMM_WORLD, output.path.c_str(), schema, options, &output.writer);
  std::string failure = status == RIFFLE_OK ? "" : riffle_last_error();
  riffle_options_destroy(options);
  riffle_schema_destroy(schema);
  if (status == RIFFLE_EXISTS && failure.find("if_exists") != std::string::npos) {
    failure =
        "it holds an earlier run, and this job is a fresh start. Move or remove that run's "
        "datasets, or continue it with --restore and a checkpoint of its own";
  }
  if (status != RIFFLE_OK) return refuse(output.path, failure);

  output.is_ours = true;
  open.push_back(&output);
  close_at_finalize();
  set_attributes(output.writer, species);
}

// Collective. Gives the output for a path, with its writer open.
inline Output& use_output(const species_t& species, const std::string& path,
                          const std::string& options, const Chunk& chunk) {
  Output& output = job().outputs[path];
  if (!output.is_ours) {
    output.path = path;
    output.species = species.name;
    output.options = options;
    output.settings.for_writer = {{"key", "energy"}, {"weight", "w"}};
#ifdef VPIC_GLOBAL_PARTICLE_ID
    if (species.has_ids) output.settings.for_writer["id"] = "id";
#endif
    const std::string problem = set_options(options, output.settings);
    if (!problem.empty()) refuse(path, problem);
  } else if (output.species != species.name) {
    refuse(path, "it holds the species '" + output.species + "'; give '" + species.name +
                     "' a dataset of its own");
  } else if (output.options != options) {
    refuse(path, "its options were '" + output.options + "', and cannot change to '" + options +
                     "' within a job");
  }
  if (output.writer == nullptr) open_output(output, species, chunk);
  std::vector<Output*>& open = job().open;
  const auto place = std::find(open.begin(), open.end(), &output);
  std::rotate(place, place + 1, open.end());
  return output;
}

// Collective. Gives rank 0 the low and high x, y and z of the whole grid.
inline std::vector<double> box_bounds(const grid_t& grid) {
  const double dx = grid.dx, dy = grid.dy, dz = grid.dz;
  // With the low bounds negated, one maximum finds all six.
  double own[] = {-grid.x0, grid.x0 + dx * grid.nx, -grid.y0, grid.y0 + dy * grid.ny,
                  -grid.z0, grid.z0 + dz * grid.nz};
  std::vector<double> bounds(6);
  MPI_Reduce(own, bounds.data(), 6, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
  for (int low = 0; low < 6; low += 2) bounds[low] = -bounds[low];
  return bounds;
}

inline riffle_status dump(const species_t* all_species, const interpolator_array_t* interpolators,
                          const std::string& name, const std::string& path,
                          const std::string& options = "") {
  static Chunk chunk;
  std::string known;
  const species_t* species = all_species;
  for (; species != nullptr && name != species->name; species = species->next) {
    known.append(known.empty() ? "; the deck has " : ", ").append(species->name);
  }
  if (species == nullptr) {
    refuse(path, "there is no species '" + name + "'" + known);
    return RIFFLE_NOT_FOUND;
  }
  Output& output = use_output(*species, path, options, chunk);
  const grid_t& grid = *species->g;
  const std::vector<double> bounds = box_bounds(grid);

  const double now = grid.t0 + static_cast<double>(grid.dt) * static_cast<double>(grid.step);
  const riffle_status begun = check(output, riffle_begin_step(output.writer, grid.step, now));
  // The failure may be that of an earlier, asynchronous step, which need not cost this one too.
  if (begun != RIFFLE_OK &&
      (!output.is_pending || riffle_begin_step(output.writer, grid.step, now) != RIFFLE_OK)) {
    return begun;
  }
  check_local(riffle_set_step_attribute(output.writer, "box_bounds", RIFFLE_F64, bounds.data(), 6));
  append(output.writer, *species, *interpolators, output.settings, chunk);
  output.is_pending = output.settings.async;
  const riffle_status ended =
      check(output, (output.is_pending ? riffle_end_step_async : riffle_end_step)(output.writer));
  return ended != RIFFLE_OK ? ended : begun;
}

// Local. It cannot wait instead: decks let their ranks take turns at writing a checkpoint, and a
// collective call would then deadlock.
inline void warn_of_pending_steps() {
  for (const Output* output : job().open) {
    if (!output->is_pending) continue;
    report(output->path,
           "warning: a kill could lose steps that this checkpoint will not write again; call "
           "riffle_wait_for_dumps() before checkpt()");
  }
}

}  // namespace riffle_vpic

inline riffle_status riffle_wait_for_dumps() {
  riffle_status result = RIFFLE_OK;
  for (riffle_vpic::Output* output : riffle_vpic::job().open) {
    if (!output->is_pending) continue;
    output->is_pending = false;
    const riffle_status status = riffle_vpic::check(*output, riffle_wait(output->writer));
    if (status != RIFFLE_OK) result = status;
  }
  return result;
}

#define checkpt(...) (::riffle_vpic::warn_of_pending_steps(), checkpt(__VA_ARGS__))

#endif /* RIFFLE_VPIC_H */
