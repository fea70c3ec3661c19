#include "evolve/score.h"

#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/objects.h"
#include "cli/pipelines.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "text.h"

static gboolean invert;
static gboolean objects;

static const GOptionEntry options[] = {
    ESP_CLI_INVERT_MASKS(invert),
    {"objects", 0, 0, G_OPTION_ARG_NONE, &objects,
     N_("MASKS number objects; report the object F1 too")},
    G_OPTION_ENTRY_NULL,
};

static void print_json(const EspScore *score, const EspRating *rating, const EspDataset *dataset,
                       const EspRunner *runner) {
  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_object(json, NULL);
  esp_cli_add_measures(json, esp_confusion_measure(&score->pooled));
  esp_json_add_number(json, "accuracy", esp_confusion_accuracy(&score->pooled));
  esp_cli_add_baseline(json, rating);
  if (objects)
    esp_cli_add_matches(json, &score->pooled_objects);
  esp_json_begin_list(json, "classes");
  for (guint label = 1; label < score->pooled.classes; label++) {
    if (!esp_confusion_has_class(&score->pooled, label))
      continue;
    esp_json_begin_object(json, NULL);
    esp_json_add_count(json, "class", label);
    esp_cli_add_measures(json, esp_confusion_measure_class(&score->pooled, label));
    esp_json_add_count(json, "pixels", score->pooled.actual[label]);
    esp_json_end(json);
  }
  esp_json_end(json);
  esp_json_begin_list(json, "images");
  for (guint i = 0; i < score->examples->len; i++) {
    esp_json_begin_object(json, NULL);
    esp_json_add_text(json, "file", ((const EspExample *)dataset->examples->pdata[i])->path);
    const EspConfusion *counts = &g_array_index(score->examples, EspConfusion, i);
    esp_cli_add_measures(json, esp_confusion_measure(counts));
    esp_json_add_number(json, "accuracy", esp_confusion_accuracy(counts));
    if (objects)
      esp_cli_add_matches(json, &g_array_index(score->objects, EspMatches, i));
    esp_json_end(json);
  }
  esp_json_end(json);
  esp_cli_add_masks(json, dataset);
  esp_cli_add_device(json, runner);
  esp_json_print(json);
}

static void print_row(const int *widths, EspMeasures measures, const char *name) {
  g_print("%*.4f  %*.4f  %*.4f  %*.4f  %s\n", widths[0], measures.dice, widths[1], measures.iou,
          widths[2], measures.precision, widths[3], measures.recall, name);
}

static void print_table(const EspScore *score, const EspDataset *dataset) {
  int widths[] = {6, 6, 6, 6};
  g_autofree char *headings = esp_text_align_headings(
      (const char *[]){_("Dice"), _("IoU"), _("Precision"), _("Recall"), NULL}, widths);
  g_print("%s\n", headings);
  for (guint i = 0; i < score->examples->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    g_autofree char *name = g_filename_display_basename(example->path);
    print_row(widths, esp_confusion_measure(&g_array_index(score->examples, EspConfusion, i)),
              name);
  }
  g_print("\n");
  for (guint label = 1; score->pooled.classes > 2 && label < score->pooled.classes; label++) {
    g_autofree char *name = g_strdup_printf(_("class %u"), label);
    if (esp_confusion_has_class(&score->pooled, label))
      print_row(widths, esp_confusion_measure_class(&score->pooled, label), name);
  }
  print_row(widths, esp_confusion_measure(&score->pooled), _("all images, pooled"));
  g_print(_("Pixel accuracy: %.4f\n"), esp_confusion_accuracy(&score->pooled));
  if (objects)
    esp_cli_print_matches(score, dataset);
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  g_autoptr(EspGraph) graph =
      esp_cli_load_pipeline(invocation->arguments[0], esp_score_find_output, error);
  if (graph == NULL)
    return FALSE;
  g_autoptr(EspDataset) dataset =
      esp_cli_load_dataset(invocation->arguments + 1, invert,
                           (EspDatasetOptions){.objects = objects, .streamed = TRUE}, error);
  if (dataset == NULL)
    return FALSE;
  g_autoptr(EspRunner) runner = esp_cli_open_runner(invocation, error);
  if (runner == NULL)
    return FALSE;
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(EspGraph) otsu = esp_otsu_new();
  g_autoptr(GPtrArray) scores = esp_score_graphs(runner, (const EspGraph *[]){graph, otsu}, 2,
                                                 dataset, esp_cli_show_images, timer, NULL, error);
  if (scores == NULL)
    return FALSE;
  const EspScore *score = scores->pdata[0];
  g_autoptr(EspRating) rating = esp_rating_new(ESP_BASIS_GIVEN);
  esp_rating_add(rating, dataset, score, scores->pdata[1]);
  esp_progress_end();
  if (invocation->json) {
    print_json(score, rating, dataset, runner);
  } else {
    print_table(score, dataset);
    esp_cli_print_rating(rating, ESP_WORST_IMAGES);
  }
  return TRUE;
}

const EspCommand esp_command_score = {
    .name = "score",
    .usage = N_("PIPELINE IMAGES MASKS"),
    .summary = N_("Measure how well a pipeline's results agree with masks"),
    .details =
        N_("Dice, IoU, precision and recall are pooled over all pixels, and averaged over the\n"
           "classes other than 0. Use images that the pipeline was not evolved on.\n\n"
           "Example:\n"
           "  espalier-cli score weeds.espalier test/images test/masks\n"),
    .fewest_arguments = 3,
    .most_arguments = G_MAXUINT,
    .options = options,
    .run = run,
};
