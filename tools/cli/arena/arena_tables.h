#ifndef MHICS_TOOLS_CLI_ARENA_ARENA_TABLES_H_
#define MHICS_TOOLS_CLI_ARENA_ARENA_TABLES_H_

#include <ostream>

#include "mhics/tools/arena/experiment.h"

namespace mhics::cli {

// The score by hour for one seed, and the last quarter for any number. With `show_rules`, so many
// rules for each motivation of each contender's first brain.
void PrintArenaTables(const arena::Experiment& experiment, const arena::Outcomes& outcomes,
                      int show_rules, std::ostream& out);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_ARENA_ARENA_TABLES_H_
