// What an openPMD export takes from the dataset, apart from its rows.
#pragma once

#include "apps/riffle/question.h"

namespace riffle::cli {

// The dataset must outlive the result.
std::unique_ptr<exporting::TableWriter> open_openpmd_output(
    const QuestionArguments& arguments, const api::Dataset& dataset, const api::Query& query,
    const std::vector<exporting::Column>& columns);

}  // namespace riffle::cli
