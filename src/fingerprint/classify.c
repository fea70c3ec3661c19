/* Two cores or two deltas make a whorl. With one core, the ridge that leaves it is followed: in a
 * loop it passes the delta on one side, and in a tented arch it runs into it.
 *
 * Places are complex numbers in pixels with y up, so that their arguments are angles as seen. */
#include "fingerprint/classify.h"

#include <complex.h>
#include <math.h>

#include "ops/singular.h"

#define DEGREES(angle) ((angle)*G_PI / 180)
#define STEP 2.0         /* of a walk along the ridges */
#define BLUR 12.0        /* the field is unclear this near to a singular point */
#define SCAR 36.0        /* a core and a delta that are closer come from a scar or a smudge */
#define RIM 24.0         /* the print's own outline may look like a core this far in */
#define WHORL_SPAN 130.0 /* between the cores of most whorls */
#define FARTHEST 400.0   /* from a core, that a ridge is followed */
#define MOST_POINTS 8    /* more mean that the field is noise */

#define TENT_ASIDE DEGREES(15)  /* the most that a tented arch's delta lies off the core's axis */
#define LOOP_TILT DEGREES(12)   /* the least that a loop with no delta opens beside straight down */
#define WHORL_TURN DEGREES(200) /* of a ridge that circles */
#define ARCH_WIDTH 120.0        /* the least length of a ridge that tells of an arch */
#define ARCH_SLOPE DEGREES(60)  /* the most that its ridges slope in the middle */
#define ARCH_BASE DEGREES(45)   /* the most that they bend at its base */
#define ARCH_RISE DEGREES(25)   /* the least that they bend more above that */

typedef struct {
  const EspImage *angle;
  const EspImage *mask;
} Field;

typedef struct {
  double complex place;
  double heading;
} Pose;

typedef struct {
  Pose cores[MOST_POINTS];
  Pose deltas[MOST_POINTS];
  guint core_count;
  guint delta_count;
} Points;

/* Returns FALSE off the print. */
static gboolean get_angle(const Field *field, double complex place, double *angle) {
  const double x = floor(creal(place) + 0.5);
  const double y = floor(0.5 - cimag(place));
  if (!(x >= 0 && x < field->angle->width && y >= 0 && y < field->angle->height))
    return FALSE;
  const gsize at = (gsize)y * field->angle->width + (gsize)x;
  *angle = G_PI * field->angle->pixels[at];
  return field->mask == NULL || field->mask->pixels[at] >= 0.5f;
}

static Pose advance(Pose pose, double length) {
  return (Pose){pose.place + length * cexp(CMPLX(0, pose.heading)), pose.heading};
}

/* Follows a ridge for at most `*length`, and sets that to how far it got. The heading does not wrap
 * round, so its change is the ridge's whole turn. */
static Pose walk(const Field *field, Pose pose, double *length) {
  const int most = (int)(*length / STEP);
  int steps = 0;
  for (double angle = 0; steps < most && get_angle(field, pose.place, &angle); steps++) {
    pose.heading += remainder(angle - pose.heading, G_PI);
    pose = advance(pose, STEP);
  }
  *length = steps * STEP;
  return pose;
}

static gboolean read_points(const EspTable *table, Points *points) {
  if (table->row_count > MOST_POINTS)
    return FALSE;
  for (guint row = 0; row < table->row_count; row++) {
    const double *cells = esp_table_row(table, row);
    const Pose pose = {CMPLX(cells[ESP_SINGULAR_X], -cells[ESP_SINGULAR_Y]),
                       DEGREES(cells[ESP_SINGULAR_DIRECTION])};
    if (cells[ESP_SINGULAR_KIND] == ESP_CORE)
      points->cores[points->core_count++] = pose;
    else
      points->deltas[points->delta_count++] = pose;
  }
  return TRUE;
}

/* Drops the closest pair of a core and a delta, if it is a scar's or the cores or deltas are too
 * many. A last core stays, as that of a low tented arch. */
static gboolean drop_false_pair(Points *points) {
  double shortest = points->core_count > 2 || points->delta_count > 2 ? INFINITY : SCAR;
  Pose *core = NULL;
  Pose *delta = NULL;
  for (guint c = 0; points->core_count > 1 && c < points->core_count; c++) {
    for (guint d = 0; d < points->delta_count; d++) {
      const double distance = cabs(points->cores[c].place - points->deltas[d].place);
      if (distance < shortest) {
        shortest = distance;
        core = &points->cores[c];
        delta = &points->deltas[d];
      }
    }
  }
  if (core == NULL)
    return FALSE;
  *core = points->cores[--points->core_count];
  *delta = points->deltas[--points->delta_count];
  return TRUE;
}

static gboolean is_on_rim(const Field *field, Pose point) {
  gboolean inside = TRUE;
  double angle = 0;
  for (int i = 0; i < 8; i++)
    inside &= get_angle(field, advance((Pose){point.place, DEGREES(45 * i)}, RIM).place, &angle);
  return !inside;
}

/* Drops a core on the rim that is far from one that is well inside. */
static gboolean drop_false_core(const Field *field, Points *points) {
  Pose *cores = points->cores;
  for (guint i = 0; i < points->core_count; i++) {
    for (guint other = 0; other < points->core_count; other++) {
      if (cabs(cores[i].place - cores[other].place) > WHORL_SPAN && is_on_rim(field, cores[i]) &&
          !is_on_rim(field, cores[other])) {
        cores[i] = cores[--points->core_count];
        return TRUE;
      }
    }
  }
  return FALSE;
}

/* From a core to where its ridge is after `length`, or leaves the print. */
static double complex find_axis(const Field *field, Pose core, double length) {
  return walk(field, advance(core, BLUR), &length).place - core.place;
}

static gboolean circles(const Field *field, Pose core) {
  double length = FARTHEST;
  return fabs(walk(field, advance(core, BLUR), &length).heading - core.heading) > WHORL_TURN;
}

/* Near the delta any ridge swerves, so the axis is taken half way there. */
static EspHenryClass classify_by_delta(const Field *field, Pose core, Pose delta) {
  const double complex way = delta.place - core.place;
  const double aside = carg(way * conj(find_axis(field, core, cabs(way) / 2 - BLUR)));
  if (fabs(aside) < TENT_ASIDE)
    return ESP_HENRY_TENTED_ARCH;
  return aside > 0 ? ESP_HENRY_LEFT_LOOP : ESP_HENRY_RIGHT_LOOP;
}

static gboolean classify_by_opening(const Field *field, Pose core, EspHenryClass *henry) {
  const double complex axis = find_axis(field, core, FARTHEST);
  const double tilt = atan2(creal(axis), -cimag(axis));
  if (cabs(axis) < 3 * BLUR || fabs(tilt) < LOOP_TILT || fabs(tilt) > DEGREES(100))
    return FALSE;
  *henry = tilt < 0 ? ESP_HENRY_LEFT_LOOP : ESP_HENRY_RIGHT_LOOP;
  return TRUE;
}

static double complex find_middle(const Field *field) {
  double complex sum = 0;
  double count = 0;
  double angle = 0;
  for (guint y = 0; y < field->angle->height; y += 4) {
    for (guint x = 0; x < field->angle->width; x += 4) {
      const double complex place = CMPLX(x, -(double)y);
      if (get_angle(field, place, &angle)) {
        sum += place;
        count++;
      }
    }
  }
  return sum / MAX(count, 1);
}

/* The tip of any finger is a dome, and its base is flat. An arch shows both, and all the way from
 * one to the other its ridges cross the middle. */
static gboolean is_arch(const Field *field) {
  const double middle = creal(find_middle(field));
  double dome = 0;
  gboolean based = FALSE;
  for (guint y = 0; y < field->angle->height; y += 8) {
    const double complex place = CMPLX(middle, -(double)y);
    double lengths[] = {ARCH_WIDTH / 2, ARCH_WIDTH / 2};
    double angle = 0;
    const Pose right = walk(field, (Pose){place, 0}, &lengths[0]);
    const Pose left = walk(field, (Pose){place, G_PI}, &lengths[1]);
    if (lengths[0] + lengths[1] < ARCH_WIDTH || !get_angle(field, place, &angle))
      continue;
    if (fabs(remainder(angle, G_PI)) > ARCH_SLOPE)
      return FALSE;
    const double bend = left.heading - G_PI - right.heading;
    dome = MAX(dome, bend);
    based |= bend < ARCH_BASE && dome > MAX(bend, 0) + ARCH_RISE;
  }
  return based;
}

/* A delta lies in front of its core. */
static gboolean belongs_to(Pose delta, Pose core) {
  return creal((delta.place - core.place) * cexp(CMPLX(0, -core.heading))) > 0;
}

gboolean esp_henry_classify(const EspTable *points, const EspImage *angle, const EspImage *mask,
                            EspHenryClass *henry) {
  g_return_val_if_fail(
      mask == NULL || (mask->width == angle->width && mask->height == angle->height), FALSE);
  const Field field = {angle, mask};
  Points found = {0};
  if (!read_points(points, &found))
    return FALSE;
  while (drop_false_pair(&found) || drop_false_core(&field, &found))
    continue;
  if (found.core_count > 2 || found.delta_count > 2)
    return FALSE;
  if (found.core_count == 0 && (found.delta_count > 0 || !is_arch(&field)))
    return FALSE;
  if (found.core_count == 0)
    *henry = ESP_HENRY_ARCH;
  else if (found.core_count == 2 || found.delta_count == 2 || circles(&field, found.cores[0]))
    *henry = ESP_HENRY_WHORL;
  else if (found.delta_count == 1 && belongs_to(found.deltas[0], found.cores[0]))
    *henry = classify_by_delta(&field, found.cores[0], found.deltas[0]);
  else
    return classify_by_opening(&field, found.cores[0], henry);
  return TRUE;
}
