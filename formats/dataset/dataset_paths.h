// What a path that someone gave has to do with datasets. Only the operating system sees through
// links and mounts, so these ask it directly.
#pragma once

#include <filesystem>

namespace riffle {

bool is_same(const std::filesystem::path& one, const std::filesystem::path& other);

// Steps without a catalog are a damaged dataset, and opening it says how to repair it.
bool is_dataset(const std::filesystem::path& path);

// The dataset whose catalog or step this is, or lies in; otherwise empty. Other files that people
// keep in a dataset's directory are no part of it.
std::filesystem::path dataset_around(const std::string& given);

// Fails if writing a copy to `output` could harm the dataset. `verb` says what makes the copy.
void refuse_own_output(std::string_view verb, const std::string& dataset,
                       const std::string& output);

}  // namespace riffle
