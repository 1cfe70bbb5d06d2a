// A trial run of reset_parameter. LightGBM stores new parameters, and frees the old objective, before the
// last of its checks and of ours, so a refusal by one of those must come first.
#include "boosting/gbdt.h"
#include "sampling/options.h"
#include "seam/api.h"
#include "seam/layout/host.h"

using namespace adagbdt;

API adagbdt_configure(void* booster, const Options* options);

namespace {

void require(bool holds, const std::string& message) {
  if (!holds) throw std::runtime_error(message);
}

void check_as_lightgbm_will(const Host& host, const lgb::Config& config, bool new_objective) {
  const lgb::Dataset& data = host.data();
  const size_t columns = data.num_total_features();
  for (const auto& [name, size] :
       {std::pair("monotone_constraints", config.monotone_constraints.size()),
        std::pair("feature_contri", config.feature_contri.size()),
        std::pair("cegb_penalty_feature_lazy", config.cegb_penalty_feature_lazy.size()),
        std::pair("cegb_penalty_feature_coupled", config.cegb_penalty_feature_coupled.size())}) {
    require(size == 0 || size == columns,
            std::string(name) + " needs a value for each of the " + std::to_string(columns) + " features");
  }
  std::unique_ptr<lgb::ObjectiveFunction> created;
  if (new_objective) created.reset(lgb::ObjectiveFunction::CreateObjectiveFunction(config.objective, config));
  if (created) created->Init(data.metadata(), data.num_data());
  const lgb::ObjectiveFunction* objective = new_objective ? created.get() : host.objective();
  if (!objective) return;
  require(objective->NumModelPerIteration() == host.trees_per_iteration(),
          "Cannot change the number of trees per round during training");
  // With a new objective, LightGBM looks at the old constraints too.
  const bool monotone = !config.monotone_constraints.empty() || !host.config().monotone_constraints.empty();
  require(!(monotone && objective->IsRenewTreeOutput()),
          std::string("Cannot use monotone_constraints with the objective ") + objective->GetName());
}

}  // namespace

// Changes nothing, and fails if `parameters` and `options` would be refused after a part was applied.
API adagbdt_rehearse_reset(void* booster, const char* parameters, const Options* options,
                           const Options* present_options) {
  return guarded([&] {
    const Host host(booster);
    const auto given = lgb::Config::Str2Map(parameters);
    lgb::Config config = *host.api_config_;
    config.Set(given);
    check_as_lightgbm_will(host, config, given.count("objective"));

    lgb::Config& in_force = *host.gbdt().config_;
    std::swap(in_force, config);
    const char* refusal = adagbdt_configure(booster, options);
    std::swap(in_force, config);
    if (refusal) throw std::runtime_error(refusal);
    adagbdt_configure(booster, present_options);
  });
}
