/* Compares two prints by growing a pairing of their minutiae outwards from one pair, the seed.
 *
 * The pairs so far predict where the next minutia should lie in the other print, the nearest with
 * the most say, so the skin may stretch. A partner there is evidence for one finger, and none is
 * evidence against. The sum is roughly a log-likelihood ratio, in nats.
 *
 * A work-item takes one seed of one pair of prints. Vectors have 16 minutiae on every device, so
 * that sums keep their order. */
#include "graph/spread.cl"

typedef ulong EspCells;
#include "fingerprint/record.h"

/* Lengths are in pixels at 500 dpi, and weights in nats. */
#define PLACE_VARIANCE 30.0f     /* of a minutia that is found again */
#define STRETCH 0.0015f          /* more variance, for each squared pixel to the nearest pair */
#define TURN_VARIANCE 16.0f      /* over the pairs' moment, that of the rotation */
#define DIRECTION_MOMENT 1200.0f /* what one direction tells of the rotation */
#define ANCHOR_CORE 400.0f       /* squared: nearer pairs count about equally */
#define DIRECTION_WEIGHT 32.0f
#define VAGUENESS_WEIGHT 0.65f /* of the variance's logarithm */
#define CYLINDER_WEIGHT 4.25f
#define SEED_WEIGHT 5.0f
#define SEED_PRICE 5.1f  /* a seed fits by construction */
#define EMPTY_CELLS 6.0f /* added to a union, so that a few cells cannot agree well */
#define MISS_WEIGHT 0.65f
#define MISS_SPARED 0.7f   /* of the partner's miss, by a pair */
#define FLOW_WEIGHT 5.7f   /* of ridges that run another way than those near the prediction */
#define FLOW_REACH 2700.0f /* squared */
#define HULL_BLUR 44.0f
#define HOPELESS_FALL 8.0f /* from the peak, unless that was above the next */
#define HOPEFUL_PEAK 10.0f

#define FAR 1e30f
#define BLOCKS (ESP_MATCH_MINUTIAE / 16)

typedef struct {
  global const EspRecordHeader *header;
  global const float *traits;
  global const EspCylinder *cylinders;
  int count;
  int padded;
} Print;

typedef union {
  float16 blocks[BLOCKS];
  float each[ESP_MATCH_MINUTIAE];
} PerMinutia;

typedef struct {
  float value;
  int index;
} Best;

typedef struct {
  int count;
  uchar2 pairs[ESP_MATCH_MINUTIAE];
  PerMinutia
      nearest;      /* from each of the first print to a paired one, squared; -1 once it is tried */
  PerMinutia taken; /* FAR for each of the second print that is paired, else 0 */
  float2 centre_a, centre_b;
  float2 moment; /* a complex number, whose argument is the rotation */
  float2 rotation;
  float turn_variance;
} Pairing;

INLINE Print open_print(global const float *record) {
  Print print;
  print.header = (global const EspRecordHeader *)record;
  print.count = print.header->count;
  print.padded = print.header->padded;
  print.traits = (global const float *)(print.header + 1);
  print.cylinders = (global const EspCylinder *)(print.traits + ESP_TRAITS * print.padded);
  return print;
}

INLINE float trait(const Print *print, const int kind, const int i) {
  return print->traits[kind * print->padded + i];
}

INLINE float16 traits(const Print *print, const int kind, const int block) {
  return ((global const float16 *)(print->traits + kind * print->padded))[block];
}

INLINE float2 place_of(const Print *print, const int i) {
  return (float2)(trait(print, ESP_TRAIT_X, i), trait(print, ESP_TRAIT_Y, i));
}

INLINE float2 direction_of(const Print *print, const int i) {
  return (float2)(trait(print, ESP_TRAIT_COSINE, i), trait(print, ESP_TRAIT_SINE, i));
}

INLINE float2 turned(const float2 v, const float2 by) {
  return (float2)(v.x * by.x - v.y * by.y, v.x * by.y + v.y * by.x);
}

INLINE float2 turned_back(const float2 v, const float2 by) {
  return turned(v, (float2)(by.x, -by.y));
}

INLINE float squared(const float2 v) {
  return v.x * v.x + v.y * v.y;
}

INLINE float16 squared_distances(const Print *print, const int block, const float2 place) {
  const float16 dx = traits(print, ESP_TRAIT_X, block) - place.x;
  const float16 dy = traits(print, ESP_TRAIT_Y, block) - place.y;
  return dx * dx + dy * dy;
}

INLINE float sum_of(const float16 v) {
  const float8 eight = v.lo + v.hi;
  const float4 four = eight.lo + eight.hi;
  return (four.x + four.z) + (four.y + four.w);
}

INLINE float greatest_of(const float16 v) {
  const float8 eight = GREATER(v.lo, v.hi);
  const float4 four = GREATER(eight.lo, eight.hi);
  const float2 two = GREATER(four.lo, four.hi);
  return GREATER(two.x, two.y);
}

/* Of equals, the first. */
INLINE Best best_of(const float16 values, const float16 indices) {
  const float value = greatest_of(values);
  return (Best){value, (int)-greatest_of(values == value ? -indices : (float16)-FAR)};
}

INLINE float16 indices_of(const int block) {
  return convert_float16(LANE_INDEX_16) + (float)(16 * block);
}

/* The share of the marked cells that both have, where both are on their prints. */
INLINE float compare_cylinders(global const EspCylinder *a, global const EspCylinder *b) {
  const ulong valid = a->valid & b->valid;
  int both = 0;
  int either = 0;
  for (int layer = 0; layer < ESP_CYLINDER_LAYERS; layer++) {
    both += (int)popcount(a->layers[layer] & b->layers[layer] & valid);
    either += (int)popcount((a->layers[layer] | b->layers[layer]) & valid);
  }
  return (float)both / ((float)either + EMPTY_CELLS);
}

/* From 0 well outside the hull of the print's minutiae, to 1 well inside. */
INLINE float cover_of(const Print *print, const float2 place) {
  const float a = 0.92387953f, b = 0.70710678f, c = 0.38268343f;
  const float16 cosines = (float16)(1, a, b, c, 0, -c, -b, -a, -1, -a, -b, -c, 0, c, b, a);
  const float beyond = greatest_of(cosines * place.x + cosines.scdef0123456789ab * place.y -
                                   *(global const float16 *)print->header->hull);
  const float cover = 0.5f - beyond / HULL_BLUR;
  return CLAMPED(cover, 0.0f, 1.0f);
}

/* The rotation is the least-squares one of all pairs' places and directions. */
INLINE void add_pair(Pairing *pairing, const Print *a, const int i, const Print *b, const int j) {
  pairing->pairs[pairing->count++] = (uchar2)(i, j);
  pairing->taken.each[j] = FAR;
  for (int block = 0; block < a->padded / 16; block++) {
    const float16 distances = squared_distances(a, block, place_of(a, i));
    pairing->nearest.blocks[block] = LESSER(pairing->nearest.blocks[block], distances);
  }
  const float share = 1.0f / (float)pairing->count;
  const float2 from = place_of(a, i) - pairing->centre_a;
  const float2 to = place_of(b, j) - pairing->centre_b;
  pairing->centre_a += share * from;
  pairing->centre_b += share * to;
  pairing->moment += (1.0f - share) * turned_back(to, from) +
                     DIRECTION_MOMENT * turned_back(direction_of(b, j), direction_of(a, i));
  const float scale = 1.0f / sqrt(squared(pairing->moment) + 1.0f);
  pairing->rotation = scale * pairing->moment;
  pairing->turn_variance = TURN_VARIANCE * scale;
}

/* The untried minutia that is nearest to a paired one, and its squared distance. */
INLINE Best take_next(Pairing *pairing, const Print *a) {
  float16 values = -FAR;
  float16 indices = 0.0f;
  for (int block = 0; block < a->padded / 16; block++) {
    const float16 distances = pairing->nearest.blocks[block];
    const int16 nearer = (distances >= 0.0f) & (-distances > values);
    values = nearer ? -distances : values;
    indices = nearer ? indices_of(block) : indices;
  }
  const Best next = best_of(values, indices);
  pairing->nearest.each[next.index] = -1.0f;
  return (Best){-next.value, next.index};
}

typedef struct {
  float2 place, direction;
  float variance;
} Prediction;

INLINE Prediction predict(const Pairing *pairing, const Print *a, const Print *b, const Best next) {
  const float2 own = place_of(a, next.index);
  float total = 0.0f;
  float2 from = 0.0f;
  float2 to = 0.0f;
  for (int k = 0; k < pairing->count; k++) {
    const float2 step = own - place_of(a, pairing->pairs[k].x);
    const float root = ANCHOR_CORE / (squared(step) + ANCHOR_CORE);
    total += root * root;
    from += root * root * step;
    to += root * root * place_of(b, pairing->pairs[k].y);
  }
  const float2 lever = from / total;
  return (Prediction){to / total + turned(lever, pairing->rotation),
                      turned(direction_of(a, next.index), pairing->rotation),
                      PLACE_VARIANCE + STRETCH * next.value +
                          pairing->turn_variance * squared(lever)};
}

/* What the second print has around a prediction. */
typedef struct {
  Best partner;
  float trust;   /* in its minutiae there */
  float discord; /* between its ridges' course and the prediction's */
} Survey;

INLINE Survey survey(const Pairing *pairing, const Print *b, const Prediction expected) {
  const float sharpness = 0.5f / expected.variance;
  float16 values = -FLT_MAX, indices = 0.0f, weights = 0.0f, trusts = 0.0f, discords = 0.0f;
  for (int block = 0; block < b->padded / 16; block++) {
    const float16 distances = squared_distances(b, block, expected.place);
    const float16 cosines = traits(b, ESP_TRAIT_COSINE, block) * expected.direction.x +
                            traits(b, ESP_TRAIT_SINE, block) * expected.direction.y;
    const float16 root = FLOW_REACH / (distances + FLOW_REACH);
    const float16 trusted = root * root * traits(b, ESP_TRAIT_TRUST, block);
    const float16 sines = 1.0f - cosines * cosines;
    weights += root * root;
    trusts += trusted;
    discords += trusted * LESSER(sines, (float16)0.4f);
    const float16 fits = traits(b, ESP_TRAIT_WORTH, block) - distances * sharpness -
                         DIRECTION_WEIGHT * (1.0f - cosines) - pairing->taken.blocks[block];
    indices = fits > values ? indices_of(block) : indices;
    values = GREATER(fits, values);
  }
  const float weight = sum_of(weights);
  return (Survey){best_of(values, indices), (sum_of(trusts) + 0.3f) / (weight + 0.3f),
                  sum_of(discords) / (weight + 0.2f)};
}

/* Pairs the next minutia or gives it up, and returns the evidence. */
INLINE float try_next(Pairing *pairing, const Print *a, const Print *b) {
  const Best next = take_next(pairing, a);
  const Prediction expected = predict(pairing, a, b, next);
  const Survey found = survey(pairing, b, expected);
  const int i = next.index;
  const int j = found.partner.index;
  const float trust = trait(a, ESP_TRAIT_TRUST, i);
  const float miss = MISS_WEIGHT * trust * cover_of(b, expected.place);
  const float unpaired = -miss * found.trust - FLOW_WEIGHT * trust * found.discord;
  const float needed = unpaired - MISS_SPARED * miss;
  const float fit = found.partner.value + trait(a, ESP_TRAIT_WORTH, i);
  if (fit + CYLINDER_WEIGHT <= needed)
    return unpaired;
  const float paired =
      fit + CYLINDER_WEIGHT * compare_cylinders(a->cylinders + i, b->cylinders + j) -
      VAGUENESS_WEIGHT * exact_log((Vector)(expected.variance / PLACE_VARIANCE)).s0;
  if (paired <= needed)
    return unpaired;
  add_pair(pairing, a, i, b, j);
  return paired;
}

/* Against one finger: the second print's minutiae that lie on the first and have no partner. */
INLINE float weigh_leftovers(const Pairing *pairing, const Print *a, const Print *b) {
  float sum = 0.0f;
  for (int j = 0; j < b->count; j++)
    if (pairing->taken.each[j] == 0.0f)
      sum += trait(b, ESP_TRAIT_TRUST, j) *
             cover_of(a, pairing->centre_a +
                             turned_back(place_of(b, j) - pairing->centre_b, pairing->rotation));
  return MISS_WEIGHT * sum;
}

/* Seed s is the most alike pair among those of the first print's minutiae s, s + 16 and so on. */
INLINE float plant_seed(Pairing *pairing, const Print *a, const Print *b, const int seed) {
  float likeness = -1.0f;
  int2 best = 0;
  for (int i = seed; i < a->count; i += ESP_MATCH_SEEDS) {
    for (int j = 0; j < b->count; j++) {
      const float own = compare_cylinders(a->cylinders + i, b->cylinders + j);
      best = own > likeness ? (int2)(i, j) : best;
      likeness = GREATER(own, likeness);
    }
  }
  for (int block = 0; block < b->padded / 16; block++) {
    pairing->nearest.blocks[block] = indices_of(block) < (float)a->count ? (float16)FAR : -1.0f;
    pairing->taken.blocks[block] = indices_of(block) < (float)b->count ? (float16)0.0f : FAR;
  }
  pairing->centre_a = pairing->centre_b = pairing->moment = 0.0f;
  pairing->nearest.each[best.x] = -1.0f;
  add_pair(pairing, a, best.x, b, best.y);
  return SEED_WEIGHT * likeness + trait(a, ESP_TRAIT_WORTH, best.x) +
         trait(b, ESP_TRAIT_WORTH, best.y) - SEED_PRICE;
}

/* `a` has no more minutiae than `b`. */
INLINE float grow(Pairing *pairing, const Print *a, const Print *b, const int seed) {
  pairing->count = 0;
  if (seed >= a->count)
    return -FAR;
  float evidence = plant_seed(pairing, a, b, seed);
  float peak = evidence;
  for (int tried = 1; tried < a->count; tried++) {
    evidence += try_next(pairing, a, b);
    peak = GREATER(peak, evidence);
    if (evidence < peak - HOPELESS_FALL && peak < HOPEFUL_PEAK)
      return evidence;
  }
  return evidence - weigh_leftovers(pairing, a, b);
}

/* The inputs hold records, and the table has an offset into each for every comparison. A row gets
 * the evidence; and if the argument is 1, then the number of pairs, and each as i + 256 j. */
ROW_KERNEL(match_prints) {
  const Work work = FIND_ROWS();
  const bool explains = argument(&work, 0) > 0.0f;
  FOR_EACH_ROW (work, row) {
    global const uint *offsets = (global const uint *)table(&work) + row / ESP_MATCH_SEEDS * 2;
    const Print first = open_print(input(&work, 0) + offsets[0]);
    const Print second = open_print(input(&work, 1) + offsets[1]);
    /* So that the score does not depend on which print is named first. */
    const bool swapped = first.count != second.count ? first.count > second.count
                                                     : first.header->key > second.header->key;
    const Print a = swapped ? second : first;
    const Print b = swapped ? first : second;
    Pairing pairing;
    global float *result = output(&work) + row * (explains ? 2 + ESP_MATCH_MINUTIAE : 1);
    result[0] = grow(&pairing, &a, &b, row % ESP_MATCH_SEEDS);
    for (int k = 0; explains && k <= pairing.count; k++) {
      const uchar2 pair = pairing.pairs[GREATER(k - 1, 0)];
      result[1 + k] = k == 0    ? pairing.count
                      : swapped ? pair.y + 256 * pair.x
                                : pair.x + 256 * pair.y;
    }
  }
}
