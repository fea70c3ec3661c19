#include "codec/tier1.h"

#include <glib/gi18n-lib.h>

#include "codec/contexts.h"
#include "errors.h"
#include "graph/plan.h"

#define WORD sizeof(guint32)

/* Blocks that are coded between two looks at the cancellable. */
#define CPU_BATCH 256
#define GPU_BATCH 32768

/* A run of blocks with one source. */
typedef struct {
  guint first;
  guint count;
  const EspStep *coded;
} Part;

struct EspTier1 {
  EspRunner *runner;
  const EspCoding *coding;
  const EspJpegTile *tile;
  GCancellable *cancellable;
  EspPlan *plan;
  EspStack *samples;
  GPtrArray *memory;
  const EspStep *levels[ESP_MOST_LEVELS + 1]; /* the components, and then each level's four bands */
  GArray *parts;
};

void esp_tier1_free(EspTier1 *tier1) {
  esp_plan_free(tier1->plan);
  esp_stack_free(tier1->samples);
  g_ptr_array_unref(tier1->memory);
  g_array_unref(tier1->parts);
  g_free(tier1);
}

static void *allocate(EspTier1 *tier1, gsize size) {
  void *memory = g_malloc(MAX(size, 1));
  g_ptr_array_add(tier1->memory, memory);
  return memory;
}

static const EspStep *upload_samples(EspTier1 *tier1) {
  const EspRaster *raster = tier1->coding->raster;
  const EspJpegTile *tile = tier1->tile;
  const gsize pixel = (gsize)raster->channels * raster->depth / 8;
  const gsize row = tile->width * pixel;
  const guint8 *samples = esp_raster_row(raster, tile->top) + tile->left * pixel;
  if (tile->width < raster->width) {
    guint8 *part = allocate(tier1, row * tile->height);
    for (gsize y = 0; y < tile->height; y++)
      memcpy(part + y * row, samples + y * esp_raster_row_bytes(raster), row);
    samples = part;
  }
  esp_stack_append_bytes(tier1->samples, samples, row * tile->height);
  return esp_plan_upload(tier1->plan, tier1->samples, 0);
}

static void plan_transforms(EspTier1 *tier1) {
  static const EspKernel separate = {"codec/transform.cl", "separate_components"};
  static const EspKernel rows = {"codec/transform.cl", "split_rows", .words = 2};
  static const EspKernel columns = {"codec/transform.cl", "split_columns", .words = 4};
  const EspCoding *coding = tier1->coding;
  EspPlan *plan = tier1->plan;
  const guint count = coding->raster->channels;
  guint width = tier1->tile->width;
  guint height = tier1->tile->height;
  const EspArgument reversible = {coding->reversible ? 1 : 0};
  tier1->levels[0] = ESP_STEP(plan, &separate, .inputs = {upload_samples(tier1)},
                              .arguments = {{(float)coding->raster->depth / 8},
                                            {(float)(1U << (coding->precision - 1))},
                                            reversible},
                              .shape = esp_plan_make_shape(plan, count, width, height),
                              .transient = coding->levels > 0);
  for (guint level = 1; level <= coding->levels; level++) {
    height = (height + 1) / 2;
    const EspStep *halves =
        ESP_STEP(plan, &rows, .inputs = {tier1->levels[level - 1]}, .arguments = {reversible},
                 .shape = esp_plan_make_shape(plan, count, width, height), .transient = TRUE);
    width = (width + 1) / 2;
    tier1->levels[level] =
        ESP_STEP(plan, &columns, .inputs = {halves}, .arguments = {reversible},
                 .table = &(guint32){(guint32)halves->shape->words}, .table_length = 1,
                 .shape = esp_plan_make_shape(plan, count, width, height));
  }
}

static const EspStep *find_source(const EspTier1 *tier1, guint block) {
  const guint resolution =
      esp_jpeg_tile_band(tier1->tile, esp_jpeg_tile_block(tier1->tile, block)->band)->resolution;
  return tier1->levels[tier1->coding->levels + (resolution > 0) - resolution];
}

static guint count_report_words(const EspCodeBlock *block) {
  return (sizeof(EspBlockReport) + block->task.passes * sizeof(EspPassReport)) / WORD;
}

/* A step with a work-group for each of `count` things. */
static const EspStep *add_step(const EspTier1 *tier1, const EspKernel *kernel,
                               const EspStep *source, guint count, const void *table, gsize size,
                               guint words) {
  const guint rows = esp_device_get_geometry(esp_runner_get_device(tier1->runner))->rows_per_group;
  return ESP_STEP(
      tier1->plan, kernel, .inputs = {source}, .table = table, .table_length = (guint)(size / WORD),
      .shape = esp_plan_make_shape(tier1->plan, 1, 1, count * rows), .words = MAX(words, 1));
}

static void plan_part(EspTier1 *tier1, guint first, guint count) {
  static const EspKernel kernel = {"codec/blocks.cl", "code_blocks", ESP_SPREAD_ROWS,
                                   ESP_EXTENT_STACK};
  const EspStep *source = find_source(tier1, first);
  g_autoptr(GByteArray) table = g_byte_array_new();
  g_byte_array_append(table, (const guint8 *)esp_coder_tables(), sizeof(EspCoderTables));
  guint words = 0;
  for (guint i = first; i < first + count; i++) {
    EspCodeBlock *block = esp_jpeg_tile_block(tier1->tile, i);
    const EspBand *band = esp_jpeg_tile_band(tier1->tile, block->band);
    const EspFrame frame = source->shape->frames[band->component];
    const guint place = i - band->first;
    block->task.source =
        band->orientation * (guint)source->shape->words + frame.offset +
        (place / band->across * frame.pitch + place % band->across) * ESP_BLOCK_SIDE;
    block->task.pitch = frame.pitch;
    block->task.slot = words;
    words += count_report_words(block) + block->task.room / WORD;
    g_byte_array_append(table, (const guint8 *)&block->task, sizeof block->task);
  }
  const Part part = {first, count,
                     add_step(tier1, &kernel, source, count, table->data, table->len, words)};
  g_array_append_val(tier1->parts, part);
}

/* The bands are made first, so that the blocks of all levels then share a launch. */
static gboolean code_blocks(EspTier1 *tier1, GError **error) {
  const guint levels = tier1->coding->levels;
  if (!esp_runner_compute(tier1->runner, tier1->levels + (levels > 0), MAX(levels, 1),
                          tier1->cancellable, error))
    return FALSE;
  const gboolean on_cpu = esp_runner_is_on_cpu(tier1->runner);
  const guint batch = on_cpu ? CPU_BATCH : GPU_BATCH;
  const guint count = tier1->tile->blocks->len;
  g_autoptr(GPtrArray) waiting = g_ptr_array_new();
  for (guint first = 0, end = 0, done = 0; first < count; first = end) {
    while (end < MIN(count, done + batch) && find_source(tier1, end) == find_source(tier1, first))
      end++;
    plan_part(tier1, first, end - first);
    g_ptr_array_add(waiting,
                    (gpointer)g_array_index(tier1->parts, Part, tier1->parts->len - 1).coded);
    if (end < MIN(count, done + batch))
      continue;
    if (!esp_runner_compute(tier1->runner, (const EspStep *const *)waiting->pdata, waiting->len,
                            tier1->cancellable, error))
      return FALSE;
    g_ptr_array_set_size(waiting, 0);
    done = end;
  }
  return TRUE;
}

/* Brings each block's reports, or else its bytes, to the host, and returns where they lie. */
static const guint32 **gather(EspTier1 *tier1, gboolean reports, GError **error) {
  static const EspKernel kernel = {"codec/blocks.cl", "gather_words", ESP_SPREAD_ROWS,
                                   ESP_EXTENT_STACK};
  g_autofree const guint32 **places = g_new0(const guint32 *, tier1->tile->blocks->len);
  g_autofree EspWordRun *copies = g_new0(EspWordRun, tier1->tile->blocks->len);
  g_autofree const EspStep **steps = g_new(const EspStep *, tier1->parts->len);
  g_autofree void **destinations = g_new(void *, tier1->parts->len);
  for (guint p = 0; p < tier1->parts->len; p++) {
    const Part *part = &g_array_index(tier1->parts, Part, p);
    guint words = 0;
    for (guint i = part->first; i < part->first + part->count; i++) {
      const EspCodeBlock *block = esp_jpeg_tile_block(tier1->tile, i);
      copies[i] = reports ? (EspWordRun){block->task.slot, words, count_report_words(block)}
                          : (EspWordRun){block->task.slot + count_report_words(block), words,
                                         (block->length + WORD - 1) / WORD};
      words += copies[i].words;
    }
    steps[p] = add_step(tier1, &kernel, part->coded, part->count, copies + part->first,
                        part->count * sizeof(EspWordRun), words);
    destinations[p] = allocate(tier1, steps[p]->words * WORD);
    for (guint i = part->first; i < part->first + part->count; i++)
      places[i] = (const guint32 *)destinations[p] + copies[i].to;
  }
  return esp_runner_fetch(tier1->runner, steps, tier1->parts->len, destinations, tier1->cancellable,
                          error)
             ? g_steal_pointer(&places)
             : NULL;
}

static gboolean fetch_reports(EspTier1 *tier1, GError **error) {
  g_autofree const guint32 **places = gather(tier1, TRUE, error);
  for (guint i = 0; places != NULL && i < tier1->tile->blocks->len; i++) {
    EspCodeBlock *block = esp_jpeg_tile_block(tier1->tile, i);
    const EspBlockReport *report = (const EspBlockReport *)places[i];
    block->report = *report;
    block->reports = block->task.passes > 0 ? (const EspPassReport *)(report + 1) : NULL;
    if (report->length > block->task.room ||
        report->planes > esp_jpeg_tile_band(tier1->tile, block->band)->planes) {
      g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA,
                          _("A part of the image exceeds what JPEG 2000 can code; use PNG"));
      return FALSE;
    }
  }
  return places != NULL;
}

EspTier1 *esp_tier1_run(EspRunner *runner, const EspCoding *coding, const EspJpegTile *tile,
                        GCancellable *cancellable, GError **error) {
  g_autoptr(EspTier1) tier1 = g_new(EspTier1, 1);
  *tier1 = (EspTier1){runner,
                      coding,
                      tile,
                      cancellable,
                      esp_plan_new(),
                      esp_stack_new(),
                      g_ptr_array_new_with_free_func(g_free),
                      .parts = g_array_new(FALSE, FALSE, sizeof(Part))};
  plan_transforms(tier1);
  return code_blocks(tier1, error) && fetch_reports(tier1, error) ? g_steal_pointer(&tier1) : NULL;
}

gboolean esp_tier1_fetch(EspTier1 *tier1, GError **error) {
  g_autofree const guint32 **places = gather(tier1, FALSE, error);
  for (guint i = 0; places != NULL && i < tier1->tile->blocks->len; i++)
    esp_jpeg_tile_block(tier1->tile, i)->bytes = (const guint8 *)places[i];
  return places != NULL;
}
