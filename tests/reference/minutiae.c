/* The ends and forks of a skeleton. */
#include <math.h>

#include "reference/reference.h"

#define COLUMNS 5

typedef struct {
  int x, y;
} Place;

typedef struct {
  double cells[COLUMNS]; /* x, y, angle, quality and kind */
} Row;

static const Place around[] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                               {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};

static double get(const EspPlane *plane, Place at) {
  const gboolean inside = at.x >= 0 && at.y >= 0 && at.x < plane->width && at.y < plane->height;
  return inside ? plane->values[at.y * plane->width + at.x] : 0;
}

static Place beside(Place at, int neighbour, int distance) {
  const Place step = around[neighbour % 8];
  return (Place){at.x + distance * step.x, at.y + distance * step.y};
}

static gboolean is_set(const EspPlane *skeleton, Place at, int neighbour) {
  return get(skeleton, beside(at, neighbour, 1)) >= 0.5;
}

/* Sets the next pixel of each line that leaves `at`, apart from that through `from`. Returns the
 * number of all lines. */
static int find_lines(const EspPlane *skeleton, Place at, Place from, Place *next) {
  int count = 0;
  for (int first = 0; first < 8; first++) {
    if (!is_set(skeleton, at, first) || is_set(skeleton, at, first + 7))
      continue;
    gboolean returns = FALSE;
    for (int k = first; is_set(skeleton, at, k); k++)
      returns |= beside(at, k, 1).x == from.x && beside(at, k, 1).y == from.y;
    if (!returns)
      *next++ = beside(at, first + (first % 2 == 1 && is_set(skeleton, at, first + 1)), 1);
    count++;
  }
  return count;
}

static gboolean follow(const EspPlane *skeleton, Place from, Place *at, int length) {
  for (int step = 1; step < length; step++) {
    Place next[4] = {0};
    if (find_lines(skeleton, *at, from, next) != 2)
      return FALSE;
    from = *at;
    *at = next[0];
  }
  return TRUE;
}

static gboolean examine(const EspReferenceCall *call, Place at, Row *row) {
  Place ends[4] = {0};
  const int lines = get(call->a, at) >= 0.5 ? find_lines(call->a, at, at, ends) : 0;
  const float quality = (float)fmin(get(call->c, at), 1);
  gboolean kept = (lines == 1 || lines == 3) && quality > 0 && quality >= call->values[2].number;
  const int margin = (int)call->values[1].number;
  for (int k = 0; kept && k < 8; k++)
    kept = get(call->c, beside(at, k, k % 2 == 0 ? margin : margin * 7 / 10)) > 0;
  const double degrees = round(180 * CLAMP(get(call->b, at), 0, 1));
  int forwards = 0;
  for (int k = 0; kept && k < lines; k++) {
    kept = follow(call->a, at, &ends[k], (int)call->values[0].number);
    forwards += (ends[k].x - at.x) * cos(degrees * G_PI / 180) -
                    (ends[k].y - at.y) * sin(degrees * G_PI / 180) >
                -1e-4;
  }
  *row = (Row){{at.x, at.y, fmod(degrees + (2 * forwards > lines ? 0 : 180), 360),
                fmax(floorf(100 * quality), 1), lines == 1 ? 1 : 2}};
  return kept;
}

static gboolean is_opposed(const GArray *found, const Row *own, double gap) {
  for (guint i = 0; i < found->len; i++) {
    const double *other = g_array_index(found, Row, i).cells;
    if (fabs(other[1] - own->cells[1]) <= gap &&
        hypot(other[0] - own->cells[0], other[1] - own->cells[1]) <= gap &&
        fabs(remainder(other[2] - own->cells[2], 360)) >= 120)
      return TRUE;
  }
  return FALSE;
}

static void minutiae(const EspReferenceCall *call) {
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Row));
  ESP_FOR_EACH_PIXEL (call->a, x, y) {
    Row row;
    if (examine(call, (Place){x, y}, &row))
      g_array_append_val(found, row);
  }
  g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(Row));
  for (guint i = 0; i < found->len; i++)
    if (!is_opposed(found, &g_array_index(found, Row, i), call->values[3].number))
      g_array_append_val(kept, g_array_index(found, Row, i));
  EspPlane *table = esp_plane_new(COLUMNS, (int)kept->len);
  for (guint i = 0; i < kept->len * COLUMNS; i++) {
    table->values[i] = g_array_index(kept, Row, i / COLUMNS).cells[i % COLUMNS];
    /* A luma is rounded, and may fall on the other side of a whole degree or percent. */
    table->slack[i] = i % COLUMNS == 2   ? call->b->slack[0] > 0
                      : i % COLUMNS == 3 ? call->c->slack[0] > 0
                                         : 0;
  }
  esp_reference_give(call, 0, table);
}

const EspReference esp_minutiae_references[] = {
    {"minutiae", 0, minutiae},
    {NULL},
};
