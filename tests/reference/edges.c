/* Canny's edges, the classes of edge pixels, and segments. */
#include <math.h>

#include "reference/reference.h"

#define COLUMNS 6
#define LEEWAY 0.00137

typedef struct {
  int x, y;
} Place;

static const Place around[] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                               {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};

static Place beside(Place at, int way) {
  return (Place){at.x + around[way % 8].x, at.y + around[way % 8].y};
}

static gboolean is_set(const EspPlane *mask, Place at) {
  return at.x >= 0 && at.y >= 0 && at.x < mask->width && at.y < mask->height &&
         mask->values[at.y * mask->width + at.x] >= 0.5;
}

static double differentiate(const EspPlane *plane, int x, int y, int dx, int dy) {
  double sum = 0;
  for (int side = -1; side <= 1; side++)
    sum += (2 - abs(side)) * (esp_plane_get(plane, x + dx + side * dy, y + dy + side * dx) -
                              esp_plane_get(plane, x - dx + side * dy, y - dy + side * dx));
  return sum / 8;
}

/* Whether the slope is a peak, when each comparison is helped by `doubt`, or hindered. */
static gboolean is_peak(const EspPlane *smooth, const EspPlane *slopes, Place at, double doubt) {
  const double dx = differentiate(smooth, at.x, at.y, 1, 0);
  const double dy = differentiate(smooth, at.x, at.y, 0, 1);
  const double own = esp_plane_get(slopes, at.x, at.y);
  gboolean any = FALSE;
  gboolean all = TRUE;
  for (int way = 0; way < 4; way++) {
    const Place step = around[way];
    const double along = fabs(dx * step.x + dy * step.y) / hypot(step.x, step.y);
    if (along + fabs(doubt) < own * cos(G_PI / 8))
      continue;
    const gboolean peak = own + doubt > esp_plane_get(slopes, at.x - step.x, at.y - step.y) &&
                          own + doubt > esp_plane_get(slopes, at.x + step.x, at.y + step.y);
    any |= peak;
    all &= peak;
  }
  return doubt > 0 ? any : all;
}

static EspPlane *find_edges(const EspPlane *smooth, const EspPlane *slopes, double low, double high,
                            double doubt) {
  EspPlane *edges = esp_plane_new_like(slopes);
  g_autoptr(EspPlane) peaks = esp_plane_new_like(slopes);
  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Place));
  ESP_FOR_EACH_PIXEL (slopes, x, y) {
    const Place at = {x, y};
    const double own = esp_plane_get(slopes, x, y) + doubt;
    peaks->values[y * slopes->width + x] = own > low && is_peak(smooth, slopes, at, doubt);
    if (own > high)
      g_array_append_val(open, at);
  }
  for (guint i = 0; i < open->len; i++) {
    const Place at = g_array_index(open, Place, i);
    if (!is_set(peaks, at) || is_set(edges, at))
      continue;
    edges->values[at.y * edges->width + at.x] = 1;
    for (int way = 0; way < 8; way++)
      g_array_append_vals(open, (Place[]){beside(at, way)}, 1);
  }
  return edges;
}

/* Rounding decides the pixels that are edges with the benefit of the doubt, and not without. */
static void canny(const EspReferenceCall *call) {
  const float sigma = call->values[0].number;
  g_autoptr(EspPlane) smooth = esp_plane_smooth(call->a, (int)ceilf(3 * sigma), sigma);
  g_autoptr(EspPlane) slopes = esp_plane_new_like(smooth);
  double mean = 0;
  ESP_FOR_EACH_PIXEL (smooth, x, y) {
    const double slope =
        hypot(differentiate(smooth, x, y, 1, 0), differentiate(smooth, x, y, 0, 1));
    slopes->values[y * slopes->width + x] = slope;
    mean += slope / esp_plane_area(slopes);
  }
  const double unit = call->values[3].number == 0 ? fmin(mean, 0.016) : 1;
  const double high = fmax(call->values[2].number * unit, ESP_NEGLIGIBLE);
  const double low = CLAMP(call->values[1].number * unit, ESP_NEGLIGIBLE, high);
  EspPlane *certain = find_edges(smooth, slopes, low, high, -5e-7);
  g_autoptr(EspPlane) possible = find_edges(smooth, slopes, low, high, 5e-7);
  for (int i = 0; i < esp_plane_area(certain); i++)
    certain->slack[i] = possible->values[i] - certain->values[i];
  esp_reference_give(call, 0, certain);
}

static gboolean is_linked(const EspPlane *mask, Place at, int way) {
  return is_set(mask, at) && is_set(mask, beside(at, way)) &&
         (way % 2 == 0 ||
          !(is_set(mask, beside(at, way + 1)) || is_set(mask, beside(at, way + 7))));
}

static int count_links(const EspPlane *mask, Place at) {
  int count = 0;
  for (int way = 0; way < 8; way++)
    count += is_linked(mask, at, way);
  return count;
}

static void edge_classes(const EspReferenceCall *call) {
  EspPlane *classes = esp_plane_new_like(call->a);
  ESP_FOR_EACH_PIXEL (classes, x, y) {
    const int links = count_links(call->a, (Place){x, y});
    classes->values[y * classes->width + x] =
        is_set(call->a, (Place){x, y}) ? CLAMP(links, 1, 3) : 0;
  }
  esp_reference_give(call, 0, classes);
}

typedef struct {
  double x, y;
} Spot;

typedef struct {
  int first, last;
  Place middle;
  Spot from, to, direction;
} Piece;

static Spot to_spot(Place place) {
  return (Spot){place.x, place.y};
}

/* In whole numbers for a chord, so that equal distances are equal. */
static double measure_distance(Place point, Spot from, Spot to) {
  const Spot chord = {to.x - from.x, to.y - from.y};
  const Spot own = {point.x - from.x, point.y - from.y};
  const double square = chord.x * chord.x + chord.y * chord.y;
  if (square == 0)
    return sqrt(own.x * own.x + own.y * own.y);
  const double along = own.x * chord.x + own.y * chord.y;
  const double beyond = along - CLAMP(along, 0, square);
  const double across = own.x * chord.y - own.y * chord.x;
  return sqrt((across * across + beyond * beyond) / square);
}

static void split(const Place *points, int first, int last, double tolerance, GArray *cuts) {
  int farthest = -1;
  double most = tolerance;
  for (int i = first + 1; i < last; i++) {
    const double distance =
        measure_distance(points[i], to_spot(points[first]), to_spot(points[last]));
    farthest = distance > most ? i : farthest;
    most = fmax(most, distance);
  }
  if (farthest < 0) {
    g_array_append_val(cuts, last);
    return;
  }
  split(points, first, farthest, tolerance, cuts);
  split(points, farthest, last, tolerance, cuts);
}

static Spot project(Place point, Spot centre, Spot direction) {
  const double along = (point.x - centre.x) * direction.x + (point.y - centre.y) * direction.y;
  return (Spot){centre.x + along * direction.x, centre.y + along * direction.y};
}

static Piece fit(const Place *points, int first, int last) {
  const int trim = MIN((last - first) / 4, 3);
  const double count = last - first + 1 - 2 * trim;
  Spot centre = {0, 0};
  for (int i = first + trim; i <= last - trim; i++)
    centre = (Spot){centre.x + points[i].x / count, centre.y + points[i].y / count};
  Spot doubled = {0, 0}; /* the sum of the squares of the offsets, as complex numbers */
  for (int i = first + trim; i <= last - trim; i++) {
    const Spot own = {points[i].x - centre.x, points[i].y - centre.y};
    doubled = (Spot){doubled.x + own.x * own.x - own.y * own.y, doubled.y + 2 * own.x * own.y};
  }
  const double angle =
      hypot(doubled.x, doubled.y) < 2 * LEEWAY ? 0 : atan2(doubled.y, doubled.x) / 2;
  const double forwards = (points[last].x - points[first].x) * cos(angle) +
                          (points[last].y - points[first].y) * sin(angle);
  const Spot direction = {copysign(1, forwards) * cos(angle), copysign(1, forwards) * sin(angle)};
  return (Piece){first,
                 last,
                 points[(first + last) / 2],
                 project(points[first], centre, direction),
                 project(points[last], centre, direction),
                 direction};
}

static gboolean is_straight(const Place *points, int first, int cut, int last, double tolerance) {
  const Piece piece = fit(points, first, last);
  gboolean straight =
      measure_distance(points[cut], to_spot(points[first]), to_spot(points[last])) <= 2 * tolerance;
  const int trim = MIN((last - first) / 4, 3);
  for (int i = first + trim; straight && i <= last - trim; i++)
    straight = measure_distance(points[i], piece.from, piece.to) <= tolerance;
  return straight;
}

static double measure_between(Spot a, Spot b) {
  return hypot(a.x - b.x, a.y - b.y);
}

static void meet(Piece *before, Piece *after, int between, double tolerance) {
  const Spot u = before->direction;
  const Spot v = after->direction;
  const double sine = u.x * v.y - u.y * v.x;
  if (between > 10 || fabs(sine) < 0.1 || u.x * v.x + u.y * v.y < -0.92)
    return;
  const double along =
      ((after->from.x - before->to.x) * v.y - (after->from.y - before->to.y) * v.x) / sine;
  const Spot corner = {before->to.x + along * u.x, before->to.y + along * u.y};
  if (fmax(fabs(along), measure_between(corner, after->from)) <= 6 + tolerance + between)
    before->to = after->from = corner;
}

/* Negative if the ends have passed each other. */
static double measure_length(const Piece *piece) {
  return (piece->to.x - piece->from.x) * piece->direction.x +
         (piece->to.y - piece->from.y) * piece->direction.y;
}

static void fit_chain(const EspReferenceCall *call, const GArray *chain, GArray *found) {
  const Place *points = &g_array_index(chain, Place, 0);
  const int last = (int)chain->len - 1;
  const double tolerance = call->values[0].number + LEEWAY;
  const double shortest = call->values[1].number - LEEWAY;
  g_autoptr(GArray) cuts = g_array_new(FALSE, FALSE, sizeof(int));
  g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
  if (last >= 3)
    split(points, 0, last, tolerance, cuts);
  for (int i = 0, first = 0; i < (int)cuts->len; i++) {
    const int cut = g_array_index(cuts, int, i);
    if (cut < last && is_straight(points, first, cut, g_array_index(cuts, int, i + 1), tolerance))
      continue;
    const Piece piece = fit(points, first, cut);
    if (cut - first >= 2 && measure_length(&piece) >= shortest)
      g_array_append_val(pieces, piece);
    first = cut;
  }
  const gboolean closed =
      measure_between(to_spot(points[0]), to_spot(points[last])) <= 4 && pieces->len > 1;
  for (guint i = 1; i < pieces->len + closed; i++) {
    Piece *before = &g_array_index(pieces, Piece, i - 1);
    Piece *after = &g_array_index(pieces, Piece, i % pieces->len);
    meet(before, after, after->first - before->last + (i < pieces->len ? 0 : last), tolerance);
  }
  for (guint i = 0; i < pieces->len; i++)
    if (measure_length(&g_array_index(pieces, Piece, i)) >= shortest)
      g_array_append_val(found, g_array_index(pieces, Piece, i));
}

/* A spur of one pixel is ignored. */
static gboolean is_chained(const EspPlane *mask, Place at, int way) {
  if (!is_linked(mask, at, way))
    return FALSE;
  const int own = count_links(mask, at);
  const int other = count_links(mask, beside(at, way));
  return MIN(own, other) > 1 || MAX(own, other) < 3;
}

static gboolean is_inner(const EspPlane *mask, Place at) {
  int count = 0;
  for (int way = 0; way < 8; way++)
    count += is_chained(mask, at, way);
  return count == 2;
}

/* Walks to the next pixel that is no link, or back to the start. `seen` marks the links. */
static GArray *walk(const EspPlane *mask, EspPlane *seen, Place start, int way) {
  GArray *chain = g_array_new(FALSE, FALSE, sizeof(Place));
  g_array_append_val(chain, start);
  for (Place at = beside(start, way);; at = beside(at, way)) {
    g_array_append_val(chain, at);
    if (!is_inner(mask, at) || (at.x == start.x && at.y == start.y))
      return chain;
    seen->values[at.y * seen->width + at.x] = 1;
    const int back = (way + 4) % 8;
    for (way = 0; way == back || !is_chained(mask, at, way);)
      way++;
  }
}

static void start_at_farthest(GArray *loop) {
  const Spot top = to_spot(g_array_index(loop, Place, 0));
  guint farthest = 0;
  for (guint i = 0; i < loop->len; i++)
    if (measure_distance(g_array_index(loop, Place, i), top, top) >
        measure_distance(g_array_index(loop, Place, farthest), top, top))
      farthest = i;
  for (guint i = 1; i <= farthest; i++)
    g_array_append_vals(loop, (Place[]){g_array_index(loop, Place, i)}, 1);
  g_array_remove_range(loop, 0, farthest);
}

static int compare_middles(const void *first, const void *second) {
  const Place a = ((const Piece *)first)->middle;
  const Place b = ((const Piece *)second)->middle;
  return a.y != b.y ? a.y - b.y : a.x - b.x;
}

static EspPlane *tabulate(const EspPlane *mask, GArray *found) {
  g_array_sort(found, compare_middles);
  EspPlane *table = esp_plane_new(COLUMNS, (int)found->len);
  for (gsize i = 0; i < found->len; i++) {
    const Piece *piece = &g_array_index(found, Piece, i);
    const Spot a = {CLAMP(piece->from.x, 0, mask->width - 1),
                    CLAMP(piece->from.y, 0, mask->height - 1)};
    const Spot b = {CLAMP(piece->to.x, 0, mask->width - 1),
                    CLAMP(piece->to.y, 0, mask->height - 1)};
    const double angle = fmod(atan2(a.y - b.y, b.x - a.x) * 180 / G_PI + 360, 180);
    const double cells[COLUMNS] = {a.x, a.y, b.x, b.y, measure_between(a, b), angle};
    for (gsize c = 0; c < COLUMNS; c++) {
      table->values[i * COLUMNS + c] = cells[c];
      table->slack[i * COLUMNS + c] = c == COLUMNS - 1 && angle > 179.99 ? 180 : 0.01;
    }
  }
  return table;
}

/* Whatever the chains from ends and junctions leave over is loops. */
static void segments(const EspReferenceCall *call) {
  const EspPlane *mask = call->a;
  g_autoptr(EspPlane) seen = esp_plane_new_like(mask);
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Piece));
  for (int loops = 0; loops < 2; loops++) {
    ESP_FOR_EACH_PIXEL (mask, x, y) {
      const Place at = {x, y};
      for (int way = 0; way < 8; way++) {
        if (!is_chained(mask, at, way) || is_set(seen, at) || is_set(seen, beside(at, way)) ||
            is_inner(mask, at) != loops)
          continue;
        g_autoptr(GArray) chain = walk(mask, seen, at, way);
        if (loops)
          start_at_farthest(chain);
        fit_chain(call, chain, found);
      }
    }
  }
  esp_reference_give(call, 0, tabulate(mask, found));
}

const EspReference esp_edge_references[] = {
    {"canny", 0, canny},
    {"edge-classes", 0, edge_classes},
    {"segments", 0, segments},
    {NULL},
};
