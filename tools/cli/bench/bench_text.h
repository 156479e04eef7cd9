#ifndef MHICS_TOOLS_CLI_BENCH_BENCH_TEXT_H_
#define MHICS_TOOLS_CLI_BENCH_BENCH_TEXT_H_

#include <ostream>

#include "mhics/tools/bench/service_bench.h"

namespace mhics::cli {

// Each leaves out what was not measured.
void PrintBenchTables(const bench::Plan& plan, const bench::Figures& figures, std::ostream& out);
void PrintBenchJson(const bench::Plan& plan, const bench::Figures& figures, std::ostream& out);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_BENCH_BENCH_TEXT_H_
