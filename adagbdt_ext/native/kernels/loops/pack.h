// Copying the drawn rows into the layout that growth reads.
#pragma once

#include "kernels/kernels.h"
#include "kernels/loops/lanes.h"
#include "support/random.h"

namespace adagbdt {
namespace {

// Rounds away from zero with the probability of the fraction, which keeps sums unbiased and whole numbers
// exact. The top 16 of `bits` are random.
inline Words round_randomly(Floats value, Words bits) {
  constexpr float kRounder = 0x1.8p23f;  // adding it leaves the nearest whole number in the low bits
  const Integers whole = truncated(value);
  const Floats rest = value - as_floats(whole) + as_floats(Integers(bits) >> 16) * 0x1p-16f;
  return Words(whole) + (Words(rest + kRounder) - bit_cast<uint32_t>(kRounder));
}

QuantisedTotals quantise(const DrawnBlock& block, float gradient_scale, float hessian_scale, uint64_t key,
                         int first_row, Pair* __restrict pairs, uint32_t* __restrict weights) {
  constexpr float kFewSteps = 4;
  constexpr int kAhead =
      256;  // rows between asking for the memory that other cores last read, and writing it
  constexpr int kHalf = kWordLanes / 2;
  const Words lane = lane_numbers<uint32_t>(), zipped = lane / 2 + lane % 2 * kWordLanes;
  Words gradient{}, hessian{};
  Integers coarse{};
  Floats variance{};
  const int size = block.size;
  for_lanes(size, [&](int i, int count) __attribute__((always_inline)) {
    for (int j = 0; j < kWordLanes; j += 8) prefetch_to_write(pairs + i + j, kAhead * sizeof *pairs);
    if (weights) prefetch_to_write(weights + i, 0);  // for the loop below
    const Words bits = tickets(key, first_row + load<Words>(block.offset + i));
    const Floats g = load_first(count, block.gradient + i) * gradient_scale;
    const Floats h = load_first(count, block.hessian + i) * hessian_scale;
    const Words high = round_randomly(g, bits), low = round_randomly(h, bits << 16);
    store_first(lesser(count, kHalf), pairs + i, __builtin_shuffle(low, high, zipped));
    if (count > kHalf)
      store_first(count - kHalf, pairs + i + kHalf, __builtin_shuffle(low, high, zipped + kHalf));
    gradient += high, hessian += low;
    variance += h * h * (1 - 1 / greater(splat(1.f), load_first(count, block.weight + i)));
    // Magnitudes order as their bits do, and taking 1 from those of 0 makes it the largest.
    coarse -= lesser(Words(magnitudes(g)) - 1, Words(magnitudes(h)) - 1) < bit_cast<uint32_t>(kFewSteps) - 1;
  });
  int64_t weight = 0;
  for (int i = 0; weights && i < size; ++i)
    weight += weights[i] = static_cast<int32_t>(lesser(block.weight[i] * kWeightUnit + 0.5f, 0x1p30f));
  return {Pair{total_of(gradient)} << 32 | total_of(hessian), weight, total_of(coarse), total_of(variance)};
}

void list_rows(const uint64_t* kept, int n, int first_row, uint32_t* __restrict rows) {
  alignas(64) int32_t offsets[kBlockRows + 16];
  const int count = set_positions(kept, n, offsets);
  for (int i = 0; i < count; i += 16) prefetch_to_write(rows + i, count * sizeof *rows);  // the next block's
  for (int i = 0; i < count; ++i) rows[i] = first_row + offsets[i];
}

// The kept rows of one block, as the choices that take them from any one-byte column.
class BlockChoice {
 public:
  BlockChoice(const uint64_t* kept, int n, const DrawnBlock& block)
      : block_(block), words_(kCanShuffle ? n / 64 : 0) {
    places_[0] = 0;
    for (size_t i = 0; i < words_ * kPerWord; ++i) {
      const uint64_t mask = bits_from(kept, i * ByteChoice::kRows) & ~uint64_t{0} >> (64 - ByteChoice::kRows);
      choices_[i].choose(mask);
      places_[i + 1] = places_[i] + __builtin_popcountll(mask);
    }
    safe_ = words_;
    while (safe_ > 0 && static_cast<int>(places_[safe_ * kPerWord - 1]) + ByteChoice::kRows > block.size)
      --safe_;
  }

  // Also fetches the block at each of `later`. Memory is fastest with two such streams.
  template <int kColumns>
  void copy(const ColumnData* columns, const ColumnData* out, const void* const* later) const {
    const uint8_t* from[kColumns];
    uint8_t* to[kColumns];
    const void* ahead[kColumns];
    for (int c = 0; c < kColumns; ++c) {
      from[c] = static_cast<const uint8_t*>(columns[c].data), ahead[c] = later[c];
      to[c] = static_cast<uint8_t*>(const_cast<void*>(out[c].data));
    }
    const size_t size = block_.size, safe = safe_, words = words_, done = places_[safe * kPerWord],
                 whole = places_[words * kPerWord];
    const auto copy_word = [&](size_t word, int c, uint8_t* start, size_t first) {
      prefetch_beyond(ahead[c], 64 * word);
      for (size_t i = word * kPerWord, part = 0; part < kPerWord; ++part, ++i)
        choices_[i].copy(from[c] + i * ByteChoice::kRows, start + (places_[i] - first));
    };
    for (size_t word = 0; word < safe; ++word) {
      for (int c = 0; c < kColumns; ++c) {
        prefetch_to_write(to[c] + places_[word * kPerWord], size);  // where the next block goes
        copy_word(word, c, to[c], 0);
      }
    }
    // Whole-vector stores overrun, and the next block may belong to another thread.
    uint8_t last[kColumns][3 * 64];
    for (size_t word = safe; word < words; ++word) {
      for (int c = 0; c < kColumns; ++c) copy_word(word, c, last[c], done);
    }
    for (int c = 0; c < kColumns; ++c) {
      std::memcpy(to[c] + done, last[c], whole - done);
      for (size_t i = whole; i < size; ++i) to[c][i] = from[c][block_.offset[i]];
    }
  }

 private:
  static constexpr int kPerWord = 64 / ByteChoice::kRows;
  const DrawnBlock& block_;
  size_t words_, safe_;  // of 64 rows: those that go by vector, and those of them that cannot overrun
  ByteChoice choices_[kBlockRows / ByteChoice::kRows];
  uint32_t places_[kBlockRows / ByteChoice::kRows + 1];
};

void compress_wide(const uint16_t* values, int n, const DrawnBlock& block, uint16_t* __restrict out) {
  for (int i = 0; i < n; i += 32) prefetch_beyond(values + i, kBlockRows * sizeof *values);
  for (int i = 0, size = block.size; i < size; ++i) out[i] = values[block.offset[i]];
}

void compress(const ColumnData* columns, int count, const uint64_t* kept, int n, const DrawnBlock& block,
              const ColumnData* out) {
  if (columns[0].wide) {
    for (int c = 0; c < count; ++c)
      compress_wide(static_cast<const uint16_t*>(columns[c].data), n, block,
                    static_cast<uint16_t*>(const_cast<void*>(out[c].data)));
    return;
  }
  const BlockChoice choice(kept, n, block);
  // The columns in the order that they are read, on into the next block.
  const auto in_turn = [&](int c) {
    return reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(columns[c % count].data) +
                                         c / count * kBlockRows);
  };
  for (int c = 0; c < count; c += 2) {
    const void* later[] = {in_turn(c + 2), in_turn(c + 3)};
    c + 1 < count ? choice.copy<2>(columns + c, out + c, later) : choice.copy<1>(columns + c, out + c, later);
  }
}

template <typename Bin, int kWords>
void fill_panel_of(const PanelData& panel, const ColumnData* columns, size_t first_row, int n) {
  if constexpr (kWords > 1) {
    if (words_per_row(panel.columns, panel.wide) < kWords)
      return fill_panel_of<Bin, kWords - 1>(panel, columns, first_row, n);
  }
  // Runs are short, so that fetching what later ones read and write overlaps with the work.
  constexpr int kPerWord = 8 / sizeof(Bin), kRun = 64, kAhead = 4 * kRun;
  const Bin* sources[kWords * kPerWord];
  for (int c = 0; c < kWords * kPerWord; ++c)
    sources[c] = static_cast<const Bin*>(columns[lesser(c, panel.columns - 1)].data);
  const auto transpose = [&](int done, int size) __attribute__((always_inline)) {
    uint64_t* __restrict out = panel.words + (first_row + done) * kWords;
    Bin staged[kWords][kRun * kPerWord];
    for (int word = 0; word < kWords; ++word) {
      const Bin* const* source = sources + word * kPerWord;
      for (int c = 0; c < kPerWord; ++c) prefetch_beyond(source[c] + done, kAhead * sizeof(Bin));
      for (int i = 0; i < kRun; i += 8)
        prefetch_to_write(out + word * kRun + i, kAhead * kWords * sizeof *out);
      for (int i = 0; i < size; ++i) {
        for (int c = 0; c < kPerWord; ++c) staged[word][i * kPerWord + c] = source[c][done + i];
      }
    }
    for (int i = 0; i < size; ++i) {
      for (int word = 0; word < kWords; ++word)
        out[i * kWords + word] = load<uint64_t>(staged[word] + i * kPerWord);
    }
  };
  int done = 0;
  for (; done + kRun <= n; done += kRun) transpose(done, kRun);
  if (done < n && done > 0) return transpose(n - kRun, kRun);
  for (; done < n; ++done) transpose(done, 1);
}

void fill_panel(const PanelData& panel, const ColumnData* columns, int first_row, int n) {
  if (panel.wide) return fill_panel_of<uint16_t, kWidePanelColumns / 4>(panel, columns, first_row, n);
  fill_panel_of<uint8_t, kNarrowPanelColumns / 8>(panel, columns, first_row, n);
}

template <int kWords>
void pick_rows_of(int words, const uint64_t* from, const DrawnBlock& block, uint64_t* to) {
  if constexpr (kWords > 1) {
    if (words < kWords) return pick_rows_of<kWords - 1>(words, from, block, to);
  }
  constexpr size_t kAhead = 4096;
  for (int i = 0, size = block.size; i < size; ++i, to += kWords) {
    prefetch_to_write(to, kAhead);
    std::memcpy(to, from + block.offset[i] * kWords, kWords * sizeof *to);
  }
}

void pick_rows(const PanelData& from, int first_row, const DrawnBlock& block, const PanelData& to,
               int place) {
  const size_t words = words_per_row(from.columns, from.wide);
  pick_rows_of<kNarrowPanelColumns / 8>(words, from.words + first_row * words, block,
                                        to.words + place * words);
}

}  // namespace
}  // namespace adagbdt
