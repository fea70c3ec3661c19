#include "geometry/pose-search.h"

#include "graph/plan.h"

#define SIDE ESP_PROBE_SIDE
#define MIDDLE ((SIDE - 1) / 2.0)
#define SLAB 1.3       /* radii before and behind a place, in which the object may lie */
#define KEPT 10        /* poses for each place */
#define SHORTLIST 400  /* from which they are taken */
#define SAME_TURN 0.94 /* the cosine of 20° */

/* From the camera's axes to those of a look at `place`. */
static EspMat look_at(EspVec place) {
  const EspVec ahead = esp_vec_unit(place);
  const EspVec right = esp_vec_unit(esp_vec_cross((EspVec){0, 1, 0}, ahead));
  return (EspMat){{right, esp_vec_cross(ahead, right), ahead}};
}

/* From a probe's axes to those of the look. */
static EspMat get_turn(guint turn) {
  G_STATIC_ASSERT(ESP_POSE_TURNS == 12);
  const double root = sqrt(0.75);
  const double cosines[] = {1, root, 0.5, 0, -0.5, -root, -1, -root, -0.5, 0, 0.5, root};
  const double cosine = cosines[turn];
  const double sine = cosines[(turn + 9) % ESP_POSE_TURNS];
  return (EspMat){{{cosine, -sine, 0}, {sine, cosine, 0}, {0, 0, 1}}};
}

/* What may be the object wins over what is not, and then the nearer. */
static gboolean covers(short sample, short old) {
  return sample != ESP_PROBE_BEFORE
             ? sample < old || (old == ESP_PROBE_BEFORE && sample != ESP_PROBE_BEHIND)
             : old >= ESP_PROBE_BEHIND;
}

static void splat(short *picture, double x, double y, double reach, short sample) {
  if (!(x + reach >= 0 && y + reach >= 0 && x - reach < SIDE && y - reach < SIDE))
    return;
  const int right = (int)MIN(x + reach, SIDE - 1);
  const int bottom = (int)MIN(y + reach, SIDE - 1);
  for (int row = (int)MAX(y - reach + 1, 0); row <= bottom; row++)
    for (int column = (int)MAX(x - reach + 1, 0); column <= right; column++)
      if (covers(sample, picture[row * SIDE + column]))
        picture[row * SIDE + column] = sample;
}

/* Readings that cannot be the object slide along their rays to the place's distance, where they say
 * what they hide or rule out. */
static void draw_place(const EspPoseModel *model, const EspSurfaces *surfaces, EspVec place,
                       short *picture) {
  const EspImage *depths = surfaces->range->depths;
  const EspPinhole *camera = &surfaces->range->camera;
  const EspMat look = look_at(place);
  const double distance = esp_vec_length(place);
  const double slab = SLAB * model->mesh->radius;
  const double pixel = esp_pinhole_footprint(camera, place.z) / model->cell;
  const guint stride = (guint)CLAMP(1 / pixel, 1, depths->width);
  const double reach = MIN(0.7 * MAX(pixel * stride, 1), 16);
  const double half = 1.2 * MIDDLE / pixel * distance / place.z;
  const EspVec middle = esp_pinhole_project(camera, place);
  for (guint i = 0; i < SIDE * SIDE; i++)
    picture[i] = ESP_PROBE_NO_READING;
  const guint right = (guint)CLAMP(middle.x + half, 0, depths->width);
  const guint bottom = (guint)CLAMP(middle.y + half, 0, depths->height);
  for (guint y = (guint)CLAMP(middle.y - half, 0, bottom); y < bottom; y += stride) {
    for (guint x = (guint)CLAMP(middle.x - half, 0, right); x < right; x += stride) {
      const gsize at = (gsize)y * depths->width + x;
      if (depths->pixels[at] == 0)
        continue;
      const EspVec point = esp_mat_apply(look, esp_pinhole_lift(camera, x, y, depths->pixels[at]));
      const double depth = point.z - distance;
      const gboolean other = surfaces->labels[at] == 0 || fabs(depth) > slab;
      const double scale = (other ? distance / point.z : 1) / model->cell;
      const double sample = !other      ? depth / model->cell * ESP_POSE_DEPTH_STEPS
                            : depth > 0 ? ESP_PROBE_BEHIND
                                        : ESP_PROBE_BEFORE;
      if (point.z > 0)
        splat(picture, point.x * scale + MIDDLE, point.y * scale + MIDDLE, reach, (short)sample);
    }
  }
}

static void write_probe(const short *picture, EspMat turn, short *probe) {
  /* In fixed point, with 16 bits after it. */
  const int cosine = (int)(turn.rows[0].x * 65536);
  const int sine = (int)(turn.rows[1].x * 65536);
  for (int y = 0; y < SIDE; y++) {
    const EspVec start = esp_mat_apply(turn, (EspVec){-MIDDLE, y - MIDDLE});
    int across = (int)((start.x + MIDDLE + 0.5) * 65536);
    int down = (int)((start.y + MIDDLE + 0.5) * 65536);
    for (int x = 0; x < SIDE; x++, across += cosine, down += sine) {
      const gboolean inside = (guint)across < SIDE << 16 && (guint)down < SIDE << 16;
      probe[y * SIDE + x] =
          (short)(inside ? picture[(down >> 16) * SIDE + (across >> 16)] : ESP_PROBE_NO_READING);
    }
  }
  short *next = probe + ESP_PROBE_LEVEL_SAMPLES;
  for (int step = 2; step < 1 << ESP_POSE_LEVELS; step *= 2)
    for (int phase = 0; phase < step * step; phase++)
      for (int y = phase / step; y < SIDE; y += step)
        for (int x = phase % step; x < SIDE; x += step)
          *next++ = probe[y * SIDE + x];
}

EspPoseShift *esp_pose_compare(EspRunner *runner, const EspPoseModel *model, const EspStack *probes,
                               guint count, GCancellable *cancellable, GError **error) {
  static const EspKernel kernel = {"geometry/pose.cl", "pose_search", ESP_SPREAD_ROWS,
                                   ESP_EXTENT_ROW, sizeof(EspPoseShift) / sizeof(guint32)};
  g_auto(EspShape) pairs = {0};
  esp_shape_append(&pairs, 1, model->view_count * count);
  g_autoptr(EspPlan) plan = esp_plan_new();
  const EspStep *step = ESP_STEP(
      plan, &kernel,
      .inputs = {esp_plan_upload(plan, model->references, 0), esp_plan_upload(plan, probes, 0)},
      .arguments = {{(float)count}}, .shape = &pairs, .transient = TRUE);
  g_autofree EspPoseShift *shifts = g_new(EspPoseShift, pairs.rows);
  return esp_runner_fetch(runner, &step, 1, (void *[]){shifts}, cancellable, error)
             ? g_steal_pointer(&shifts)
             : NULL;
}

typedef struct {
  EspPoseShift shift;
  guint view;
  guint turn;
} Match;

static EspRigid to_pose(const EspPoseModel *model, EspVec place, const Match *match) {
  const EspPoseView *view = &model->views[match->view];
  const EspMat back = esp_mat_multiply(esp_mat_transpose(look_at(place)), get_turn(match->turn));
  const EspVec centre = {(match->shift.x - ESP_POSE_MARGIN) * model->cell,
                         (match->shift.y - ESP_POSE_MARGIN) * model->cell,
                         match->shift.depth * model->cell / ESP_POSE_DEPTH_STEPS -
                             view->mean_depth};
  return esp_rigid_between(esp_mat_multiply(back, view->rotation), model->mesh->centre,
                           esp_vec_add(place, esp_mat_apply(back, centre)));
}

/* Fills `best` in falling order of gain, and returns how many there are. */
static guint make_shortlist(const EspPoseShift *shifts, guint views, guint probes, Match *best) {
  guint count = 0;
  for (guint view = 0; view < views; view++) {
    for (guint turn = 0; turn < ESP_POSE_TURNS; turn++) {
      const EspPoseShift shift = shifts[(gsize)view * probes + turn];
      if (count == SHORTLIST && shift.gain <= best[count - 1].shift.gain)
        continue;
      count = MIN(count + 1, SHORTLIST);
      guint rank = count - 1;
      for (; rank > 0 && best[rank - 1].shift.gain < shift.gain; rank--)
        best[rank] = best[rank - 1];
      best[rank] = (Match){shift, view, turn};
    }
  }
  return count;
}

static void choose(const EspPoseModel *model, EspVec place, const EspPoseShift *shifts,
                   guint probes, GArray *poses) {
  Match best[SHORTLIST];
  const guint count = make_shortlist(shifts, model->view_count, probes, best);
  const guint first = poses->len;
  for (guint i = 0; i < count && poses->len < first + KEPT; i++) {
    const EspRigid pose = to_pose(model, place, &best[i]);
    gboolean known = FALSE;
    for (guint k = first; k < poses->len; k++)
      known |= esp_rotations_cosine(&g_array_index(poses, EspRigid, k).rotation, &pose.rotation) >
               SAME_TURN;
    if (!known)
      g_array_append_val(poses, pose);
  }
}

static gboolean search_places(EspRunner *runner, const EspPoseModel *model,
                              const EspSurfaces *surfaces, const EspVec *places, guint count,
                              GArray *poses, GCancellable *cancellable, GError **error) {
  const guint probes = count * ESP_POSE_TURNS;
  gpointer samples = NULL;
  g_autoptr(EspStack) carrier =
      esp_pose_carrier_new(sizeof(short) * probes * ESP_PROBE_SAMPLES, &samples);
  short picture[SIDE * SIDE];
  for (guint probe = 0; probe < probes; probe++) {
    if (probe % ESP_POSE_TURNS == 0)
      draw_place(model, surfaces, places[probe / ESP_POSE_TURNS], picture);
    write_probe(picture, get_turn(probe % ESP_POSE_TURNS),
                (short *)samples + (gsize)probe * ESP_PROBE_SAMPLES);
  }
  g_autofree EspPoseShift *shifts =
      esp_pose_compare(runner, model, carrier, probes, cancellable, error);
  for (gsize i = 0; shifts != NULL && i < count; i++)
    choose(model, places[i], shifts + i * ESP_POSE_TURNS, probes, poses);
  return shifts != NULL;
}

GArray *esp_pose_search(EspRunner *runner, const EspPoseModel *model, const EspSurfaces *surfaces,
                        GCancellable *cancellable, GError **error) {
  /* A launch should take no more than tens of milliseconds. */
  const gboolean on_cpu =
      esp_device_get_info(esp_runner_get_device(runner))->type == ESP_DEVICE_CPU;
  const guint batch = on_cpu ? 1 : MAX(ESP_POSE_MOST_VIEWS / model->view_count, 1);
  g_autoptr(GArray) poses = g_array_new(FALSE, FALSE, sizeof(EspRigid));
  for (guint done = 0; done < surfaces->place_count; done += batch)
    if (!search_places(runner, model, surfaces, surfaces->places + done,
                       MIN(batch, surfaces->place_count - done), poses, cancellable, error))
      return NULL;
  return g_steal_pointer(&poses);
}
