#include "scoring/ranking_losses.h"

#include <cmath>

#include "kernels/ranking.h"
#include "support/buffer.h"

namespace adagbdt {
namespace {

// One thread's room for a query at a time.
class alignas(64) PairPuller {
 public:
  // False if the query is left undone.
  bool differentiate(const Lambdarank& loss, double inverse_best_dcg, const float* label, const double* score,
                     int size, float* g, float* h) {
    constexpr double kWidestSpread = 80;
    if (!order_by_score(score, size, &rows_)) return false;
    const double best = score[rows_.front()], spread = best - score[rows_.back()];
    if (!(spread * loss.sigmoid <= kWidestSpread)) return false;
    make_room(size);
    for (int place = 0; place < size; ++place) {
      const int row = rows_[place];
      score_[place] = static_cast<float>(score[row] - best + spread / 2);
      label_[place] = label[row];
      gain_[place] = static_cast<float>(loss.gains[static_cast<int>(label[row])]);
    }
    const float pulls = ranking_kernels().pull_pairs(
        {size, std::min(size - 1, loss.truncation), static_cast<float>(loss.sigmoid),
         loss.normalised && spread > 0, score_.data(), label_.data(), gain_.data(), discount_.data(),
         odds_.data(), g_.data(), h_.data()});
    double scale = loss.sigmoid * inverse_best_dcg;
    if (const double total = 2 * scale * pulls; loss.normalised && total > 0)
      scale *= std::log2(1 + total) / total;
    const auto g_scale = static_cast<float>(scale), h_scale = static_cast<float>(scale * loss.sigmoid);
    for (int place = 0; place < size; ++place) {
      g[rows_[place]] = g_[place] * g_scale;
      h[rows_[place]] = h_[place] * h_scale;
    }
    return true;
  }

 private:
  void make_room(int size) {
    const size_t room = size + RankedRows::kOverrun;
    if (room <= discount_.size()) return;
    for (std::vector<float>* values : {&score_, &label_, &gain_, &odds_, &g_, &h_}) values->resize(room);
    while (discount_.size() < room)
      discount_.push_back(static_cast<float>(1 / std::log2(2.0 + discount_.size())));
  }

  std::vector<int> rows_;
  std::vector<float> score_, label_, gain_, discount_, odds_, g_, h_;  // by place
};

// Calls body(rows, thread) to fill in each query's gradients, and weighs them.
template <typename Body>
void for_each_query(const Queries& queries, const float* weight, float* g, float* h, int threads,
                    const Body& body) {
  for_tasks(threads, queries.runs(), [&](int run, int thread) {
    queries.for_each_in(run, [&](Block query) {
      if (query.size > 0) body(query, thread);
      if (!weight) return;
      for (int row = query.begin; row < query.begin + query.size; ++row)
        g[row] *= weight[row], h[row] *= weight[row];
    });
  });
}

}  // namespace

void lambdarank_gradients(const Lambdarank& loss, const Targets& targets, const double* score, float* g,
                          float* h, int threads) {
  std::vector<PairPuller> pullers(threads);
  for_each_query(loss.queries, targets.weight, g, h, threads, [&](Block query, int thread) {
    const int at = query.begin;
    std::vector<double> biased;
    if (const auto& biases = loss.biases) {
      biased.assign(score + at, score + at + query.size);
      for (int i = 0; i < query.size; ++i) biased[i] += biases->bias[biases->position[at + i]];
    }
    const double* own = loss.biases ? biased.data() : score + at;
    if (!pullers[thread].differentiate(loss, loss.inverse_best_dcg[query.index], targets.label + at, own,
                                       query.size, g + at, h + at))
      loss.otherwise(query.index, own, g + at, h + at);
  });
}

void xendcg_gradients(const Xendcg& loss, const Targets& targets, const double* score, float* g, float* h,
                      int threads) {
  std::vector<Buffer<double>> rooms(threads);
  for_each_query(loss.queries, targets.weight, g, h, threads, [&](Block query, int thread) {
    const int at = query.begin;
    if (query.size == 1) return void(g[at] = h[at] = 0);
    double* room = rooms[thread].reserve(size_t{3} * query.size);
    loss.draw(query.index, query.size, room);
    ranking_kernels().xendcg(score + at, targets.label + at, query.size, room, g + at, h + at);
  });
}

}  // namespace adagbdt
