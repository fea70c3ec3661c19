#include "face/features.h"

#include <glib/gi18n-lib.h>

#include "cl/face/sizes.h"
#include "errors.h"
#include "face/algebra.h"
#include "graph/lower.h"
#include "ops/catalog.h"

/* Pixels in a stack. A CPU is fastest while they stay in its cache. */
#define CPU_BATCH 250000
#define GPU_BATCH 8000000
#define MOST_FACES_IN_BATCH 4096
#define MOST_FEATURES (1U << 22)

static const float radii[] = {2, 4};

typedef struct {
  EspRunner *runner;
  EspFaces faces;
  GArray *outlets;
  gboolean patterns;
  const EspLoading *loading;
  EspImage *rows; /* made for the first batch, which tells their length */
  guint width;
} Description;

GPtrArray *esp_album_list_images(const EspAlbum *album) {
  GPtrArray *images = g_ptr_array_sized_new(album->faces->len);
  for (guint i = 0; i < album->faces->len; i++)
    g_ptr_array_add(images, esp_album_face(album, i)->image);
  return images;
}

static EspImage *make_rows(guint64 length, guint count, GError **error) {
  if (length <= MOST_FEATURES && length * count <= ESP_MAX_PIXELS)
    return esp_image_new((guint)length, count, 1);
  g_autofree char *size = g_format_size(length * count * sizeof(float));
  g_set_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
              _("Describing the faces would take %s; choose a smaller size for them, or fewer "
                "outputs in the preprocessing"),
              size);
  return NULL;
}

static GArray *find_pictures(const EspGraph *pipeline, GError **error) {
  if (!esp_graph_check(pipeline, error))
    return NULL;
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(pipeline);
  g_autoptr(GArray) outlets = g_array_new(FALSE, FALSE, sizeof(EspOutlet));
  for (guint i = 0; i < outputs->len; i++) {
    const EspOutlet source = ((const EspNode *)outputs->pdata[i])->sources[0];
    if (esp_outlet_type(source) == ESP_PORT_IMAGE || esp_outlet_type(source) == ESP_PORT_LABELS)
      g_array_append_val(outlets, source);
  }
  if (outlets->len > 0)
    return g_steal_pointer(&outlets);
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_GRAPH,
                      _("The preprocessing gives no image; wire one to an output"));
  return NULL;
}

/* The bin of each code, and then that of its mirror image. The 58 codes with at most two changes
 * around the circle have a bin each, and the rest share the last. */
static void list_bins(guint32 bins[512]) {
  for (guint code = 0, next = 0; code < 256; code++) {
    const guint changes = code ^ ((code >> 1) | ((code & 1) << 7));
    bins[code] = __builtin_popcount(changes) <= 2 ? next++ : ESP_PATTERN_BINS - 1;
  }
  for (guint code = 0; code < 256; code++) {
    guint mirrored = 0;
    for (guint bit = 0; bit < 8; bit++)
      mirrored |= ((code >> bit) & 1) << ((12 - bit) % 8);
    bins[256 + code] = bins[mirrored];
  }
}

static gboolean add_histograms(EspPlan *plan, const EspStep *picture, GPtrArray *steps,
                               GError **error) {
  static const EspKernel kernel = {"face/patterns.cl", "fold_patterns", ESP_SPREAD_GROUPS,
                                   ESP_EXTENT_IMAGE, ESP_PATTERN_FEATURES};
  guint32 bins[512];
  list_bins(bins);
  for (gsize i = 0; i < G_N_ELEMENTS(radii); i++) {
    const EspParamValue values[ESP_MAX_PARAMS] = {{radii[i]}};
    const EspSignal sockets[ESP_MAX_SOCKETS] = {{.channels = 1, .steps = {picture}}};
    EspSignal codes[ESP_MAX_OUTPUTS];
    if (!esp_lower_operator(plan, esp_operator("lbp"), values, sockets, codes, error))
      return FALSE;
    g_ptr_array_add(steps, (gpointer)ESP_STEP(plan, &kernel, .inputs = {codes[0].steps[0]},
                                              .table = bins, .table_length = G_N_ELEMENTS(bins)));
  }
  return TRUE;
}

static gboolean check_size(const EspShape *shape, const EspShape *first, GError **error) {
  if (shape->max_width == first->max_width && shape->max_height == first->max_height)
    return TRUE;
  g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH,
              _("The outputs of the preprocessing differ in size, %u×%u and %u×%u; keep only those "
                "that describe the face"),
              first->max_width, first->max_height, shape->max_width, shape->max_height);
  return FALSE;
}

/* The steps whose results make up a row; all have one size. */
static GPtrArray *lower(Description *description, EspPlan *plan, const EspStack *stack,
                        GError **error) {
  const GArray *outlets = description->outlets;
  g_autofree EspSignal *signals = g_new(EspSignal, outlets->len);
  if (!esp_lower_outlets(plan, stack, (const EspOutlet *)(gconstpointer)outlets->data, outlets->len,
                         signals, error))
    return NULL;
  const EspShape *first = signals[0].steps[0]->shape;
  description->width = first->max_width;
  g_autoptr(GPtrArray) steps = g_ptr_array_new();
  for (guint i = 0; i < outlets->len; i++) {
    for (guint channel = 0; channel < signals[i].channels; channel++) {
      const EspStep *picture = signals[i].steps[channel];
      if (description->patterns ? !add_histograms(plan, picture, steps, error)
                                : !check_size(picture->shape, first, error))
        return NULL;
      if (!description->patterns)
        g_ptr_array_add(steps, (gpointer)picture);
    }
  }
  return g_steal_pointer(&steps);
}

static gboolean describe_batch(Description *description, guint first, guint count, GError **error) {
  g_autoptr(EspStack) stack = esp_stack_new();
  for (guint i = 0; i < count; i++)
    esp_stack_append(stack, description->faces.images[first + i]);
  g_autoptr(EspPlan) plan = esp_plan_new();
  g_autoptr(GPtrArray) steps = lower(description, plan, stack, error);
  if (steps == NULL)
    return FALSE;
  const EspShape *shape = ((const EspStep *)steps->pdata[0])->shape;
  const gsize length =
      description->patterns ? ESP_PATTERN_FEATURES : (gsize)shape->max_width * shape->max_height;
  if (description->rows == NULL)
    description->rows = make_rows(length * steps->len, description->faces.count, error);
  if (description->rows == NULL)
    return FALSE;
  g_autofree float *results = g_new(float, length *count * steps->len);
  g_autofree float **parts = g_new(float *, steps->len);
  for (guint s = 0; s < steps->len; s++)
    parts[s] = results + length * count * s;
  if (!esp_runner_fetch(description->runner, (const EspStep *const *)steps->pdata, steps->len,
                        (void *const *)parts, description->loading->cancellable, error))
    return FALSE;
  for (guint i = 0; i < count; i++)
    for (guint s = 0; s < steps->len; s++)
      memcpy(esp_matrix_row(description->rows, first + i) + s * length, parts[s] + i * length,
             length * sizeof(float));
  return TRUE;
}

static EspImage *describe(Description *description, GError **error) {
  const EspFaces faces = description->faces;
  const gboolean on_cpu = esp_runner_is_on_cpu(description->runner);
  const gsize fitting = (on_cpu ? CPU_BATCH : GPU_BATCH) / esp_image_area(faces.images[0]);
  const guint batch = (guint)CLAMP(fitting, 1, MOST_FACES_IN_BATCH);
  for (guint done = 0; done < faces.count; done += batch) {
    if (!esp_loading_step(description->loading, _("Describing faces"), done, faces.count, error) ||
        !describe_batch(description, done, MIN(batch, faces.count - done), error)) {
      g_clear_pointer(&description->rows, esp_image_unref);
      break;
    }
  }
  return description->rows;
}

static gboolean is_bare(const GArray *outlets) {
  return outlets->len == 1 && g_array_index(outlets, EspOutlet, 0).node->op == &esp_operator_input;
}

EspImage *esp_faces_get_pixels(EspRunner *runner, EspFaces faces, const EspGraph *pipeline,
                               guint *width, const EspLoading *loading, GError **error) {
  g_autoptr(GArray) outlets = pipeline != NULL ? find_pictures(pipeline, error) : NULL;
  if (pipeline != NULL && outlets == NULL)
    return NULL;
  Description description = {runner, faces, outlets, FALSE, loading, NULL, faces.images[0]->width};
  const gboolean bare = outlets == NULL || is_bare(outlets);
  EspImage *rows = bare ? make_rows(esp_image_area(faces.images[0]), faces.count, error)
                        : describe(&description, error);
  for (guint i = 0; bare && rows != NULL && i < faces.count; i++)
    memcpy(esp_matrix_row(rows, i), faces.images[i]->pixels, rows->width * sizeof(float));
  if (width != NULL)
    *width = description.width;
  return rows;
}

EspImage *esp_faces_get_features(EspRunner *runner, EspFaces faces, const EspGraph *pipeline,
                                 EspFaceMethod method, const EspLoading *loading, GError **error) {
  if (method != ESP_FACE_TEXTURE)
    return esp_faces_get_pixels(runner, faces, pipeline, NULL, loading, error);
  g_autoptr(GArray) outlets = find_pictures(pipeline, error);
  return outlets != NULL ? describe(&(Description){runner, faces, outlets, TRUE, loading}, error)
                         : NULL;
}
