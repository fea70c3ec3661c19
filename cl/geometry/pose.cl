/* Compares every reference with every probe, and finds the best shift for each pair.
 *
 * Without a model, each of the object's pixels costs the whole tolerance. That is also the outline
 * error of those that a reference leaves uncovered, so only the reference's own pixels need to be
 * visited. All is in integers. */
#include "geometry/pose.h"
#include "graph/spread.cl"

/* What a pixel of the reference costs where the probe has no match for it. */
#define SEEN_THROUGH ESP_POSE_TOLERANCE /* impossible */
#define UNSEEN (ESP_POSE_TOLERANCE / 4) /* beyond the outline, or a gap in the readings */
#define HIDDEN (ESP_POSE_TOLERANCE / 8) /* by something nearer */

#define MOST_MOVES 6 /* with one stride */

typedef short16 __attribute__((aligned(2))) UnalignedSamples;

INLINE int add_lanes(const short16 v) {
  const int8 half_way = convert_int8(v.lo) + convert_int8(v.hi);
  const int4 quarter = half_way.lo + half_way.hi;
  return quarter.x + quarter.y + quarter.z + quarter.w;
}

/* Returns the gain at `shift`, and its depth moved by the mean of the differences within `gate`. No
 * lane can overflow: it sums at most 256 terms within the tolerance, or 16 within the widest gate.
 */
INLINE EspPoseShift compare(global const EspPoseReference *reference, global const short *probe,
                            const int level, EspPoseShift shift, const short gate) {
  const int side = ESP_POSE_SIDE >> level;
  global const short *model = reference->samples + ESP_POSE_LEVEL_AT(level);
  global const short *seen = probe + ESP_PROBE_AT(level, shift.x, shift.y);
  const short16 zero = (short16)0;
  const short16 tolerance = (short16)ESP_POSE_TOLERANCE;
  short16 gains = zero;
  short16 sums = zero;
  short16 counts = zero;
  const int end = (reference->bottom + (1 << level) - 1) >> level;
  for (int y = reference->top >> level; y < end; y++) {
    for (int x = 0; x < side; x += 16) {
      const short16 expected = *(global const short16 *)(model + y * side + x);
      const short16 found =
          *(global const UnalignedSamples *)(seen + y * (ESP_PROBE_SIDE >> level) + x);
      const short16 difference = found - expected - (short16)((short)shift.depth);
      const short16 size = GREATER(difference, -difference);
      const short16 miss = found == (short16)ESP_PROBE_NO_READING ? (short16)UNSEEN
                           : difference > zero                    ? (short16)SEEN_THROUGH
                                                                  : (short16)HIDDEN;
      const short16 gain = GREATER(tolerance - size, -miss);
      const short16 near = size < (short16)gate;
      gains += gain & (expected != (short16)ESP_POSE_EMPTY);
      sums += difference & near;
      counts -= near;
    }
  }
  const int count = add_lanes(counts);
  shift.gain = add_lanes(gains);
  shift.depth += add_lanes(sums) / GREATER(count, 1);
  return shift;
}

/* At the coarsest level shifts are long, so the depth is found before the gain. */
INLINE EspPoseShift try_shift(global const EspPoseReference *reference, global const short *probe,
                              const int level, EspPoseShift shift) {
  if (level == ESP_POSE_LEVELS - 1)
    shift = compare(reference, probe, level, shift, 2 * ESP_POSE_TOLERANCE);
  return compare(reference, probe, level, shift, ESP_POSE_TOLERANCE);
}

/* Moves to the best of the four neighbours at `stride`, until none is better. */
INLINE EspPoseShift descend(global const EspPoseReference *reference, global const short *probe,
                            const int level, const int stride, EspPoseShift best) {
  int back = -1;
  for (int move = 0; move < MOST_MOVES; move++) {
    const EspPoseShift from = best;
    int taken = -1;
    for (int way = 0; way < 4; way++) {
      EspPoseShift next = from;
      next.x += way == 0 ? stride : way == 1 ? -stride : 0;
      next.y += way == 2 ? stride : way == 3 ? -stride : 0;
      if (way == back || (uint)next.x > 2 * ESP_POSE_MARGIN || (uint)next.y > 2 * ESP_POSE_MARGIN)
        continue;
      next = try_shift(reference, probe, level, next);
      if (next.gain > best.gain) {
        best = next;
        taken = way;
      }
    }
    if (taken < 0)
      break;
    back = taken ^ 1;
  }
  return best;
}

/* A row is one pair. Argument 0 is the number of probes, which count fastest. */
ROW_KERNEL(pose_search) {
  const Work work = FIND_ROWS();
  const int probes = (int)argument(&work, 0);
  FOR_EACH_ROW (work, pair) {
    global const EspPoseReference *reference =
        (global const EspPoseReference *)input(&work, 0) + pair / probes;
    global const short *probe =
        (global const short *)input(&work, 1) + pair % probes * ESP_PROBE_SAMPLES;
    EspPoseShift best = {0, reference->start_x, reference->start_y, 0};
    best =
        try_shift(reference, probe, 2, compare(reference, probe, 2, best, 4 * ESP_POSE_TOLERANCE));
    for (int stride = 4; stride > 1; stride /= 2)
      best = descend(reference, probe, 2, stride, best);
    best = descend(reference, probe, 1, 1, try_shift(reference, probe, 1, best));
    ((global EspPoseShift *)output(&work))[pair] = try_shift(reference, probe, 0, best);
  }
}
