// An input of HDF5 files. openPMD and H5Part differ only in where steps and species lie, and in
// what a group's columns are.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "formats/import/common/input_file.h"
#include "formats/import/hdf5/hdf5_parts.h"

namespace riffle::importing {

class Hdf5Input : public Input {
 public:
  void read(size_t index, Share share, Batcher& out) final;

 protected:
  Hdf5Input(std::string format, InputOptions options);

  // Collective. Fills in the contents, which lack steps only if no file has any.
  void survey(const std::vector<InputFile>& files, const Team& team);

  // The number, file and group of each step in a file.
  virtual std::vector<Hdf5Part> list_steps(const Hdf5Node& root) const = 0;
  // The name "" stands for particles that belong to no species.
  virtual std::vector<std::string> list_species(const Hdf5Node& root,
                                                const Hdf5Part& part) const = 0;
  virtual std::string choose(const std::set<std::string>& present) const = 0;
  // Opens the particles of species_.
  virtual std::unique_ptr<Hdf5Particles> open(const Hdf5Node& root, const Hdf5Part& part) const = 0;

  InputOptions options_;
  std::string species_;

 private:
  Hdf5Steps find_steps(const std::vector<InputFile>& files, const Team& team);
  void keep_species(Hdf5Steps& steps, const Team& team);
  Hdf5Steps outline_steps(Hdf5Steps steps, const Team& team);
  void fill_contents(Hdf5Steps&& steps, const Team& team);
  void read_part(const Hdf5Part& part, Interval rows, Batcher& out) const;

  std::vector<std::vector<Hdf5Part>> steps_;
  std::vector<Field> columns_;  // in the order of the schema, under the names that the files give
};

}  // namespace riffle::importing
