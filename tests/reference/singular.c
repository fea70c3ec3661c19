/* Cores and deltas, by summing angles where the kernel counts crossings. */
#include <complex.h>
#include <math.h>

#include "reference/reference.h"

#define GRID 4
#define STEPS 256
#define COLUMNS 5

/* At the grid's nodes. */
typedef struct {
  int width;
  int height;
  double complex *raw;
  double complex *smooth;
} Field;

static double complex sample(const EspReferenceCall *call, int x, int y) {
  if (call->b != NULL && esp_plane_get(call->b, x, y) < 0.5)
    return 0;
  const double doubled = 2 * G_PI * rint(STEPS * esp_plane_get(call->a, x, y)) / STEPS;
  return CMPLX(rint(STEPS * cos(doubled)), rint(STEPS * sin(doubled)));
}

/* The half breaks ties as the kernel does. */
static double complex smooth_at(const Field *field, int x, int y, int radius) {
  double complex sum = CMPLX(0.5, 0.5);
  for (int dy = -radius; dy <= radius; dy++)
    for (int dx = -radius; dx <= radius; dx++)
      sum += (radius + 1 - ABS(dx)) * (radius + 1 - ABS(dy)) *
             field->raw[CLAMP(y + dy, 0, field->height - 1) * field->width +
                        CLAMP(x + dx, 0, field->width - 1)];
  return sum;
}

/* A half turn goes by the negative real axis. */
static int count_turns(const Field *field, int x, int y) {
  const int at = y * field->width + x;
  const int corners[] = {at, at + field->width, at + field->width + 1, at + 1, at};
  double sum = 0;
  for (int i = 0; i < 4; i++) {
    const double complex from = field->smooth[corners[i]];
    const double complex turn = field->smooth[corners[i + 1]] * conj(from);
    sum += cimag(turn) == 0 && creal(turn) < 0 ? copysign(G_PI, cimag(from)) : carg(turn);
  }
  return (int)lround(sum / (2 * G_PI));
}

/* The mean over the disc of the field times e^(-i·order·φ); 0 if too little of it is inside. */
static double complex match(const Field *field, int x, int y, int radius, int order) {
  double complex sum = 0;
  int nodes = 0;
  int inside = 0;
  for (int row = y - radius; row <= y + radius; row++) {
    for (int column = x - radius; column <= x + radius; column++) {
      const double complex step = CMPLX(column - x - 0.5, y + 0.5 - row);
      const gboolean exists =
          column >= 0 && column < field->width && row >= 0 && row < field->height;
      const double complex value = exists ? field->raw[row * field->width + column] : 0;
      if (cabs(step) > radius)
        continue;
      nodes++;
      inside += value != 0;
      sum += value * cexp(CMPLX(0, -order * carg(step)));
    }
  }
  return inside >= 0.75 * nodes ? sum / STEPS / nodes : 0;
}

static void add_point(const EspReferenceCall *call, const Field *field, int x, int y,
                      GArray *values, GArray *slack) {
  const int radius = (int)call->values[0].number / 2 / GRID;
  const int kind = count_turns(field, x, y);
  if (kind == 0)
    return;
  const double complex once = match(field, x, y, radius, kind);
  const double twice = kind > 0 ? cabs(match(field, x, y, radius, 2)) : 0;
  const double strength = fmin(hypot(cabs(once), twice), 1);
  if (strength <= call->values[1].number)
    return;
  const double period = kind > 0 ? 360 : 120;
  const double direction = period * fmod(carg(once) / (2 * G_PI) + 1, 1);
  /* A rounded luma may move a node to the next step. */
  const double error = call->a->slack[0] > 0 ? 1e-3 : 1e-5;
  const double swing = period * error / cabs(once);
  const gboolean wraps = direction < swing || direction > period - swing;
  const double cells[COLUMNS] = {(x + 0.5) * GRID, (y + 0.5) * GRID, kind, direction, strength};
  const double slacks[COLUMNS] = {0, 0, 0, wraps ? period : swing, error};
  g_array_append_vals(values, cells, COLUMNS);
  g_array_append_vals(slack, slacks, COLUMNS);
}

static void singular_points(const EspReferenceCall *call) {
  const int width = (call->a->width + GRID - 1) / GRID;
  const int height = (call->a->height + GRID - 1) / GRID;
  g_autofree double complex *raw = g_new0(double complex, (gsize)width *height);
  g_autofree double complex *smooth = g_new0(double complex, (gsize)width *height);
  const Field field = {width, height, raw, smooth};
  ESP_FOR_EACH_PIXEL (&field, x, y)
    raw[y * width + x] = sample(call, x * GRID, y * GRID);
  ESP_FOR_EACH_PIXEL (&field, x, y)
    smooth[y * width + x] = smooth_at(&field, x, y, (int)call->values[0].number / 2 / GRID);
  g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
  g_autoptr(GArray) slack = g_array_new(FALSE, FALSE, sizeof(double));
  ESP_FOR_EACH_PIXEL (&field, x, y)
    if (x + 1 < width && y + 1 < height)
      add_point(call, &field, x, y, values, slack);
  EspPlane *table = esp_plane_new(COLUMNS, (int)values->len / COLUMNS);
  for (guint i = 0; i < values->len; i++) {
    table->values[i] = g_array_index(values, double, i);
    table->slack[i] = g_array_index(slack, double, i);
  }
  esp_reference_give(call, 0, table);
}

const EspReference esp_singular_references[] = {
    {"singular-points", 0, singular_points},
    {NULL},
};
