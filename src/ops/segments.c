#include "ops/segments.h"

#include "cl/ops/chains.h"
#include "graph/shelf.h"
#include "ops/families.h"
#include "ops/marks.h"

#define SEGMENTS "ops/segments.cl"

const EspColumn esp_segment_columns[] = {
    [ESP_SEGMENT_X1] = {"x1", N_("X1")},
    [ESP_SEGMENT_Y1] = {"y1", N_("Y1")},
    [ESP_SEGMENT_X2] = {"x2", N_("X2")},
    [ESP_SEGMENT_Y2] = {"y2", N_("Y2")},
    [ESP_SEGMENT_LENGTH] = {"length", N_("Length")},
    [ESP_SEGMENT_ANGLE] = {"angle", N_("Angle")},
    {NULL},
};

static double to_hundredths(double value) {
  return floor(value * 100 + 0.5) / 100;
}

void esp_segments_set_row(EspTable *table, guint row, const double ends[4]) {
  double *cells = esp_table_row(table, row);
  for (guint i = 0; i < 4; i++)
    cells[i] = to_hundredths(ends[i]);
  const double right = ends[2] - ends[0];
  const double up = ends[1] - ends[3];
  const double angle = to_hundredths(atan2(up, right) * 180 / G_PI + (up < 0 ? 180 : 0));
  cells[ESP_SEGMENT_LENGTH] = to_hundredths(sqrt(right * right + up * up));
  cells[ESP_SEGMENT_ANGLE] = angle < 180 ? angle : 0;
}

static void read_row(const guint32 *words, EspTable *table, guint row) {
  float ends[ESP_SEGMENT_WORDS];
  memcpy(ends, words, sizeof ends);
  esp_segments_set_row(table, row, (const double[]){ends[0] - 1.0, ends[1], ends[2], ends[3]});
}

/* A tiled image is traced on the host, where its links take a byte for each pixel. */
typedef struct {
  EspPixel middle;
  float words[ESP_SEGMENT_WORDS];
} Found;

struct EspSink {
  GArray *scratch; /* of one chain */
  GArray *found;
};

static inline unsigned *reserve_words(EspSink *sink, int count) {
  return &g_array_index(g_array_set_size(sink->scratch, (guint)count), unsigned, 0);
}

static inline void put_segment(EspSink *sink, EspPixel middle, const float *words) {
  Found found = {middle};
  memcpy(found.words, words, sizeof found.words);
  g_array_append_val(sink->found, found);
}

static int compare_rows(const void *first, const void *second) {
  return ((const Found *)first)->middle.y - ((const Found *)second)->middle.y;
}

static void shelve(const EspHostCall *call, GArray *found) {
  g_autofree float *row = g_new(float, call->width);
  g_array_sort(found, compare_rows);
  for (guint plane = 0; plane < ESP_SEGMENT_WORDS; plane++) {
    for (guint y = 0, next = 0; y < call->height; y++) {
      memset(row, 0, call->width * sizeof *row);
      for (; next < found->len && g_array_index(found, Found, next).middle.y == (int)y; next++) {
        const Found *one = &g_array_index(found, Found, next);
        row[one->middle.x] = one->words[plane];
      }
      esp_shelf_put(call->result, plane * call->height + y, row);
    }
  }
}

static gboolean trace_on_host(const EspHostCall *call, GError **error) {
  const guint rows = (call->height + ESP_LINK_ROWS - 1) / ESP_LINK_ROWS;
  g_autofree unsigned *links = g_new0(unsigned, (gsize)rows * call->width);
  for (guint y = 0; y < rows; y++)
    esp_shelf_get(call->inputs[0], y, 0, call->width, links + (gsize)y * call->width);
  const int width = (int)call->width;
  const EspTracing tracing = {
      links, width, width, (int)call->height, call->arguments[0], call->arguments[1]};
  g_autoptr(GArray) scratch = g_array_new(FALSE, FALSE, sizeof(unsigned));
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Found));
  EspSink sink = {scratch, found};
  for (EspPixel at = {0, 0}; at.y < tracing.height; at.y++) {
    if (g_cancellable_set_error_if_cancelled(call->cancellable, error))
      return FALSE;
    for (at.x = 0; at.x < width; at.x++)
      trace_from(&tracing, &sink, at);
  }
  shelve(call, found);
  return TRUE;
}

static EspRect reach_of_links(const EspStep *step, EspRect part) {
  return (EspRect){0, part.top * ESP_LINK_ROWS - 1, G_MAXINT, part.bottom * ESP_LINK_ROWS + 1};
}

static const EspStep *gather(EspPlan *plan, const EspSignal *signal, guint rows) {
  static const EspKernel kernel = {
      SEGMENTS,         "list_segments",     ESP_SPREAD_ROWS,
      ESP_EXTENT_IMAGE, .accumulates = TRUE, .reach = esp_reach_same_rows};
  return ESP_STEP(plan, &kernel,
                  .inputs = {signal->steps[0], esp_marks_count_rows(plan, signal->steps[0])},
                  .arguments = {{(float)rows}}, .words = rows * ESP_SEGMENT_WORDS);
}

static void lower_segments(EspCall *call) {
  static const EspKernel link = {SEGMENTS, "link_edges", .reach = reach_of_links};
  static const EspKernel trace = {SEGMENTS, "trace_segments"};
  static const EspKernel clear = {SEGMENTS, "clear_segments", .then = &trace,
                                  .words = ESP_SEGMENT_WORDS + ESP_SCRATCH_PLANES};
  static const EspKernel on_host = {
      .name = "trace_on_host", .words = ESP_SEGMENT_WORDS, .on_host = trace_on_host};
  static const EspTableKind kind = {esp_segment_columns, ESP_SEGMENT_WORDS, gather, read_row};
  if (!esp_call_take_lumas(call))
    return;
  EspPlan *plan = call->plan;
  const EspShape *pixels = call->inputs[0]->shape;
  const EspStep *links = ESP_STEP(plan, &link, .inputs = {call->inputs[0]},
                                  .shape = esp_shape_of_blocks(plan, pixels, 1, ESP_LINK_ROWS));
  EspStep step = {&clear, {links}, {call->arguments[0], call->arguments[1]}, .shape = pixels};
  const EspStep *on_device = esp_plan_add(plan, &step);
  step.kernel = &on_host;
  call->outputs[0] = esp_marks_to_table(
      plan, esp_plan_add_stand_in(plan, on_device, esp_plan_add(plan, &step)), &kind);
}

const EspOperator esp_segment_operators[] = {
    {
        .id = "segments",
        .label = N_("Line Segments"),
        .help = N_("Links the pixels of a thin mask into chains, from an end or a junction to the "
                   "next or round a loop, and splits each at its farthest point until all pieces "
                   "are straight. It lists a line fitted to each piece; neighbours end where their "
                   "lines cross."),
        .category = ESP_CATEGORY_OBJECTS,
        .channels = ESP_CHANNELS_ALL,
        .inputs = {ESP_MASK_PORT},
        .outputs = {{"segments", N_("Segments"), ESP_PORT_TABLE}},
        .params = {{"tolerance", N_("Tolerance"),
                    N_("How far from straight a piece may be, in pixels."), ESP_PARAM_FLOAT, 1.5f,
                    .legal = {0.5f, 100}, .slider = {0.5f, 10}},
                   {"shortest", N_("Least Length"), N_("Shorter segments are left out."),
                    ESP_PARAM_FLOAT, 10, .legal = {2, 100000}, .slider = {2, 200}}},
        .halo = esp_halo_global,
        .lower = lower_segments,
    },
    {NULL},
};
