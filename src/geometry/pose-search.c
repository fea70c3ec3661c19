#include "geometry/pose-search.h"

#include "graph/plan.h"

#define PROGRAM "geometry/pose.cl"
#define SIDE ESP_PROBE_SIDE
#define MIDDLE ((SIDE - 1) / 2.0)
#define SLAB 1.3      /* radii before and behind a place, in which the object may lie */
#define KEPT 10       /* poses for each place */
#define SHORTLIST 400 /* from which they are taken */
#define MOST_GAIN (ESP_POSE_SIDE * ESP_POSE_SIDE * ESP_POSE_TOLERANCE)
#define BINS 8192      /* of gains, by which the shortlist is cut */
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
  const double stride = MAX(1 / pixel, 1); /* a reading for each cell */
  const double reach = CLAMP(0.6 * pixel * ceil(stride), 0.7, 16);
  const double half = 1.05 * MIDDLE / pixel * distance / place.z;
  const double density = 1 / model->cell;
  const EspVec middle = esp_pinhole_project(camera, place);
  const EspVec along_row = esp_mat_apply(look, (EspVec){1 / camera->fx, 0, 0});
  for (guint i = 0; i < SIDE * SIDE; i++)
    picture[i] = ESP_PROBE_NO_READING;
  for (int row = -(int)(half / stride); row * stride < half; row++) {
    const double y = floor(middle.y + row * stride);
    if (y < 0 || y >= depths->height)
      continue;
    /* Only a disc can be turned. */
    const double chord = sqrt(MAX(half * half - row * stride * row * stride, 0));
    const double left = MAX(middle.x - chord, 0);
    const int count = (int)((MIN(middle.x + chord, depths->width - 1) - left) / stride);
    const EspVec first_ray = esp_mat_apply(look, esp_pinhole_lift(camera, 0, y, 1));
    for (int column = 0; column < count; column++) {
      const guint x = (guint)(left + column * stride);
      const gsize at = (gsize)y * depths->width + x;
      const EspVec point =
          esp_vec_scale(esp_vec_add(first_ray, esp_vec_scale(along_row, x)), depths->pixels[at]);
      if (point.z <= 0)
        continue;
      const double depth = point.z - distance;
      const gboolean other = surfaces->labels[at] == 0 || fabs(depth) > slab;
      const double scale = other ? density * distance / point.z : density;
      const double sample = !other      ? depth * density * ESP_POSE_DEPTH_STEPS
                            : depth > 0 ? ESP_PROBE_BEHIND
                                        : ESP_PROBE_BEFORE;
      splat(picture, point.x * scale + MIDDLE, point.y * scale + MIDDLE, reach, (short)sample);
    }
  }
}

static const EspStep *add_probes(EspPlan *plan, const EspStack *pictures, guint probes) {
  static const EspKernel kernel = {PROGRAM, "pose_turn", ESP_SPREAD_ROWS, ESP_EXTENT_ROW,
                                   ESP_PROBE_SAMPLES / SIDE / 2};
  float turns[ESP_POSE_TURNS][2];
  for (guint turn = 0; turn < ESP_POSE_TURNS; turn++)
    for (guint k = 0; k < 2; k++)
      turns[turn][k] = (float)round(get_turn(turn).rows[k].x * (1 << 15));
  return ESP_STEP(plan, &kernel, .inputs = {esp_plan_upload(plan, pictures, 0)}, .table = turns,
                  .table_length = 2 * ESP_POSE_TURNS,
                  .shape = esp_plan_make_shape(plan, 1, 1, probes * SIDE), .transient = TRUE);
}

EspPoseShift *esp_pose_compare(EspRunner *runner, const EspPoseModel *model,
                               const EspStack *pictures, guint count, GCancellable *cancellable,
                               GError **error) {
  static const EspKernel kernel = {PROGRAM, "pose_search", ESP_SPREAD_ROWS, ESP_EXTENT_STACK};
  const guint probes = count * ESP_POSE_TURNS;
  const guint pairs = model->view_count * probes;
  g_autoptr(EspPlan) plan = esp_plan_new();
  const EspStep *step = ESP_STEP(
      plan, &kernel,
      .inputs = {esp_plan_upload(plan, model->references, 0), add_probes(plan, pictures, probes)},
      .arguments = {{(float)probes}},
      .shape = esp_plan_make_shape(plan, 1, 1, pairs * ESP_POSE_PAIR_ROWS),
      .words = pairs * sizeof(EspPoseShift) / sizeof(guint32), .transient = TRUE);
  g_autofree EspPoseShift *shifts = g_new(EspPoseShift, pairs);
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
  const EspViewpoint *view = &model->views[match->view];
  const EspMat back = esp_mat_multiply(esp_mat_transpose(look_at(place)), get_turn(match->turn));
  const EspVec centre = {(match->shift.x - ESP_POSE_MARGIN) * model->cell,
                         (match->shift.y - ESP_POSE_MARGIN) * model->cell,
                         match->shift.depth * model->cell / ESP_POSE_DEPTH_STEPS -
                             view->mean_depth};
  return esp_rigid_between(esp_mat_multiply(back, view->rotation), model->mesh->centre,
                           esp_vec_add(place, esp_mat_apply(back, centre)));
}

static int compare_matches(const void *a, const void *b) {
  return ((const Match *)b)->shift.gain - ((const Match *)a)->shift.gain;
}

/* Where the object is not, all gains are negative, and must still be told apart. */
static guint find_bin(int gain) {
  return (guint)(gain + MOST_GAIN) / (2 * MOST_GAIN / (BINS - 1) + 1);
}

/* In falling order of gain. */
static GArray *make_shortlist(const EspPoseShift *shifts, guint views, guint probes) {
  guint counts[BINS] = {0};
  for (gsize view = 0; view < views; view++)
    for (guint turn = 0; turn < ESP_POSE_TURNS; turn++)
      counts[find_bin(shifts[view * probes + turn].gain)]++;
  guint lowest = BINS - 1;
  for (guint total = counts[lowest]; total < SHORTLIST && lowest > 0;)
    total += counts[--lowest];
  GArray *best = g_array_new(FALSE, FALSE, sizeof(Match));
  for (guint view = 0; view < views; view++) {
    for (guint turn = 0; turn < ESP_POSE_TURNS; turn++) {
      const EspPoseShift shift = shifts[(gsize)view * probes + turn];
      if (find_bin(shift.gain) >= lowest)
        g_array_append_vals(best, &(Match){shift, view, turn}, 1);
    }
  }
  g_array_sort(best, compare_matches);
  return best;
}

static void choose(const EspPoseModel *model, EspVec place, const EspPoseShift *shifts,
                   guint probes, GArray *poses) {
  g_autoptr(GArray) best = make_shortlist(shifts, model->view_count, probes);
  const guint first = poses->len;
  for (guint i = 0; i < best->len && poses->len < first + KEPT; i++) {
    const EspRigid pose = to_pose(model, place, &g_array_index(best, Match, i));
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
  gpointer samples = NULL;
  g_autoptr(EspStack) pictures =
      esp_pose_carrier_new(sizeof(short) * count * SIDE * SIDE, &samples);
  for (gsize i = 0; i < count; i++)
    draw_place(model, surfaces, places[i], (short *)samples + i * SIDE * SIDE);
  g_autofree EspPoseShift *shifts =
      esp_pose_compare(runner, model, pictures, count, cancellable, error);
  for (gsize i = 0; shifts != NULL && i < count; i++)
    choose(model, places[i], shifts + i * ESP_POSE_TURNS, count * ESP_POSE_TURNS, poses);
  return shifts != NULL;
}

GArray *esp_pose_search(EspRunner *runner, const EspPoseModel *model, const EspSurfaces *surfaces,
                        GCancellable *cancellable, GError **error) {
  /* A launch should take no more than tens of milliseconds. */
  const gboolean on_cpu = esp_runner_is_on_cpu(runner);
  const guint batch = on_cpu ? 1 : MAX(ESP_POSE_MOST_VIEWS / model->view_count, 1);
  g_autoptr(GArray) poses = g_array_new(FALSE, FALSE, sizeof(EspRigid));
  for (guint done = 0; done < surfaces->place_count; done += batch)
    if (!search_places(runner, model, surfaces, surfaces->places + done,
                       MIN(batch, surfaces->place_count - done), poses, cancellable, error))
      return NULL;
  return g_steal_pointer(&poses);
}
