// For benchmarks/many_threads.py.
#include "seam/api.h"
#include "support/simulation.h"

using namespace adagbdt;

API adagbdt_simulate_threads(int active, double* seconds_saved) {
  return guarded([&] {
    simulation::active = active;
    *seconds_saved = simulation::seconds_saved;
  });
}
