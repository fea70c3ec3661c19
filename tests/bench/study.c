#include "study.h"

#include <stdlib.h>

static void exit_on(const GError *error) {
  if (error == NULL)
    return;
  g_printerr("%s\n", error->message);
  exit(EXIT_FAILURE);
}

EspRunner *esp_study_begin(int *argc, char ***argv, const char *usage,
                           const GOptionEntry *options) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GOptionContext) context = g_option_context_new(usage);
  g_option_context_add_main_entries(context, options, NULL);
  if (g_option_context_parse(context, argc, argv, &error) && *argc < 2)
    g_set_error(&error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "Give %s", usage);
  exit_on(error);
  g_autoptr(EspDevice) device = esp_device_open(NULL, &error);
  EspRunner *runner = device != NULL ? esp_runner_new(device, &error) : NULL;
  exit_on(error);
  g_autofree char *name = esp_device_describe(device);
  g_print("Device: %s\n", name);
  return runner;
}

EspDataset *esp_study_load(const char *folder, const char *part) {
  g_autofree char *images = g_build_filename(folder, part, "images", NULL);
  g_autofree char *masks = g_build_filename(folder, part, "masks", NULL);
  g_autoptr(GError) error = NULL;
  EspDataset *dataset = esp_dataset_load((const char *[]){images, NULL}, masks, NULL, &error);
  exit_on(error);
  return dataset;
}

EspEvolveState *esp_study_evolve(EspRunner *runner, const EspDataset *dataset,
                                 const EspEvolveOptions *options) {
  g_autoptr(GError) error = NULL;
  esp_runner_forget(runner, TRUE);
  EspEvolveState *state = esp_evolve(runner, dataset, options, NULL, NULL, NULL, &error);
  exit_on(error);
  return state;
}

void esp_study_score(EspRunner *runner, const EspGraph *graph, const EspDataset *dataset,
                     EspConfusion *confusion) {
  g_autoptr(GError) error = NULL;
  g_autoptr(EspScore) score = esp_score_graph(runner, graph, dataset, NULL, NULL, NULL, &error);
  exit_on(error);
  esp_confusion_merge(confusion, &score->pooled);
}
