// `riffle top` and `riffle quantile`: records and values by their rank in a step.
#include "apps/riffle/commands.h"
#include "apps/riffle/question.h"

namespace riffle::cli {

void run_top(const TopArguments& arguments) {
  Question question(arguments);
  api::Query& query = question.query();
  question.write_rows(arguments.by ? query.top_by(*arguments.by, arguments.count, arguments.lowest)
                                   : query.top(arguments.count, arguments.lowest));
  question.conclude();
}

void run_quantile(const QuantileArguments& arguments) {
  Question question(arguments);
  api::Options options;
  if (arguments.field) options.set("field", *arguments.field);
  if (arguments.weight) options.set("weight", *arguments.weight);
  question.write_rows(question.query().quantiles(arguments.fractions, options));
  question.conclude();
}

}  // namespace riffle::cli
