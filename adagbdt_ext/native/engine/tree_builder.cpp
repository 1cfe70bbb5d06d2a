#include "engine/tree_builder.h"

#include <numeric>

#include "engine/monotone.h"

namespace adagbdt {
namespace {

PerNode<LeafSums> sums_over_workers(const Request& request, const Shape& shape,
                                    std::vector<LeafSums> leaves) {
  std::vector<double> flat;
  for (const LeafSums& leaf : leaves)
    flat.insert(flat.end(), {leaf.gradient, leaf.hessian, static_cast<double>(leaf.rows)});
  request.all_reduce(flat);
  for (size_t i = 0; i < leaves.size(); ++i)
    leaves[i] = {flat[3 * i], flat[3 * i + 1], static_cast<int64_t>(flat[3 * i + 2])};
  return node_sums(shape, std::move(leaves));
}

Outlook outlook_of(const Request& request, const std::vector<double>& gains, const RowSample& sample) {
  std::vector<double> sums{sample.hessian_mass(), sample.gradient_mass(), sample.most_gain()};
  request.all_reduce(sums);
  return {std::accumulate(gains.begin(), gains.end(), 0.0), sums[0], sums[1], sums[2]};
}

// Whether sending the rows of dropped leaves down the tree one by one beats routing all rows again. Where
// classes are nearly separated, a side with too little hessian may hold most of the table.
bool moves_few(const Pruned& pruned, const PerNode<LeafSums>& sums, double rows) {
  constexpr double kRoutedPerMoved = 20;
  double moved = 0;
  for (size_t leaf = 0; leaf < pruned.survivors.size(); ++leaf)
    moved += pruned.survivors[leaf] == RowLeaves::kDropped ? sums.leaves[leaf].rows : 0;
  return moved * kRoutedPerMoved < rows;
}

void restore_monotony(const Settings& settings, ValuedTree* tree) {
  if (settings.tree.monotone.empty()) return;
  std::vector<double> weights;
  for (const LeafSums& leaf : tree->sums.leaves) weights.push_back(leaf.hessian);
  enforce_monotone(tree->shape, settings.tree.monotone, settings.features, weights, &tree->values.leaves);
}

}  // namespace

ValuedTree TreeBuilder::build(const Request& request, const RowSample& sample,
                              const std::vector<int>& features, uint64_t key, Record* record) {
  watch_.lap();
  const Settings& settings = request.settings;
  if (sample.size_on_all_workers() == 0) return {};
  const BinTable* table = settings.own_grower ? request.backend.table() : nullptr;
  const DistinctRows* distinct = sample.exact() ? distinct_rows(request) : nullptr;
  PackedSample& packed = distinct ? merged_ : packed_;
  record->fast = distinct ? packed.merge(*distinct, sample, features, request.threads)
                          : table && packed.pack(*table, sample, features, request.threads,
                                                 reads_counts(*table, settings.tree, features));
  record->pack_seconds += watch_.lap();
  if (record->fast) {
    Shape shape = grower_.grow({*table, packed, settings.tree, features, key}, request.threads);
    record->grow_seconds += watch_.lap();
    return value(request, std::move(shape), sample, record);
  }
  GrownTree grown = request.backend.grow(sample, sample.size_on_all_workers() / request.bag_rows, features);
  record->grow_seconds += watch_.lap();
  if (!sample.exact()) return value(request, std::move(grown.shape), sample, record);
  ValuedTree tree{std::move(grown.shape)};
  tree.as_grown = true;
  tree.values.leaves = std::move(grown.leaf_values);
  for (int i = 0; i < tree.shape.size(); ++i) tree.gains.push_back(tree.shape[i].split.gain);
  tree.outlook = outlook_of(request, tree.gains, sample);
  return tree;
}

const DistinctRows* TreeBuilder::distinct_rows(const Request& request) {
  const BinTable* table = request.settings.own_grower ? request.backend.table() : nullptr;
  if (!table) return nullptr;
  if (!std::exchange(sought_distinct_, true)) distinct_ = find_distinct_rows(*table, request.threads);
  return distinct_ ? &*distinct_ : nullptr;
}

std::vector<LeafSums> TreeBuilder::route(const Request& request, const Shape& shape,
                                         const Gradients& gradients) {
  const BinTable* table = shape.leaves() <= RowLeaves::kMostVectorLeaves ? request.backend.table() : nullptr;
  return table ? leaves_.route(*table, shape, gradients, request.threads)
               : request.backend.route(shape, gradients, &leaves_);
}

ValuedTree TreeBuilder::value(const Request& request, Shape shape, const RowSample& sample, Record* record) {
  const Settings& settings = request.settings;
  // The sample's gradients differ from the request's if they were quantized.
  const bool as_searched = sample.exact() && !settings.quantisation.exact_leaves;
  const Gradients& gradients = as_searched ? sample.gradients() : request.gradients;
  std::optional<TreeSettings> unconstrained;
  if (!settings.basic_monotone) unconstrained.emplace(settings.tree).monotone.clear();
  const TreeSettings& rules = unconstrained ? *unconstrained : settings.tree;

  PerNode<LeafSums> sums = sums_over_workers(request, shape, route(request, shape, gradients));
  record->route_seconds += watch_.lap();
  Valuation valuation = evaluate(shape, sums, rules, settings.features);
  // A second round is rare: it takes a gain or a share that the moved rows lowered.
  for (bool first = true; !sample.exact(); first = false) {
    std::optional<Pruned> pruned = prune(shape, sums, valuation.gains, rules);
    if (!pruned) break;
    shape = std::move(pruned->shape);
    const BinTable* table =
        first && moves_few(*pruned, sums, request.bag_rows) ? request.backend.table() : nullptr;
    sums = sums_over_workers(
        request, shape,
        table ? leaves_.reroute(*table, shape, pruned->survivors, gradients, request.threads)
              : route(request, shape, gradients));
    valuation = evaluate(shape, sums, rules, settings.features);
  }

  ValuedTree tree{std::move(shape)};
  tree.sums = std::move(sums);
  tree.outlook = outlook_of(request, valuation.gains, sample);
  for (int node = ~tree.shape.size(); node < tree.shape.size(); ++node)
    tree.values[node] = valuation.nodes[node].value;
  for (int i = 0; i < tree.shape.size(); ++i) {
    const double factor = Steps::factor(settings.tree, tree.shape[i].split.feature, valuation.nodes[i].depth);
    tree.gains.push_back((valuation.gains[i] - rules.min_gain) * factor + rules.min_gain);
  }
  if (unconstrained) restore_monotony(settings, &tree);
  record->value_seconds += watch_.lap();
  return tree;
}

void TreeBuilder::guard_steps(const Request& request, ValuedTree* tree) {
  const Settings& settings = request.settings;
  std::vector<double>& values = tree->values.leaves;
  std::vector<int> doubted;
  std::vector<double> steps;
  for (int leaf = 0; leaf < tree->shape.leaves() && tree->shape.size() > 0; ++leaf) {
    if (is_trusted(settings.link, values[leaf] * settings.learning_rate)) continue;
    doubted.push_back(leaf);
    steps.push_back(values[leaf] * settings.learning_rate);
  }
  if (doubted.empty()) return;
  if (tree->as_grown)
    tree->sums = sums_over_workers(request, tree->shape, route(request, tree->shape, request.gradients));
  const GuardedRows rows{request.gradients, request.score, tree->outlook.most_gain / request.bag_rows,
                         log_flukes(request.options, settings.log_candidates)};
  shorten_steps(settings.link, rows, leaves_.rows_in(doubted, request.threads), &steps, request.all_reduce,
                request.threads);
  for (size_t i = 0; i < doubted.size(); ++i) values[doubted[i]] = steps[i] / settings.learning_rate;
  restore_monotony(settings, tree);
}

}  // namespace adagbdt
