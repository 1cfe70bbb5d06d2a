#include "seam/bagging.h"

namespace adagbdt {

Bagger::Bagger(const Host& host) : host_(host) {
  is_use_subset_ = false;
  ResetSampleConfig(&host.config(), true);
}

void Bagger::ResetSampleConfig(const lgb::Config* config, bool new_data) {
  bag_data_cnt_ = host_.data().num_data();
  const std::tuple parameters{config->bagging_fraction, config->pos_bagging_fraction,
                              config->neg_bagging_fraction, config->bagging_freq, config->bagging_by_query};
  if (new_data || parameters != parameters_) bag_.reset();
  parameters_ = parameters;
}

void Bagger::Bagging(int iteration, lgb::TreeLearner*, float*, float*) {
  const lgb::Config& config = host_.config();
  const lgb::Metadata& rows = host_.data().metadata();
  // Only a binary objective counts positive rows, so the others ignore the two class fractions.
  const bool by_label = (config.pos_bagging_fraction < 1 || config.neg_bagging_fraction < 1) &&
                        host_.objective() && host_.objective()->NumPositiveData() > 0;
  if (config.bagging_freq <= 0 || (config.bagging_fraction >= 1 && !by_label)) return bag_.reset();
  if (bag_ && iteration % config.bagging_freq != 0) return;
  BagSettings settings{config.bagging_seed, config.bagging_fraction};
  if (config.bagging_by_query) {
    settings.query_starts = rows.query_boundaries();
    settings.queries = rows.num_queries();
  } else if (by_label) {
    settings = {config.bagging_seed, config.neg_bagging_fraction, rows.label(), config.pos_bagging_fraction};
  }
  if (!bag_) bag_.emplace();
  bag_->draw(settings, host_.data().num_data(), OMP_NUM_THREADS());
}

}  // namespace adagbdt
