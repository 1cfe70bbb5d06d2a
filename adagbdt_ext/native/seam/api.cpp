// The C functions that adagbdt_ext/_native.py calls.
#include "seam/api.h"

#include "sampling/size_rules.h"
#include "seam/learner.h"
#include "support/random.h"

using namespace adagbdt;

namespace {

Learner* find_learner(void* booster) { return dynamic_cast<Learner*>(Host(booster).learner().get()); }

Learner& learner_of(void* booster) {
  if (Learner* learner = find_learner(booster)) return *learner;
  throw std::runtime_error("this booster is not training with adagbdt");
}

}  // namespace

API adagbdt_kernels(const char** name) {
  return guarded([&] { *name = name_of(kernel_set()); });
}

API adagbdt_layouts(const char** options, const char** record) {
  return guarded([&] { *options = Options::kLayout, *record = Record::kLayout; });
}

API adagbdt_bound(const Options* options, double accuracy, double* rows) {
  return guarded([&] { *rows = bound_rows(*options, accuracy, 0); });
}

// Installs the learner, or gives the installed one new options.
API adagbdt_configure(void* booster, const Options* options) {
  return guarded([&] {
    if (Learner* learner = find_learner(booster)) return learner->set_options(*options);
    const Host host(booster);
    host.learner() = std::make_unique<Learner>(host, *options);
  });
}

// `bins` is (columns, rows), zeroed by the caller.
API adagbdt_sample_bins(void* booster, int rows, float* bins) {
  return guarded([&] { learner_of(booster).data().sample_bins(rows, bins); });
}

API adagbdt_set_leverage(void* booster, const double* by_column) {
  return guarded([&] { learner_of(booster).set_leverage(by_column); });
}

// -1 if the booster is not training with adagbdt.
API adagbdt_history_size(void* booster, int* size) {
  return guarded([&] {
    Learner* learner = find_learner(booster);
    *size = learner ? static_cast<int>(learner->history().entries().size()) : -1;
  });
}

// `columns`, one bit each, stays valid until the next update.
API adagbdt_history_entry(void* booster, int index, Record* record, const uint8_t** columns) {
  return guarded([&] {
    const History::Entry& entry = learner_of(booster).history().entries().at(index);
    *record = entry.record;
    *columns = entry.columns->data();
  });
}

// One draw outside any booster. `weights`, zeroed by the caller, gets 1/q for each row drawn.
API adagbdt_draw(const Options* options, const float* g, const float* h, int rows, double leaf_value,
                 uint64_t seed, int threads, float* weights) {
  return guarded([&] {
    const AllReduce alone = [](std::vector<double>&) {};
    const Gradients gradients{g, h, rows};
    Demand demand{static_cast<double>(rows), bound_rows(*options, 0.5, rows)};
    demand.leaf_value = leaf_value;
    RowSample sample;
    sample.draw(plan_lottery(options->row_sampling, demand, gradients, derive_key(seed, 0), alone, threads),
                gradients, alone, threads);
    sample.for_each_block(threads, [&](Block block, const DrawnBlock& drawn, int) {
      for (int i = 0; i < drawn.size; ++i) weights[block.begin + drawn.offset[i]] = drawn.weight[i];
    });
  });
}
