/* Following a chain of edge pixels, and fitting segments to it. This file is both C and OpenCL C,
 * so that the host gives the device's bits for an image that is tiled.
 *
 * A pixel's links are a byte, with a bit for each neighbour, clockwise from the east. A chain runs
 * from an end or a junction to the next, or round a loop. One pixel owns each chain, and it alone
 * lists the chain's points and fits them. */
#pragma once

#define ESP_LINK_ROWS 4      /* a word has the links of so many pixels, one below the other */
#define ESP_SEGMENT_WORDS 4  /* x1 + 1, which is never 0; y1; x2; y2 */
#define ESP_SCRATCH_PLANES 4 /* a chain takes 2 words a point, and half its points are its own */

#define ESP_FEWEST_POINTS 4
#define ESP_ROUNDED_POINTS 3  /* at each end of a piece, which a blurred corner bends */
#define ESP_CORNER_POINTS 10  /* between two pieces that still meet in a corner */
#define ESP_CORNER_REACH 6.0f /* by which an end may move there, beside those and the tolerance */
#define ESP_CLOSING_GAP 4.0f  /* between the ends of a loop that a sharp corner has broken */
#define ESP_LEAST_SINE 0.1f   /* of the angle between two lines that meet */
#define ESP_HAIRPIN (-0.92f)  /* the cosine of a turn that is too sharp to end in a point */
#define ESP_LEEWAY 0.00137f   /* keeps limits away from the distances that a grid often gives */

#ifdef __OPENCL_VERSION__
#pragma OPENCL FP_CONTRACT OFF
#define ESP_GLOBAL global
#define ESP_ROOT sqrt
#define ESP_HIGHEST_BIT(bits) (31 - (int)clz(bits))
#else
#include <math.h>
#include <stdbool.h>
#define ESP_GLOBAL
#define ESP_ROOT sqrtf
#define ESP_HIGHEST_BIT(bits) (31 - __builtin_clz(bits))
#endif

typedef struct {
  int x, y;
} EspPixel;

typedef struct {
  float x, y;
} EspSpot;

typedef struct {
  ESP_GLOBAL const unsigned *links;
  int pitch; /* of the links */
  int width, height;
  float tolerance;
  float shortest;
} EspTracing;

/* Whoever includes this file defines these. */
typedef struct EspSink EspSink;
static inline ESP_GLOBAL unsigned *reserve_words(EspSink *sink, int count);
static inline void put_segment(EspSink *sink, EspPixel middle, const float *words);

typedef struct {
  ESP_GLOBAL unsigned *points; /* y << shift | x */
  ESP_GLOBAL unsigned *cuts;   /* the indices of the points where pieces begin and end */
  int shift;
  int count;
  bool closed;
} EspChain;

/* The points from `first` to `last`, and their line. Spots are relative to `middle`. */
typedef struct {
  int first, last;
  EspPixel middle;
  EspSpot centre, direction;
  float from, to; /* the ends, along the line from its centre */
} EspStretch;

static inline unsigned read_links(const EspTracing *tracing, const EspPixel at) {
  const unsigned y = (unsigned)at.y;
  return tracing->links[(int)(y / ESP_LINK_ROWS) * tracing->pitch + at.x] >> y % ESP_LINK_ROWS * 8 &
         0xffU;
}

static inline bool has_two(const unsigned links) {
  const unsigned rest = links & (links - 1);
  return rest != 0 && (rest & (rest - 1)) == 0;
}

/* The constants have two bits for each way: the step, plus 1. */
static inline EspPixel step_along(const EspPixel at, const int way) {
  return (EspPixel){at.x + (0x901a >> 2 * way & 3) - 1, at.y + (0x01a9 >> 2 * way & 3) - 1};
}

static inline bool has_one(const unsigned links) {
  return links != 0 && (links & (links - 1)) == 0;
}

/* Without the links between an end and a junction: a spur of one pixel does not break a chain. */
static inline unsigned get_links(const EspTracing *tracing, const EspPixel at) {
  const unsigned links = read_links(tracing, at);
  unsigned kept = links;
  for (unsigned rest = has_two(links) ? 0 : links; rest != 0;) {
    const int way = ESP_HIGHEST_BIT(rest);
    const unsigned others = read_links(tracing, step_along(at, way));
    rest ^= 1U << way;
    if (!has_two(others) && has_one(others) != has_one(links))
      kept ^= 1U << way;
  }
  return kept;
}

/* The way out of a pixel with two links, which was entered going `way`. */
static inline int go_on(const unsigned links, const int way) {
  return ESP_HIGHEST_BIT(links ^ 1U << (way ^ 4));
}

static inline bool is_same(const EspPixel a, const EspPixel b) {
  return a.x == b.x && a.y == b.y;
}

static inline bool is_earlier(const EspPixel a, const EspPixel b) {
  return a.y < b.y || (a.y == b.y && a.x < b.x);
}

static inline EspSpot subtract_pixels(const EspPixel a, const EspPixel b) {
  return (EspSpot){(float)(a.x - b.x), (float)(a.y - b.y)};
}

static inline float dot_of(const EspSpot a, const EspSpot b) {
  return a.x * b.x + a.y * b.y;
}

static inline float cross_of(const EspSpot a, const EspSpot b) {
  return a.x * b.y - a.y * b.x;
}

static inline EspPixel get_point(const EspChain *chain, const int index) {
  const unsigned word = chain->points[index];
  return (EspPixel){(int)(word & ((1U << chain->shift) - 1)), (int)(word >> chain->shift)};
}

/* The square of the distance from `spot` to the stretch from `from` to `to` along `direction`, all
 * scaled by the direction's length. */
static inline float measure_gap(const EspSpot spot, const EspSpot direction, const float from,
                                const float to) {
  const float across = cross_of(direction, spot);
  const float along = dot_of(direction, spot);
  const float beyond = along < from ? from - along : along > to ? along - to : 0.0f;
  return across * across + beyond * beyond;
}

/* The first of the points from `low` up to `high` that is farthest from the chord between `first`
 * and `last`, or -1 if none is beyond `limit`. */
static inline int find_farthest(const EspChain *chain, const int first, const int last,
                                const int low, const int high, const float limit) {
  const EspPixel origin = get_point(chain, first);
  EspSpot chord = subtract_pixels(get_point(chain, last), origin);
  const float square = dot_of(chord, chord);
  chord.x += square > 0.0f ? 0.0f : 1.0f;
  float most = limit * limit * dot_of(chord, chord);
  int farthest = -1;
  for (int i = low; i < high; i++) {
    const float gap = measure_gap(subtract_pixels(get_point(chain, i), origin), chord, 0, square);
    farthest = gap > most ? i : farthest;
    most = gap > most ? gap : most;
  }
  return farthest;
}

/* Fills in the cuts, and returns their number. Those still to be reached are a stack at the end of
 * the same array. */
static inline int split_chain(const EspChain *chain, const float tolerance) {
  int done = 1;
  int top = chain->count - 1;
  chain->cuts[0] = 0;
  chain->cuts[top] = (unsigned)top;
  while (top < chain->count) {
    const int first = (int)chain->cuts[done - 1];
    const int last = (int)chain->cuts[top];
    const int farthest = find_farthest(chain, first, last, first + 1, last, tolerance);
    if (farthest >= 0) {
      chain->cuts[--top] = (unsigned)farthest;
    } else {
      chain->cuts[done++] = (unsigned)last;
      top++;
    }
  }
  return done;
}

static inline EspSpot from_centre(const EspStretch *piece, const EspPixel pixel) {
  const EspSpot spot = subtract_pixels(pixel, piece->middle);
  return (EspSpot){spot.x - piece->centre.x, spot.y - piece->centre.y};
}

static inline int count_rounded(const int first, const int last) {
  const int quarter = (last - first) / 4;
  return quarter < ESP_ROUNDED_POINTS ? quarter : ESP_ROUNDED_POINTS;
}

/* Total least squares: the line through the centroid, along the scatter's major axis. */
static inline EspStretch fit_piece(const EspChain *chain, const int first, const int last) {
  EspStretch piece = {first, last, get_point(chain, first + (last - first) / 2)};
  const int trim = count_rounded(first, last);
  float x = 0.0f, y = 0.0f, xx = 0.0f, xy = 0.0f, yy = 0.0f;
  for (int i = first + trim; i <= last - trim; i++) {
    const EspSpot spot = subtract_pixels(get_point(chain, i), piece.middle);
    x += spot.x;
    y += spot.y;
    xx += spot.x * spot.x;
    xy += spot.x * spot.y;
    yy += spot.y * spot.y;
  }
  const float count = (float)(last - first + 1 - 2 * trim);
  const float spread = 0.5f * ((xx - yy) - (x * x - y * y) / count);
  const float shear = xy - x * y / count;
  const float radius = ESP_ROOT(spread * spread + shear * shear);
  EspSpot axis = {spread + radius, shear};
  if (spread < 0.0f)
    axis = (EspSpot){shear, radius - spread};
  if (radius < ESP_LEEWAY)
    axis = (EspSpot){1.0f, 0.0f};
  const EspSpot chord = subtract_pixels(get_point(chain, last), get_point(chain, first));
  const float length = ESP_ROOT(dot_of(axis, axis)) * (dot_of(axis, chord) < 0.0f ? -1.0f : 1.0f);
  piece.centre = (EspSpot){x / count, y / count};
  piece.direction = (EspSpot){axis.x / length, axis.y / length};
  piece.from = dot_of(piece.direction, from_centre(&piece, get_point(chain, first)));
  piece.to = dot_of(piece.direction, from_centre(&piece, get_point(chain, last)));
  return piece;
}

/* A chord that happens to be parallel to a side cuts it anywhere, and one that starts in a rounded
 * corner misses it. So two pieces that lie along one fitted line become one again. */
static inline bool can_merge(const EspChain *chain, const int first, const int cut, const int last,
                             const float tolerance) {
  if (find_farthest(chain, first, last, cut, cut + 1, 2.0f * tolerance) >= 0)
    return false;
  const EspStretch piece = fit_piece(chain, first, last);
  bool within = true;
  const int trim = count_rounded(first, last);
  for (int i = first + trim; i <= last - trim; i++)
    within &= measure_gap(from_centre(&piece, get_point(chain, i)), piece.direction, piece.from,
                          piece.to) <= tolerance * tolerance;
  return within;
}

static inline int merge_pieces(const EspChain *chain, const int cuts, const float tolerance) {
  int kept = 1;
  for (int i = 1; i < cuts; i++)
    if (i == cuts - 1 || !can_merge(chain, (int)chain->cuts[kept - 1], (int)chain->cuts[i],
                                    (int)chain->cuts[i + 1], tolerance))
      chain->cuts[kept++] = chain->cuts[i];
  return kept;
}

/* Moves the ends of two pieces, with `between` points between them, to where their lines cross. */
static inline void meet(EspStretch *before, EspStretch *after, const int between,
                        const float tolerance) {
  const float sine = cross_of(before->direction, after->direction);
  if (between > ESP_CORNER_POINTS || sine * sine < ESP_LEAST_SINE * ESP_LEAST_SINE ||
      dot_of(before->direction, after->direction) < ESP_HAIRPIN)
    return;
  const EspSpot middle = from_centre(before, after->middle);
  const EspSpot apart = {middle.x + after->centre.x, middle.y + after->centre.y};
  const float to = cross_of(apart, after->direction) / sine;
  const float from = cross_of(apart, before->direction) / sine;
  const float reach = ESP_CORNER_REACH + tolerance + (float)between;
  if ((to - before->to) * (to - before->to) <= reach * reach &&
      (from - after->from) * (from - after->from) <= reach * reach) {
    before->to = to;
    after->from = from;
  }
}

static inline bool is_long_enough(const EspTracing *tracing, const EspStretch *piece) {
  return piece->to - piece->from >= tracing->shortest - ESP_LEEWAY;
}

static inline float hold_within(const float value, const int size) {
  return value > (float)(size - 1) ? (float)(size - 1) : value > 0.0f ? value : 0.0f;
}

static inline void give_piece(const EspTracing *tracing, EspSink *sink, const EspStretch *piece) {
  const EspSpot centre = piece->centre;
  const EspSpot direction = piece->direction;
  const EspSpot middle = {(float)piece->middle.x, (float)piece->middle.y};
  const float words[ESP_SEGMENT_WORDS] = {
      hold_within(middle.x + (centre.x + piece->from * direction.x), tracing->width) + 1.0f,
      hold_within(middle.y + (centre.y + piece->from * direction.y), tracing->height),
      hold_within(middle.x + (centre.x + piece->to * direction.x), tracing->width),
      hold_within(middle.y + (centre.y + piece->to * direction.y), tracing->height)};
  if (is_long_enough(tracing, piece))
    put_segment(sink, piece->middle, words);
}

/* A piece is given once both its ends are known, so the first waits for the last. */
static inline void fit_chain(const EspTracing *tracing, EspSink *sink, const EspChain *chain) {
  const float tolerance = tracing->tolerance + ESP_LEEWAY;
  const int cuts = merge_pieces(chain, split_chain(chain, tolerance), tolerance);
  EspStretch opening = {0};
  EspStretch latest = {0};
  int found = 0;
  for (int i = 1; i < cuts; i++) {
    EspStretch piece = fit_piece(chain, (int)chain->cuts[i - 1], (int)chain->cuts[i]);
    if (piece.last - piece.first < 2 || !is_long_enough(tracing, &piece))
      continue;
    if (found > 0)
      meet(&latest, &piece, piece.first - latest.last, tolerance);
    if (found == 1)
      opening = latest;
    else if (found > 1)
      give_piece(tracing, sink, &latest);
    latest = piece;
    found++;
  }
  if (found > 1 && chain->closed)
    meet(&latest, &opening, chain->count - 1 - latest.last + opening.first, tolerance);
  if (found > 1)
    give_piece(tracing, sink, &opening);
  if (found > 0)
    give_piece(tracing, sink, &latest);
}

/* Where a chain starts, and its number of points; that is 0 unless the pixel asked owns it. */
typedef struct {
  EspPixel start;
  int way;
  int count;
} EspRoute;

/* The earlier end owns a chain. If both ends are one junction, the lower way does. */
static inline EspRoute scout_chain(const EspTracing *tracing, const EspPixel start,
                                   const int first_way) {
  EspRoute route = {start, first_way, 2};
  int way = first_way;
  EspPixel at = step_along(start, way);
  for (unsigned links = get_links(tracing, at); has_two(links); route.count++) {
    way = go_on(links, way);
    at = step_along(at, way);
    links = get_links(tracing, at);
  }
  if (is_same(at, start) ? (way ^ 4) < first_way : is_earlier(at, start))
    route.count = 0;
  return route;
}

/* The first pixel of a loop owns it; the others give up at the first that is earlier than they. The
 * chain starts at the point farthest from the owner, which is a corner if the loop has any. */
static inline EspRoute scout_loop(const EspTracing *tracing, const EspPixel top, int way) {
  EspRoute route = {top, way, 2};
  float most = 0.0f;
  for (EspPixel at = step_along(top, way); !is_same(at, top); at = step_along(at, way)) {
    const unsigned links = get_links(tracing, at);
    if (!has_two(links) || is_earlier(at, top))
      return (EspRoute){top, way, 0};
    way = go_on(links, way);
    route.count++;
    const EspSpot apart = subtract_pixels(at, top);
    if (dot_of(apart, apart) > most) {
      most = dot_of(apart, apart);
      route.start = at;
      route.way = way;
    }
  }
  return route;
}

static inline void follow_route(const EspTracing *tracing, EspSink *sink, const EspRoute route) {
  EspChain chain = {reserve_words(sink, 2 * route.count)};
  chain.cuts = chain.points + route.count;
  chain.shift = ESP_HIGHEST_BIT((unsigned)tracing->width) + 1;
  chain.count = route.count;
  EspPixel at = route.start;
  for (int i = 0, way = route.way; i < route.count; i++) {
    if (i > 1)
      way = go_on(get_links(tracing, at), way);
    if (i > 0)
      at = step_along(at, way);
    chain.points[i] = (unsigned)at.y << chain.shift | (unsigned)at.x;
  }
  const EspSpot gap = subtract_pixels(at, route.start);
  chain.closed = dot_of(gap, gap) <= ESP_CLOSING_GAP * ESP_CLOSING_GAP;
  fit_chain(tracing, sink, &chain);
}

/* Gives the segments of the chains that the pixel owns. */
static inline void trace_from(const EspTracing *tracing, EspSink *sink, const EspPixel at) {
  const unsigned links = get_links(tracing, at);
  const bool inner = has_two(links);
  /* The top of a loop has no link to an earlier pixel. It leaves by its lower way. */
  unsigned ways = !inner ? links : links < 16 ? links & ~(links - 1) : 0;
  while (ways != 0) {
    const int way = ESP_HIGHEST_BIT(ways);
    ways ^= 1U << way;
    const EspRoute route = inner ? scout_loop(tracing, at, way) : scout_chain(tracing, at, way);
    /* No step is longer than 1.5. */
    if (route.count >= ESP_FEWEST_POINTS && 1.5f * (float)route.count >= tracing->shortest)
      follow_route(tracing, sink, route);
  }
}
