#include "seam/layout/bin_mapper.h"

#include <numeric>

// Exported from bin.cpp, though no header declares them.
namespace LightGBM {
std::vector<double> FindBinWithZeroAsOneBin(const double* values, const int* counts, int size, int max_bin,
                                            size_t rows, int min_data_in_bin,
                                            const std::vector<double>& forced);
bool NeedFilter(const std::vector<int>& rows_by_bin, int rows, int least_per_side, BinType type);
}  // namespace LightGBM

namespace adagbdt {
namespace {

// LightGBM takes a double and the next one for the same value, the larger.
void merge_neighbours(Tally* tally) {
  std::vector<double>& values = tally->values;
  const auto touch = [](double low, double high) {
    uint64_t a, b;
    std::memcpy(&a, &low, sizeof a), std::memcpy(&b, &high, sizeof b);
    return a - b + 1 <= 2;
  };
  size_t last = std::adjacent_find(values.begin(), values.end(), touch) - values.begin();
  if (last == values.size()) return;
  for (size_t i = last + 1; i < values.size(); ++i) {
    const int earlier = touch(values[last], values[i]) ? tally->counts[last] : (++last, 0);
    values[last] = values[i], tally->counts[last] = earlier + tally->counts[i];
  }
  values.resize(last + 1), tally->counts.resize(last + 1);
}

// Zero is listed even if it does not occur, unless all values lie to one side of it.
void add_zero(int zeros, Tally* tally) {
  const size_t at = edges_below(tally->values, 0), size = tally->values.size();
  if (zeros == 0 && size > 0 && (at == 0 || at == size)) return;
  tally->values.insert(tally->values.begin() + at, 0);
  tally->counts.insert(tally->counts.begin() + at, zeros);
}

// LightGBM rounds other categories, or warns of them.
bool plain_categories(const std::vector<double>& values) {
  constexpr double kSparsestNumbering = 100;
  return values.front() >= 0 &&
         values.back() < std::min<double>(kSparsestNumbering * values.size(), INT32_MAX) &&
         std::all_of(
             values.begin(), values.end(), [](double value) { return value == static_cast<int>(value); });
}

// These two return the rows of each bin.
std::vector<int> find_edges(const BinSettings& settings, const Tally& tally, int rows, int missing,
                            lgb::BinMapper* mapper) {
  std::vector<double>& edges = mapper->bin_upper_bound_;
  edges = lgb::FindBinWithZeroAsOneBin(tally.values.data(), tally.counts.data(), tally.values.size(),
                                       settings.max_bin - (missing > 0), rows - missing,
                                       settings.config.min_data_in_bin, settings.forced_edges);
  std::vector<int> rows_by_bin;
  rows_by_bin.reserve(edges.size() + 1);
  size_t next = 0;
  for (const double edge : edges) {
    int sum = 0;
    for (; next < tally.values.size() && !(edge < tally.values[next]); ++next) sum += tally.counts[next];
    rows_by_bin.push_back(sum);
  }
  mapper->missing_type_ = lgb::MissingType::None;
  if (missing > 0) {
    mapper->missing_type_ = lgb::MissingType::NaN;
    edges.push_back(lgb::MissingType::NaN);  // LightGBM files the enumerator, 2, as this bin's edge
    rows_by_bin.push_back(missing);
  } else if (settings.config.use_missing && settings.config.zero_as_missing && edges.size() != 2) {
    mapper->missing_type_ = lgb::MissingType::Zero;
  }
  return rows_by_bin;
}

// The commonest categories get bins, from 1: enough for 99% of the rows, and more while max_bin allows.
// Bin 0 takes the rest.
std::vector<int> choose_categories(const BinSettings& settings, const Tally& tally, int rows, int missing,
                                   lgb::BinMapper* mapper) {
  if (missing == rows) return {rows};
  std::vector<int> order(tally.values.size()), rows_by_bin{rows};
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return tally.counts[a] > tally.counts[b]; });
  const int enough = lgb::Common::RoundInt((rows - missing) * 0.99f);
  const size_t most_bins = std::min<size_t>(settings.max_bin, order.size() + (missing > 0));
  std::vector<int>& categories = mapper->bin_2_categorical_ = {-1};
  for (const int index : order) {
    const bool full = rows - rows_by_bin[0] >= enough && categories.size() >= most_bins;
    if (full || (tally.counts[index] < settings.config.min_data_in_bin && categories.size() > 2)) break;
    categories.push_back(tally.values[index]);
    rows_by_bin.push_back(tally.counts[index]);
    rows_by_bin[0] -= tally.counts[index];
  }
  for (size_t bin = 0; bin < categories.size(); ++bin) mapper->categorical_2_bin_[categories[bin]] = bin;
  const bool all = categories.size() > order.size() && missing == 0;
  mapper->missing_type_ = all ? lgb::MissingType::None : lgb::MissingType::NaN;
  return rows_by_bin;
}

}  // namespace

std::unique_ptr<lgb::BinMapper> find_bins(const BinSettings& settings, ColumnSample* sample) {
  const lgb::Config& config = settings.config;
  const lgb::BinType type = settings.categorical ? lgb::CategoricalBin : lgb::NumericalBin;
  Tally& tally = sample->tally;
  const int rows = sample->rows, missing = config.use_missing && !config.zero_as_missing ? tally.nans : 0;
  merge_neighbours(&tally);
  add_zero(rows - sample->nonzero.size + tally.nans - missing, &tally);

  auto mapper = std::make_unique<lgb::BinMapper>();
  if (settings.categorical && !plain_categories(tally.values)) {
    std::vector<double> values = sample->values();
    mapper->FindBin(values.data(), values.size(), rows, settings.max_bin, config.min_data_in_bin,
                    settings.least_per_side, config.feature_pre_filter, type, config.use_missing,
                    config.zero_as_missing, settings.forced_edges);
    return mapper;
  }
  const auto find = settings.categorical ? choose_categories : find_edges;
  const std::vector<int> rows_by_bin = find(settings, tally, rows, missing, mapper.get());
  mapper->bin_type_ = type;
  mapper->min_val_ = tally.values.front(), mapper->max_val_ = tally.values.back();
  mapper->num_bin_ = rows_by_bin.size();
  mapper->is_trivial_ =
      rows_by_bin.size() < 2 ||
      (config.feature_pre_filter && lgb::NeedFilter(rows_by_bin, rows, settings.least_per_side, type));
  if (mapper->is_trivial_) return mapper;
  // The bin that is not stored is zero's, unless another holds most of the rows.
  const auto share = [&](int bin) { return static_cast<double>(rows_by_bin[bin]) / rows; };
  const int fullest = std::max_element(rows_by_bin.begin(), rows_by_bin.end()) - rows_by_bin.begin();
  mapper->default_bin_ = mapper->ValueToBin(0);
  mapper->most_freq_bin_ = share(fullest) >= lgb::kSparseThreshold ? fullest : mapper->default_bin_;
  mapper->sparse_rate_ = share(mapper->most_freq_bin_);
  return mapper;
}

Binner binner_like(const lgb::BinMapper& mapper, bool floats) {
  if (mapper.bin_type() == lgb::CategoricalBin) {
    const std::vector<int>& categories = mapper.bin_2_categorical_;
    return Binner::categorical({categories.begin() + 1, categories.end()});
  }
  // The last bin of numbers has no upper edge, and NaN's bin follows it.
  const std::vector<double>& edges = mapper.bin_upper_bound_;
  const int unbounded = 1 + (mapper.missing_type() == lgb::MissingType::NaN);
  return Binner::numeric({edges.begin(), edges.end() - unbounded}, mapper.ValueToBin(NAN), floats);
}

}  // namespace adagbdt
