/* Compares every reference with every probe, and finds the best shift for each pair.
 *
 * Without a model, each of the object's pixels costs the whole tolerance. That is also the outline
 * error of those that a reference leaves uncovered, so only the reference's own pixels need to be
 * visited. All is in integers. */
#include "geometry/pose.h"
#include "graph/spread.cl"

#if ROWS_PER_GROUP != ESP_POSE_PAIR_ROWS
#error "A group must have one pair"
#endif

/* What a pixel of the reference costs where the probe has no match for it. */
#define SEEN_THROUGH ESP_POSE_TOLERANCE /* impossible */
#define UNSEEN (ESP_POSE_TOLERANCE / 4) /* beyond the outline, or a gap in the readings */
#define HIDDEN (ESP_POSE_TOLERANCE / 8) /* by something nearer */

#define MOST_TRIES 16 /* with one stride */

/* A work-group shares one pair: a CPU's one item takes 16 samples at a time, and a GPU's items one
 * each. */
#if GROUP_WIDTH == 1
#define SAMPLES 16
typedef short16 Samples;
typedef short16 __attribute__((aligned(2))) StoredSamples;
#define ALL(value) ((Samples)((short)(value)))
#else
#define SAMPLES 1
typedef int Samples;
typedef short StoredSamples;
#define ALL(value) (value)
#endif

typedef struct {
  global const EspPoseReference *reference;
  global const short *probe;
  local int *totals; /* three */
} Pair;

#if GROUP_WIDTH == 1
INLINE int add_lanes(const short16 v) {
  const int8 halves = convert_int8(v.lo) + convert_int8(v.hi);
  const int4 quarters = halves.lo + halves.hi;
  return quarters.x + quarters.y + quarters.z + quarters.w;
}

INLINE int3 add_up(const Pair *pair, const Samples a, const Samples b, const Samples c) {
  return (int3)(add_lanes(a), add_lanes(b), add_lanes(c));
}
#else
INLINE int3 add_up(const Pair *pair, const Samples a, const Samples b, const Samples c) {
  if (ITEM < 3)
    pair->totals[ITEM] = 0;
  SYNCHRONISE();
  ADD_SHARED(pair->totals, a);
  ADD_SHARED(pair->totals + 1, b);
  ADD_SHARED(pair->totals + 2, c);
  SYNCHRONISE();
  const int3 totals = (int3)(pair->totals[0], pair->totals[1], pair->totals[2]);
  SYNCHRONISE();
  return totals;
}
#endif

/* Returns the gain at `shift`, and its depth moved by the mean of the differences within `gate`. No
 * lane overflows: it sums at most 256 terms within the tolerance, or 16 within the widest gate. */
INLINE EspPoseShift compare(const Pair *pair, const int level, EspPoseShift shift, const int gate) {
  const uint side = ESP_POSE_SIDE >> level;
  global const short *model = pair->reference->samples + ESP_POSE_LEVEL_AT(level);
  global const short *seen = pair->probe + ESP_PROBE_AT(level, (uint)shift.x, (uint)shift.y);
  Samples gains = ALL(0);
  Samples sums = ALL(0);
  Samples counts = ALL(0);
  const uint first = (pair->reference->top >> level) * side;
  const uint end = ((pair->reference->bottom + (1 << level) - 1) >> level) * side;
  for (uint at = first + ITEM * SAMPLES; at < end; at += GROUP_WIDTH * SAMPLES) {
    const Samples expected = *(global const StoredSamples *)(model + at);
    const Samples found =
        *(global const StoredSamples *)(seen + at / side * (ESP_PROBE_SIDE >> level) + at % side);
    const Samples difference = found - expected - ALL(shift.depth);
    const Samples size = GREATER(difference, -difference);
    const Samples miss = found == ALL(ESP_PROBE_NO_READING) ? ALL(-UNSEEN)
                         : difference > ALL(0)              ? ALL(-SEEN_THROUGH)
                                                            : ALL(-HIDDEN);
    const Samples gain = GREATER(ALL(ESP_POSE_TOLERANCE) - size, miss);
    gains += expected != ALL(ESP_POSE_EMPTY) ? gain : ALL(0);
    sums += size < ALL(gate) ? difference : ALL(0);
    counts += size < ALL(gate) ? ALL(1) : ALL(0);
  }
  const int3 totals = add_up(pair, gains, sums, counts);
  shift.gain = totals.x;
  shift.depth += totals.y / GREATER(totals.z, 1);
  return shift;
}

/* At the coarsest level shifts are long, so the depth is found before the gain. */
INLINE EspPoseShift try_shift(const Pair *pair, const int level, EspPoseShift shift) {
  if (level == ESP_POSE_LEVELS - 1)
    shift = compare(pair, level, shift, 2 * ESP_POSE_TOLERANCE);
  return compare(pair, level, shift, ESP_POSE_TOLERANCE);
}

/* Ways are right, down, left and up. After a move it tries the same way again, then either side,
 * and stops if all three fail. */
INLINE EspPoseShift descend(const Pair *pair, const int level, const int stride,
                            EspPoseShift best) {
  int way = 0;
  int untried = 4;
  int tries = 0;
  do {
    EspPoseShift next = best;
    next.x = CLAMPED(next.x + ((way == 0) - (way == 2)) * stride, 0, 2 * ESP_POSE_MARGIN);
    next.y = CLAMPED(next.y + ((way == 1) - (way == 3)) * stride, 0, 2 * ESP_POSE_MARGIN);
    next = try_shift(pair, level, next);
    const bool better = next.gain > best.gain;
    best = better ? next : best;
    way = (way + (better ? 0 : untried == 3 ? 1 : 2)) % 4;
    untried = better ? 3 : untried - 1;
  } while (untried > 0 && ++tries < MOST_TRIES);
  return best;
}

/* Each group has one pair. Argument 0 is the number of probes, which count fastest. */
ROW_KERNEL(pose_search) {
  local int totals[3];
  const Work work = FIND_ROWS();
  const int probes = (int)argument(&work, 0);
  const int index = work.top / ESP_POSE_PAIR_ROWS;
  const Pair pair = {(global const EspPoseReference *)input(&work, 0) + index / probes,
                     (global const short *)input(&work, 1) + index % probes * ESP_PROBE_SAMPLES,
                     totals};
  EspPoseShift best = {0, pair.reference->start_x, pair.reference->start_y, 0};
  best = try_shift(&pair, 2, compare(&pair, 2, best, 4 * ESP_POSE_TOLERANCE));
  best = descend(&pair, 2, 2, descend(&pair, 2, 4, best));
  best = descend(&pair, 1, 1, try_shift(&pair, 1, best));
  best = try_shift(&pair, 0, best);
  if (ITEM == 0)
    ((global EspPoseShift *)output(&work))[index] = best;
}

/* Turns each picture into its probes, of which a row of the work is one row. The table has each
 * turn's cosine and sine, with 15 bits after the point. */
ROW_KERNEL(pose_turn) {
  const Work work = FIND_ROWS();
  const int side = ESP_PROBE_SIDE;
  FOR_EACH_ROW (work, row) {
    const int index = row / side;
    const int y = row % side;
    const int cosine = (int)table(&work)[index % ESP_POSE_TURNS * 2];
    const int sine = (int)table(&work)[index % ESP_POSE_TURNS * 2 + 1];
    global const short *picture =
        (global const short *)input(&work, 0) + index / ESP_POSE_TURNS * side * side;
    global short *probe = (global short *)output(&work) + index * ESP_PROBE_SAMPLES;
    for (int x = 0; x < side; x++) {
      const int2 doubled = (int2)(2 * x + 1 - side, 2 * y + 1 - side); /* from the middle */
      const uint across = (uint)(cosine * doubled.x - sine * doubled.y + (side << 15)) >> 16;
      const uint down = (uint)(sine * doubled.x + cosine * doubled.y + (side << 15)) >> 16;
      const short sample = across < ESP_PROBE_SIDE && down < ESP_PROBE_SIDE
                               ? picture[down * side + across]
                               : ESP_PROBE_NO_READING;
#pragma unroll
      for (int level = 0; level < ESP_POSE_LEVELS; level++)
        probe[ESP_PROBE_AT(level, x, y)] = sample;
    }
  }
}
