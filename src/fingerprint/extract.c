#include "fingerprint/extract.h"

#include <glib/gi18n-lib.h>

#include "fingerprint/pipeline.h"
#include "fingerprint/template-files.h"
#include "graph/evaluate.h"
#include "graph/lower.h"
#include "ops/minutiae.h"

/* A CPU is fastest while a print stays in its cache, and a GPU when launches are large. */
#define CPU_BATCH 1
#define GPU_BATCH 8000000

EspTemplate *esp_extract_from_table(const EspTable *table, guint width, guint height) {
  if (table->row_count < ESP_FEWEST_MINUTIAE)
    return NULL;
  EspTemplate *print = esp_template_new(width, height, table->row_count);
  for (guint row = 0; row < table->row_count; row++) {
    const double *cells = esp_table_row(table, row);
    print->minutiae[row] = (EspMinutia){
        (int)cells[ESP_MINUTIAE_X], (int)cells[ESP_MINUTIAE_Y], (float)cells[ESP_MINUTIAE_ANGLE],
        (guint)cells[ESP_MINUTIAE_QUALITY], (EspMinutiaKind)cells[ESP_MINUTIAE_KIND]};
  }
  return print;
}

guint64 esp_extract_get_batch(const EspRunner *runner) {
  return esp_runner_is_on_cpu(runner) ? CPU_BATCH : GPU_BATCH;
}

static gboolean extract_stack(EspRunner *runner, const EspSignal *signal, EspPlan *plan,
                              EspTemplate **templates, GCancellable *cancellable, GError **error) {
  const EspShape *shape = signal->steps[0]->shape;
  g_autofree float *counts = g_new(float, esp_step_words(signal->count));
  if (!esp_runner_fetch(runner, &signal->count, 1, (void *[]){counts}, cancellable, error))
    return FALSE;
  guint room = 1;
  for (guint i = 0; i < shape->images; i++)
    room = MAX(room, (guint)counts[i]);
  const EspTableKind *kind = signal->table;
  const EspStep *lists = kind->gather(plan, signal, room);
  g_autofree guint32 *words = g_new(guint32, esp_step_words(lists));
  if (!esp_runner_fetch(runner, &lists, 1, (void *[]){words}, cancellable, error))
    return FALSE;
  for (gsize i = 0; i < shape->images; i++) {
    g_autoptr(EspTable) table = esp_table_new(kind->columns, (guint)counts[i]);
    for (guint row = 0; row < table->row_count; row++)
      kind->read(words + (i * room + row) * kind->words, table, row);
    templates[i] = esp_extract_from_table(table, shape->frames[i].width, shape->frames[i].height);
  }
  return TRUE;
}

/* Alone, an image can be tiled if it must. */
static gboolean extract_alone(EspRunner *runner, EspOutlet outlet, EspImage *image,
                              EspTemplate **print, GCancellable *cancellable, GError **error) {
  g_autoptr(EspResult) result = esp_evaluate_outlet(runner, outlet, image, cancellable, error);
  if (result != NULL)
    *print = esp_extract_from_table(result->table, image->width, image->height);
  return result != NULL;
}

static gboolean have_same_channels(EspImage *const *images, guint count) {
  gboolean same = TRUE;
  for (guint i = 1; i < count; i++)
    same &= images[i]->channels == images[0]->channels;
  return same;
}

gboolean esp_extract_templates(EspRunner *runner, const EspGraph *pipeline, EspImage *const *images,
                               guint count, EspTemplate **templates, GCancellable *cancellable,
                               GError **error) {
  const EspOutlet outlet = {esp_print_pipeline_find_minutiae(pipeline, error)};
  if (outlet.node == NULL)
    return FALSE;
  /* Among colour images, a grey one's luma would be rounded anew. */
  if (count > 1 && have_same_channels(images, count)) {
    g_autoptr(EspStack) stack = esp_stack_new();
    for (guint i = 0; i < count; i++)
      esp_stack_append(stack, images[i]);
    g_autoptr(EspPlan) plan = esp_plan_new();
    EspSignal signal;
    if (esp_lower_outlets(plan, stack, &outlet, 1, &signal, NULL) &&
        extract_stack(runner, &signal, plan, templates, cancellable, NULL))
      return TRUE;
  }
  /* If the stack has failed for another cause than its size, that comes up again here. */
  for (guint i = 0; i < count; i++)
    if (!extract_alone(runner, outlet, images[i], &templates[i], cancellable, error))
      return FALSE;
  return TRUE;
}

char *esp_extract_describe_failure(const char *path) {
  g_autofree char *name = g_filename_display_name(path);
  if (esp_template_is_file(path))
    return g_strdup_printf(_("“%s”: no print found. The template has fewer than %d minutiae"), name,
                           ESP_FEWEST_MINUTIAE);
  return g_strdup_printf(_("“%s”: no print found. If it shows one, crop it to the print and check "
                           "its resolution"),
                         name);
}
