// Creates a booster without setting up LightGBM's learner in earnest, since ours replaces it. That set-up
// times two kinds of histogram, visits every row of every sparse column, and fills a histogram for each leaf.
#include <LightGBM/c_api.h>
#include <LightGBM/network.h>

#include <cstring>
#include <deque>

#include "boosting/gbdt.h"
#include "seam/api.h"
#include "seam/layout/host.h"

using namespace adagbdt;

namespace {

// An object's bytes, which share all that it owns and never free it.
template <typename T>
class Alias {
 public:
  explicit Alias(const T& original) { std::memcpy(bytes_, static_cast<const void*>(&original), sizeof(T)); }
  T* get() { return std::launder(reinterpret_cast<T*>(bytes_)); }

 private:
  alignas(T) unsigned char bytes_[sizeof(T)];
};

// The Dataset as if no group were multi-valued. The Dataset itself must not change, as other threads may
// be using it, and the pointers that objectives and metrics keep must lead to its own labels.
class Disguise {
 public:
  explicit Disguise(const lgb::Dataset& data) : data_(data) {
    Groups groups;
    groups.reserve(data.feature_groups_.size());
    for (const auto& group : data.feature_groups_) groups_.emplace_back(*group).get()->is_multi_val_ = false;
    for (Alias<lgb::FeatureGroup>& group : groups_) groups.emplace_back(group.get());
    new (&get()->feature_groups_) Groups(std::move(groups));
  }
  Disguise(const Disguise&) = delete;
  ~Disguise() {
    for (auto& group : get()->feature_groups_) group.release();
    get()->feature_groups_.~Groups();
  }

  lgb::Dataset* get() { return data_.get(); }

 private:
  using Groups = std::vector<std::unique_ptr<lgb::FeatureGroup>>;
  Alias<lgb::Dataset> data_;
  std::deque<Alias<lgb::FeatureGroup>> groups_;
};

}  // namespace

// As LGBM_BoosterCreate, but the booster has no learner until adagbdt_configure.
API adagbdt_create_booster(void* dataset, const char* parameters, void** booster) {
  return guarded([&] {
    const bool alone = lgb::Network::num_machines() <= 1;  // workers may not limit the pool
    std::string cheap = alone ? "force_col_wise=true histogram_pool_size=1e-9" : "force_col_wise=true", held;
    for (const std::string& setting : lgb::Common::Split(parameters, " \t\n\r")) {
      const std::string name = setting.substr(0, setting.find('='));
      const bool pool = name == "histogram_pool_size" || name == "hist_pool_size";
      (name == "force_col_wise" || name == "force_row_wise" || (pool && alone) ? held : cheap) +=
          ' ' + setting;
    }
    const auto given = lgb::Config::Str2Map(held.c_str());
    lgb::Config own;
    lgb::Config::GetBool(given, "force_col_wise", &own.force_col_wise);
    lgb::Config::GetBool(given, "force_row_wise", &own.force_row_wise);
    lgb::Config::GetDouble(given, "histogram_pool_size", &own.histogram_pool_size);
    if (own.force_col_wise && own.force_row_wise)
      throw std::runtime_error("force_col_wise and force_row_wise cannot both be true");

    const auto& data = *static_cast<const lgb::Dataset*>(dataset);
    Disguise disguise(data);
    if (LGBM_BoosterCreate(disguise.get(), cheap.c_str(), booster) != 0)
      throw std::runtime_error(LGBM_GetLastError());
    const Host host(*booster);
    host.learner().reset();
    host.repoint(data);
    for (lgb::Config* config : host.configs()) {
      config->force_col_wise = own.force_col_wise;
      config->force_row_wise = own.force_row_wise;
      if (alone) config->histogram_pool_size = own.histogram_pool_size;
    }
  });
}
