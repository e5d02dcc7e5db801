#pragma once

namespace pleat {

/// Sets the number of threads for all later evaluations, up to 1,024. Results do not depend on it.
void set_num_threads(int count);
/// By default, OpenMP's default within the CPU quota. Always 1 in a build without OpenMP.
int num_threads();

}  // namespace pleat
