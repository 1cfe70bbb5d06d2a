// The C functions behind adagbdt_ext/shard_metrics.py.
#include <LightGBM/metric.h>
#include <LightGBM/network.h>

#include "boosting/gbdt.h"
#include "seam/api.h"
#include "seam/layout/host.h"

using namespace adagbdt;

// `all` gets each worker's `bytes` bytes in turn.
API adagbdt_gather(char* own, int64_t bytes, char* all) {
  return guarded([&] {
    const int workers = lgb::Network::num_machines();
    if (bytes * workers > std::numeric_limits<lgb::comm_size_t>::max()) {
      throw std::runtime_error(
          "adagbdt: this metric needs the scores of all validation rows on every worker, and they exceed "
          "2 GB. Use fewer rows, or a metric that is a mean over rows.");
    }
    if (workers > 1) return lgb::Network::Allgather(own, static_cast<lgb::comm_size_t>(bytes), all);
    std::copy_n(own, bytes, all);
  });
}

// `scores` is (classes, rows).
API adagbdt_validation_scores(void* booster, int index, double* scores) {
  return guarded([&] {
    const auto& own = Host(booster).gbdt().valid_score_updater_.at(index)->score_;
    std::copy(own.begin(), own.end(), scores);
  });
}

// One of LightGBM's metrics on rows that are in no Dataset. `weights` may be null.
API adagbdt_evaluate(void* booster, const char* name, int rows, const float* labels, const float* weights,
                     const double* scores, double* value) {
  return guarded([&] {
    const Host host(booster);
    lgb::Metadata fields;
    fields.Init(rows, -1, -1);
    fields.SetLabel(labels, rows);
    if (weights) fields.SetWeights(weights, rows);
    const std::unique_ptr<lgb::Metric> metric(lgb::Metric::CreateMetric(name, host.config()));
    metric->Init(fields, rows);
    *value = metric->Eval(scores, host.objective())[0];
  });
}
