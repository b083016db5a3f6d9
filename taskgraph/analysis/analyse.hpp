#pragma once

#include "taskgraph/model/program.hpp"

namespace selvage {

/// Checks the declarations, drops what `saved` and the next step do not need, and plans exchanges
/// and storage. A refined grid needs `kernels`. The `rare` saves are those that some steps do not
/// write. Throws `DeclarationError`.
Program analyse(detail::Declarations& declarations, const std::vector<std::string>& saved,
                const ResamplingKernels& kernels = nullptr, Saves rare = {});

}  // namespace selvage
