// An input of files that are trees of groups and datasets. openPMD and H5Part differ only in where
// steps and species lie, and in what a group's columns are.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "formats/import/common/input_file.h"
#include "formats/import/tree/tree_parts.h"

namespace riffle::importing {

class TreeInput : public Input {
 public:
  void read(size_t index, Share share, Batcher& out) final;

 protected:
  TreeInput(std::string format, InputOptions options);

  // Collective. Fills in the contents, which lack steps only if no file has any.
  void survey(const std::vector<InputFile>& files, const Team& team);

  // The number, file and group of each step in a file.
  virtual std::vector<TreePart> list_steps(const std::string& file) const = 0;
  virtual TreeNode open_root(const TreePart& part) const = 0;
  // The name "" stands for particles that belong to no species.
  virtual std::vector<std::string> list_species(const TreeNode& root,
                                                const TreePart& part) const = 0;
  // Where a step that Riffle exported is no longer as it was written, or else "".
  virtual std::string find_edit(const TreeNode& /*root*/, const TreePart& /*part*/) const {
    return "";
  }
  virtual std::string choose(const std::set<std::string>& present) const = 0;
  // Opens the particles of species_.
  virtual std::unique_ptr<TreeParticles> open(const TreeNode& root, const TreePart& part) const = 0;

  InputOptions options_;
  std::string species_;
  bool is_edited_ = false;  // in any step, since all must be read in the same units

 private:
  void survey_parts(TreeSteps& steps, const Team& team,
                    const std::function<void(const TreeNode& root, TreePart& part)>& work) const;
  TreeSteps find_steps(const std::vector<InputFile>& files, const Team& team);
  void keep_species(TreeSteps& steps, const Team& team);
  TreeSteps outline_steps(TreeSteps steps, const Team& team);
  void fill_contents(TreeSteps&& steps, const Team& team);
  void read_part(const TreePart& part, Interval rows, Batcher& out) const;

  std::vector<std::vector<TreePart>> steps_;
  std::vector<Field> columns_;  // in the order of the schema, under the names that the files give
};

}  // namespace riffle::importing
