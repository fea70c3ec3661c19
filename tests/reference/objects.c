/* Operators on masks and objects. */
#include <float.h>
#include <math.h>

#include "reference/reference.h"

/* The sides and then the corners, which is the order in which a watershed breaks ties. */
static const int steps[8][2] = {{0, -1},  {-1, 0}, {1, 0},  {0, 1},
                                {-1, -1}, {1, -1}, {-1, 1}, {1, 1}};

/* The index of neighbour `n` of pixel `i`, or -1 beyond the border. */
static int neighbour(const EspPlane *plane, int i, int n) {
  const int x = i % plane->width + steps[n][0];
  const int y = i / plane->width + steps[n][1];
  return x < 0 || y < 0 || x >= plane->width || y >= plane->height ? -1 : y * plane->width + x;
}

static EspPlane *binarise(const EspPlane *mask, gboolean inside) {
  EspPlane *result = esp_plane_new_like(mask);
  for (int i = 0; i < esp_plane_area(mask); i++)
    result->values[i] = (mask->values[i] >= 0.5) == inside;
  return result;
}

/* Flood-fills each region of one value other than 0, in raster order. */
static EspPlane *number_regions(const EspPlane *plane, int neighbours) {
  EspPlane *labels = esp_plane_new_like(plane);
  g_autofree int *waiting = g_new(int, esp_plane_area(plane));
  labels->objects = TRUE;
  for (int first = 0; first < esp_plane_area(plane); first++) {
    if (plane->values[first] == 0 || labels->values[first] != 0)
      continue;
    labels->values[first] = ++labels->count;
    waiting[0] = first;
    for (int length = 1; length > 0;) {
      const int i = waiting[--length];
      for (int n = 0; n < neighbours; n++) {
        const int k = neighbour(plane, i, n);
        if (k >= 0 && labels->values[k] == 0 && plane->values[k] == plane->values[first]) {
          labels->values[k] = labels->count;
          waiting[length++] = k;
        }
      }
    }
  }
  return labels;
}

static EspPlane *number_mask(const EspPlane *mask, gboolean inside, gboolean corners) {
  g_autoptr(EspPlane) binary = binarise(mask, inside);
  return number_regions(binary, corners ? 8 : 4);
}

static EspPlane *get_objects(const EspPlane *labels) {
  if (!labels->objects)
    return number_regions(labels, 8);
  EspPlane *copy = esp_plane_combine(labels, fmax, labels);
  copy->objects = TRUE;
  copy->count = labels->count;
  return copy;
}

typedef struct {
  double area, sum_x, sum_y, sum;
  int left, top, right, bottom;
} Object;

/* By label, from 0. `image` may be NULL. */
static Object *list_objects(const EspPlane *labels, const EspPlane *image) {
  Object *objects = g_new0(Object, labels->count + 1);
  ESP_FOR_EACH_PIXEL (labels, x, y) {
    Object *object = &objects[(int)esp_plane_get(labels, x, y)];
    if (object->area == 0)
      *object = (Object){.left = x, .top = y};
    object->area++;
    object->sum_x += x;
    object->sum_y += y;
    object->sum += image != NULL ? esp_plane_get(image, x, y) : 0;
    object->left = MIN(object->left, x);
    object->right = MAX(object->right, x);
    object->bottom = y;
  }
  return objects;
}

static EspPlane *sieve(const EspPlane *labels, double smallest, double largest, gboolean drop) {
  g_autofree Object *objects = list_objects(labels, NULL);
  g_autofree int *numbers = g_new0(int, labels->count + 1);
  EspPlane *result = esp_plane_new_like(labels);
  result->objects = TRUE;
  for (int label = 1; label <= labels->count; label++) {
    const Object *o = &objects[label];
    const gboolean border = o->left == 0 || o->top == 0 || o->right == labels->width - 1 ||
                            o->bottom == labels->height - 1;
    if (o->area >= smallest && (largest == 0 || o->area <= largest) && !(drop && border))
      numbers[label] = ++result->count;
  }
  for (int i = 0; i < esp_plane_area(labels); i++)
    result->values[i] = numbers[(int)labels->values[i]];
  return result;
}

static EspPlane *sieve_by_params(const EspPlane *labels, const EspParamValue *values) {
  return sieve(labels, values[0].number, values[1].number, values[2].number == 1);
}

static void components(const EspReferenceCall *call) {
  esp_reference_give(call, 0, number_mask(call->a, TRUE, call->values[0].number == 0));
}

static void size_filter(const EspReferenceCall *call) {
  g_autoptr(EspPlane) labels = number_mask(call->a, TRUE, call->values[3].number == 0);
  g_autoptr(EspPlane) kept = sieve_by_params(labels, call->values);
  esp_reference_give(call, 0, binarise(kept, TRUE));
}

static void filter_objects(const EspReferenceCall *call) {
  g_autoptr(EspPlane) labels = get_objects(call->a);
  esp_reference_give(call, 0, sieve_by_params(labels, call->values));
}

static void fill_holes(const EspReferenceCall *call) {
  g_autoptr(EspPlane) gaps = number_mask(call->a, FALSE, call->values[1].number == 1);
  g_autoptr(EspPlane) holes = sieve(gaps, 0, call->values[0].number, TRUE);
  g_autoptr(EspPlane) both = esp_plane_combine(call->a, fmax, holes);
  esp_reference_give(call, 0, binarise(both, TRUE));
}

static double select_label(double label, double wanted) {
  return wanted == 0 ? label != 0 : label == wanted;
}

static void count(const EspReferenceCall *call) {
  g_autoptr(EspPlane) labels = get_objects(call->a);
  esp_reference_give(call, 0, esp_plane_new_number(labels->count, 0));
}

static void measure(const EspReferenceCall *call) {
  g_autoptr(EspPlane) labels = get_objects(call->a);
  g_autofree Object *objects = list_objects(labels, call->b);
  EspPlane *table = esp_plane_new(call->b != NULL ? 9 : 8, labels->count);
  ESP_FOR_EACH_PIXEL (table, column, row) {
    const Object *o = &objects[row + 1];
    const double cells[] = {
        row + 1,         o->area, o->sum_x / o->area,     o->sum_y / o->area,
        o->left,         o->top,  o->right - o->left + 1, o->bottom - o->top + 1,
        o->sum / o->area};
    table->values[row * table->width + column] = cells[column];
    table->slack[row * table->width + column] = column == 8 ? call->b->slack[0] + 1e-9 : 0;
  }
  esp_reference_give(call, 0, table);
}

/* Searches outwards, row by row, for as long as something nearer may come. */
static EspPlane *find_distances(const EspPlane *mask) {
  EspPlane *result = esp_plane_new_like(mask);
  g_autoptr(EspPlane) gaps = number_mask(mask, FALSE, TRUE);
  const int far = mask->width + mask->height;
  ESP_FOR_EACH_PIXEL (mask, x, y) {
    int best = far * far;
    for (int dy = 0; gaps->count > 0 && dy < mask->height && dy * dy < best; dy++)
      for (int dx = 0; dx < mask->width && dx * dx + dy * dy < best; dx++)
        for (int side = 0; side < 4; side++)
          if (esp_plane_get(mask, side & 1 ? x + dx : x - dx, side & 2 ? y + dy : y - dy) < 0.5)
            best = dx * dx + dy * dy;
    result->values[y * mask->width + x] = (float)sqrt(best);
  }
  return result;
}

static void distance(const EspReferenceCall *call) {
  esp_reference_give(call, 0, find_distances(call->a));
}

/* The neighbours go clockwise from the north. */
static gboolean can_thin(const EspPlane *mask, int i, int phase) {
  static const int clockwise[] = {0, 5, 2, 7, 3, 6, 1, 4};
  gboolean p[8];
  for (int n = 0; n < 8; n++) {
    const int k = neighbour(mask, i, clockwise[n]);
    p[n] = k >= 0 && mask->values[k] != 0;
  }
  int pieces = 0;
  int before = 0;
  int after = 0;
  for (int n = 0; n < 8; n += 2) {
    pieces += !p[n] && (p[n + 1] || p[(n + 2) % 8]);
    before += p[n] || p[(n + 7) % 8];
    after += p[n] || p[n + 1];
  }
  const gboolean sheltered =
      phase == 0 ? (p[4] || p[5] || !p[7]) && p[6] : (p[0] || p[1] || !p[3]) && p[2];
  return pieces == 1 && MIN(before, after) >= 2 && MIN(before, after) <= 3 && !sheltered;
}

static void skeleton(const EspReferenceCall *call) {
  EspPlane *mask = binarise(call->a, TRUE);
  for (int turn = 0, quiet = 0; quiet < 2; turn++) {
    g_autoptr(EspPlane) before = binarise(mask, TRUE);
    quiet++;
    for (int i = 0; i < esp_plane_area(mask); i++) {
      if (before->values[i] != 0 && can_thin(before, i, turn % 2)) {
        mask->values[i] = 0;
        quiet = 0;
      }
    }
  }
  esp_reference_give(call, 0, mask);
}

typedef struct {
  const EspPlane *ground; /* infinite outside the mask */
  EspPlane *levels;
  EspPlane *ways;
} Flood;

/* What pixel `i` may offer its neighbour `k`, which is its neighbour number `n`. */
typedef double (*Offer)(const Flood *flood, int i, int k, int n);

static double offer_level(const Flood *flood, int i, int k, int n) {
  return fmax(flood->levels->values[i], flood->ground->values[k]);
}

static double offer_way(const Flood *flood, int i, int k, int n) {
  if (flood->levels->values[i] != flood->levels->values[k])
    return INFINITY;
  return flood->ways->values[i] + (n < 4 ? 3 : 4);
}

/* Lowers the plane, with a queue, until no pixel has anything better to offer. */
static void relax(const Flood *flood, EspPlane *plane, Offer offer) {
  const int area = esp_plane_area(plane);
  g_autofree int *ring = g_new(int, area);
  g_autofree gboolean *queued = g_new0(gboolean, area);
  for (int i = 0; i < area; i++) {
    ring[i] = i;
    queued[i] = TRUE;
  }
  for (int head = 0, length = area; length > 0; head = (head + 1) % area, length--) {
    const int i = ring[head];
    for (int n = 0; n < 8; n++) {
      const int k = neighbour(plane, i, n);
      if (k < 0 || offer(flood, i, k, n) >= plane->values[k])
        continue;
      plane->values[k] = offer(flood, i, k, n);
      if (!queued[k])
        ring[(head + length++) % area] = k;
      queued[k] = TRUE;
    }
    queued[i] = FALSE;
  }
}

static int find_lowest(const Flood *flood, int i) {
  const double *levels = flood->levels->values;
  const double *ways = flood->ways->values;
  int lowest = i;
  for (int n = 0; n < 8 && isfinite(levels[i]); n++) {
    const int k = neighbour(flood->ground, i, n);
    if (k >= 0 &&
        (levels[k] < levels[lowest] || (levels[k] == levels[lowest] && ways[k] < ways[lowest])))
      lowest = k;
  }
  return lowest;
}

static EspPlane *run_downhill(const Flood *flood, const EspPlane *markers) {
  EspPlane *labels = esp_plane_new_like(markers);
  g_autofree int *next = g_new0(int, esp_plane_area(labels));
  for (int i = 0; i < esp_plane_area(labels); i++)
    next[i] = find_lowest(flood, i);
  for (int i = 0; i < esp_plane_area(labels); i++) {
    while (next[next[i]] != next[i])
      next[i] = next[next[i]];
    labels->values[i] = markers->values[next[i]];
  }
  labels->objects = markers->objects;
  labels->count = markers->count;
  return labels;
}

static EspPlane *flood_ground(const EspPlane *ground, const EspPlane *markers, float depth) {
  g_autoptr(EspPlane) levels = esp_plane_new_like(ground);
  g_autoptr(EspPlane) ways = esp_plane_new_like(ground);
  const Flood flood = {ground, levels, ways};
  for (int i = 0; i < esp_plane_area(ground); i++) {
    if (markers != NULL)
      levels->values[i] = markers->values[i] > 0 ? -INFINITY : INFINITY;
    else
      levels->values[i] = (float)ground->values[i] + depth;
  }
  relax(&flood, levels, offer_level);
  g_autoptr(EspPlane) bottoms = esp_plane_new_like(ground);
  for (int i = 0; i < esp_plane_area(ground); i++)
    bottoms->values[i] = isfinite(levels->values[i]) && find_lowest(&flood, i) == i;
  for (int i = 0; i < esp_plane_area(ground); i++)
    ways->values[i] = bottoms->values[i] != 0 ? INFINITY : 0;
  relax(&flood, ways, offer_way);
  if (markers != NULL)
    return run_downhill(&flood, markers);

  for (int i = 0; i < esp_plane_area(ground); i++)
    bottoms->values[i] = isinf(ways->values[i]) != 0;
  g_autoptr(EspPlane) springs = number_regions(bottoms, 8);
  g_autoptr(EspPlane) basins = run_downhill(&flood, springs);
  return number_regions(basins, 8);
}

static double ground_within(double height, double mask) {
  return mask >= 0.5 ? (float)height : INFINITY;
}

static double ground_under(double height, double mask) {
  return ground_within(-height, mask);
}

static double ground_everywhere(double height, double unused) {
  return ground_within(height, 1);
}

static void watershed(const EspReferenceCall *call) {
  g_autoptr(EspPlane) ground = call->c != NULL
                                   ? esp_plane_combine(call->a, ground_within, call->c)
                                   : esp_plane_combine(call->a, ground_everywhere, call->a);
  esp_reference_give(call, 0, flood_ground(ground, call->b, call->values[0].number));
}

static void split(const EspReferenceCall *call) {
  g_autoptr(EspPlane) distances = find_distances(call->a);
  g_autoptr(EspPlane) ground = esp_plane_combine(distances, ground_under, call->a);
  esp_reference_give(call, 0, flood_ground(ground, NULL, call->values[0].number));
}

const EspReference esp_object_references[] = {
    {"components", 0, components},
    {"count", 0, count},
    {"distance", 0, distance},
    {"fill-holes", 0, fill_holes},
    {"filter-objects", 0, filter_objects},
    {"mask", 0, .point = select_label},
    {"measure", 0, measure},
    {"size-filter", 0, size_filter},
    {"skeleton", 0, skeleton},
    {"split", 0, split},
    {"watershed", 0, watershed},
    {NULL},
};
