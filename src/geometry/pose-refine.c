#include "geometry/pose-refine.h"

#include "geometry/depth-buffer.h"

#define STEPS 3
#define DAMPING 1e-4
#define FEWEST_PAIRS 12
#define NONE (-1)

/* What a pixel of the model adds to the error without a match. An impossible one adds 1. */
#define HIDDEN_COST 0.4
#define MISSING_COST 0.5
#define OWN_SHARE 0.15 /* a surface with this share of the matches belongs to the object */

/* The mesh as drawn on every `stride`th pixel of a window, which may leave the image. */
typedef struct {
  const EspMesh *mesh;
  const EspSurfaces *surfaces;
  EspRigid pose;
  EspVec centre;
  int left, top, stride;
  int area;
  EspPinhole camera; /* of the window */
  EspDepthBuffer *buffer;
} Window;

static void window_clear(Window *window) {
  g_clear_pointer(&window->buffer, esp_depth_buffer_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Window, window_clear)

/* Fails if the mesh is behind the camera or far out of its view. */
static gboolean open_window(Window *window, const EspMesh *mesh, const EspSurfaces *surfaces,
                            guint side, const EspRigid *pose) {
  const EspPinhole *camera = &surfaces->range->camera;
  const EspImage *depths = surfaces->range->depths;
  const EspVec centre = esp_rigid_apply(pose, mesh->centre);
  if (!(centre.z > 0))
    return FALSE;
  const EspVec middle = esp_pinhole_project(camera, centre);
  const double frame = (double)depths->width + depths->height;
  if (!(fabs(middle.x) < 4 * frame && fabs(middle.y) < 4 * frame))
    return FALSE;
  /* A ball looks larger from close by, and off the axis. */
  const double radius = mesh->radius * MAX(camera->fx, camera->fy) / centre.z;
  const double widening =
      esp_vec_length(centre) / MAX(centre.z - 0.4 * mesh->radius, 0.5 * centre.z);
  const double half = MIN(1.1 * radius * MIN(widening, 3), frame);
  const int stride = (int)MAX(round(2 * MIN(radius, frame) / side), 1);
  const int size = 2 * ((int)(half / stride) + 2);
  const int left = ((int)(middle.x / stride) - size / 2) * stride;
  const int top = ((int)(middle.y / stride) - size / 2) * stride;
  *window = (Window){mesh,
                     surfaces,
                     *pose,
                     centre,
                     left,
                     top,
                     stride,
                     size * size,
                     {camera->fx / stride, camera->fy / stride, (camera->cx - left) / stride,
                      (camera->cy - top) / stride}};
  window->buffer = esp_depth_buffer_view(mesh, pose, &window->camera, size, size);
  return TRUE;
}

typedef struct {
  EspVec point; /* z is 0 if there is no reading */
  guint32 label;
} Reading;

static inline Reading get_reading(const Window *window, int x, int y) {
  const EspImage *depths = window->surfaces->range->depths;
  const guint column = (guint)(window->left + x * window->stride);
  const guint row = (guint)(window->top + y * window->stride);
  const gsize at = (gsize)row * depths->width + column;
  if (column >= depths->width || row >= depths->height || depths->pixels[at] == 0)
    return (Reading){0};
  return (Reading){esp_pinhole_lift(&window->camera, x, y, depths->pixels[at]),
                   window->surfaces->labels[at]};
}

typedef struct {
  EspVec point;
  EspVec normal;
  int x, y;
} Facet;

static Facet get_facet(const Window *window, int x, int y) {
  const int at = y * window->buffer->width + x;
  return (Facet){esp_pinhole_lift(&window->camera, x, y, 1.0 / window->buffer->nearness[at]),
                 esp_mat_apply(window->pose.rotation,
                               esp_mesh_get_normal(window->mesh, window->buffer->triangles[at])),
                 x, y};
}

/* Lists the model's pixels, and gives each pixel within `rings` of them a near one. */
static int *map_facets(const Window *window, guint rings, GArray *facets) {
  const int size = window->buffer->width;
  int *map = g_new0(int, window->area);
  g_autofree int *queue = g_new(int, window->area);
  int queued = 0;
  for (int y = 0, at = 0; y < size; y++) {
    for (int x = 0; x < size; x++, at++) {
      map[at] = window->buffer->nearness[at] > 0 ? (int)facets->len : NONE;
      if (map[at] == NONE)
        continue;
      const Facet facet = get_facet(window, x, y);
      g_array_append_val(facets, facet);
      if (esp_depth_buffer_is_outline(window->buffer, x, y))
        queue[queued++] = at;
    }
  }
  for (int done = 0; rings > 0; rings--) {
    for (const int end = queued; done < end; done++) {
      const int at = queue[done];
      const int beside[] = {at % size > 0 ? at - 1 : at, at % size + 1 < size ? at + 1 : at,
                            at >= size ? at - size : at, at + size < window->area ? at + size : at};
      for (guint k = 0; k < 4; k++) {
        if (map[beside[k]] == NONE) {
          map[beside[k]] = map[at];
          queue[queued++] = beside[k];
        }
      }
    }
  }
  return map;
}

/* The normal equations for a small turn about the centre, and a shift in radii. */
typedef struct {
  double matrix[6][6];
  double right[6];
  guint count;
} Equations;

/* Asks that `point` move by −`distance` along `normal`, with Tukey's weight. */
static void add_pair(Equations *equations, const Window *window, EspVec point, EspVec normal,
                     double distance, double gate) {
  const double closeness = 1 - distance * distance / (gate * gate);
  if (closeness <= 0)
    return;
  const double scale = 1 / window->mesh->radius;
  const EspVec lever =
      esp_vec_cross(esp_vec_scale(esp_vec_sub(point, window->centre), scale), normal);
  const double row[6] = {lever.x, lever.y, lever.z, normal.x, normal.y, normal.z};
  for (guint i = 0; i < 6; i++) {
    const double weighted = closeness * closeness * row[i];
    for (guint k = 0; k < 6; k++)
      equations->matrix[i][k] += weighted * row[k];
    equations->right[i] -= weighted * distance * scale;
  }
  equations->count++;
}

/* A reading over the model is drawn to the plane under it. One beside the model is drawn to the
 * outline, which is all that holds a flat part in its own plane. */
static void pair_up(Equations *equations, const Window *window, const int *map,
                    const GArray *facets, EspVec point, double gate) {
  const EspVec pixel = esp_pinhole_project(&window->camera, point);
  const int size = window->buffer->width;
  if (!(point.z > 0 && pixel.x >= 0 && pixel.y >= 0 && pixel.x < size - 1 && pixel.y < size - 1))
    return;
  const int x = (int)lrint(pixel.x);
  const int y = (int)lrint(pixel.y);
  if (map[y * size + x] == NONE)
    return;
  const Facet *facet = &g_array_index(facets, Facet, map[y * size + x]);
  const EspVec way = esp_vec_sub(point, facet->point);
  const double footprint = esp_pinhole_footprint(&window->camera, point.z);
  if (fabs(way.z) > 2 * (gate + footprint))
    return;
  if (facet->x == x && facet->y == y) {
    add_pair(equations, window, point, facet->normal, esp_vec_dot(way, facet->normal), gate);
    return;
  }
  const EspVec ray = esp_vec_unit(facet->point);
  const EspVec aside = esp_vec_sub(way, esp_vec_scale(ray, esp_vec_dot(way, ray)));
  add_pair(equations, window, point, esp_vec_unit(aside), esp_vec_length(aside) - 0.7 * footprint,
           gate + footprint);
}

/* Gauss–Jordan, which needs no pivots here. LAPACK's last bits would depend on the processor. */
static gboolean solve(Equations *equations, const Window *window, EspRigid *step) {
  if (equations->count < FEWEST_PAIRS)
    return FALSE;
  double(*matrix)[6] = equations->matrix;
  double *x = equations->right;
  for (guint i = 0; i < 6; i++)
    matrix[i][i] += DAMPING * equations->count;
  for (guint pivot = 0; pivot < 6; pivot++) {
    for (guint i = 0; i < 6; i++) {
      const double factor = i != pivot ? matrix[i][pivot] / matrix[pivot][pivot] : 0;
      for (guint k = 0; k < 6; k++)
        matrix[i][k] -= factor * matrix[pivot][k];
      x[i] -= factor * x[pivot];
    }
  }
  for (guint i = 0; i < 6; i++)
    x[i] /= matrix[i][i];
  const EspVec shift = esp_vec_scale((EspVec){x[3], x[4], x[5]}, window->mesh->radius);
  *step = esp_rigid_between(esp_mat_of_quaternion(2, (EspVec){x[0], x[1], x[2]}), window->centre,
                            esp_vec_add(window->centre, shift));
  return TRUE;
}

/* The readings move onto the drawing, and the model then moves the opposite way. */
void esp_pose_refine(const EspMesh *mesh, const EspSurfaces *surfaces, guint side, double gate,
                     EspRigid *pose) {
  g_auto(Window) window = {0};
  if (!open_window(&window, mesh, surfaces, side, pose))
    return;
  const double rings = gate / esp_pinhole_footprint(&window.camera, window.centre.z) + 2;
  g_autoptr(GArray) facets = g_array_sized_new(FALSE, FALSE, sizeof(Facet), window.area / 3);
  g_autofree int *map = map_facets(&window, (guint)MIN(rings, side), facets);
  g_autofree EspVec *points = g_new(EspVec, window.area);
  guint count = 0;
  for (int y = 0, at = 0; y < window.buffer->height; y++) {
    for (int x = 0; x < window.buffer->width; x++, at++) {
      const Reading reading = map[at] != NONE ? get_reading(&window, x, y) : (Reading){0};
      if (reading.label != 0)
        points[count++] = reading.point;
    }
  }
  EspRigid moved = {ESP_IDENTITY};
  for (guint round = 0; round < STEPS; round++) {
    Equations equations = {0};
    for (guint i = 0; i < count; i++)
      pair_up(&equations, &window, map, facets, esp_rigid_apply(&moved, points[i]), gate);
    EspRigid step;
    if (!solve(&equations, &window, &step))
      break;
    moved = esp_rigid_compose(&step, &moved);
  }
  const EspRigid back = esp_rigid_invert(&moved);
  *pose = esp_rigid_compose(&back, pose);
}

double esp_pose_get_tolerance(const EspMesh *mesh, const EspSurfaces *surfaces) {
  return MAX(4 * surfaces->noise, 0.04 * mesh->radius);
}

/* For each surface: its readings that match, that lie before the model, and that lie beside it. */
typedef struct {
  guint matched, before, beside;
} Tally;

/* Adds the pixel to the counts in `fit`, and to the squares in its `rms`. */
static void judge_pixel(const Window *window, int x, int y, double tolerance, Tally *tallies,
                        EspPoseFit *fit) {
  const Reading reading = get_reading(window, x, y);
  Tally *tally = &tallies[reading.label];
  if (window->buffer->nearness[y * window->buffer->width + x] == 0) {
    const EspVec way = esp_vec_sub(reading.point, window->centre);
    tally->beside += reading.label != 0 && esp_vec_length(way) < 1.3 * window->mesh->radius;
    return;
  }
  if (reading.point.z == 0) {
    fit->missing++;
    return;
  }
  const Facet facet = get_facet(window, x, y);
  const EspVec way = esp_vec_sub(reading.point, facet.point);
  const double distance = MAX(fabs(esp_vec_dot(way, facet.normal)), fabs(way.z) / 3);
  if (distance < tolerance && reading.label != 0) {
    fit->matched++;
    fit->rms += distance * distance;
    tally->matched++;
  } else if (way.z < 0) {
    fit->hidden++;
    tally->before += way.z > -window->mesh->radius / 2;
  } else {
    fit->contradicted++;
  }
}

EspPoseFit esp_pose_judge(const EspMesh *mesh, const EspSurfaces *surfaces, guint side,
                          const EspRigid *pose) {
  const EspPoseFit unseen = {.error = 1, .missing = 1};
  g_auto(Window) window = {0};
  if (!open_window(&window, mesh, surfaces, side, pose))
    return unseen;
  const double tolerance = esp_pose_get_tolerance(mesh, surfaces);
  g_autofree Tally *tallies = g_new0(Tally, surfaces->count);
  EspPoseFit sums = {0};
  for (int y = 0; y < window.buffer->height; y++)
    for (int x = 0; x < window.buffer->width; x++)
      judge_pixel(&window, x, y, tolerance, tallies, &sums);
  const double pixels = sums.matched + sums.hidden + sums.missing + sums.contradicted;
  if (pixels == 0)
    return unseen;
  /* The object does not hide itself, nor reach beyond its outline. */
  double before = 0;
  double beside = 0;
  for (guint label = 1; label < surfaces->count; label++) {
    if (tallies[label].matched > OWN_SHARE * sums.matched) {
      before += tallies[label].before;
      beside += tallies[label].beside;
    }
  }
  const double cost = sums.rms / (tolerance * tolerance) + HIDDEN_COST * (sums.hidden - before) +
                      MISSING_COST * sums.missing + sums.contradicted + before + beside;
  /* Unless a good part is seen, a model that hides behind something would cost little. */
  const double unproven = MAX(1 - 2 * sums.matched / pixels, 0);
  const double error = cost / (pixels + beside);
  return (EspPoseFit){error + (1 - error) * unproven, sqrt(sums.rms / MAX(sums.matched, 1)),
                      sums.matched / pixels,          sums.hidden / pixels,
                      sums.missing / pixels,          sums.contradicted / pixels};
}
