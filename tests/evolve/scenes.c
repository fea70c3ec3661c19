#include "scenes.h"

#include "evolve/score.h"
#include "graph/project.h"
#include "ops/catalog.h"
#include "random.h"
#include "support.h"

void esp_scene_add(EspDataset *dataset, guint width, guint height, guint channels, guint classes,
                   guint64 seed) {
  EspRandom random = {seed};
  g_autoptr(EspImage) image = esp_image_new(width, height, channels);
  g_autoptr(EspImage) mask = esp_image_new(width, height, 1);
  mask->classes = classes;
  for (guint disc = 0; disc < width * height / 1500 + classes; disc++) {
    const int cx = (int)esp_random_below(&random, width);
    const int cy = (int)esp_random_below(&random, height);
    for (int y = MAX(cy - 11, 0); y <= MIN(cy + 11, (int)height - 1); y++)
      for (int x = MAX(cx - 11, 0); x <= MIN(cx + 11, (int)width - 1); x++)
        if ((x - cx) * (x - cx) + (y - cy) * (y - cy) <= 121)
          mask->pixels[y * (int)width + x] = (float)(disc % (classes - 1) + 1);
  }
  for (guint c = 0; c < channels; c++) {
    for (gsize i = 0; i < esp_image_area(image); i++) {
      const float steps = channels > 1 ? (float)(mask->pixels[i] == (float)c + 1) : mask->pixels[i];
      esp_image_plane(image, c)[i] = 0.15f * steps + 0.4f * (float)esp_random_unit(&random);
    }
  }
  g_autofree char *name = g_strdup_printf("scene-%u", dataset->examples->len);
  g_assert_true(esp_dataset_add(dataset, name, image, mask, NULL));
}

EspDataset *esp_scenes_new(guint count, guint channels, guint classes, guint64 seed) {
  EspDataset *dataset = esp_dataset_new();
  for (guint i = 0; i < count; i++)
    esp_scene_add(dataset, 96 + i % 3 * 11, 80 - i % 2 * 7, channels, classes, seed * 100 + i);
  return dataset;
}

EspEvolveState *esp_scenes_evolve(const EspDataset *dataset, const EspEvolveOptions *options) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GError) error = NULL;
  EspEvolveState *state = esp_evolve(runner, dataset, options, NULL, NULL, NULL, &error);
  g_assert_no_error(error);
  return state;
}

char *esp_scenes_text(const EspGraph *graph) {
  return esp_project_to_text(&(EspProject){.graph = (EspGraph *)graph}, NULL);
}

double esp_scenes_score(const EspGraph *graph, const EspDataset *dataset) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GError) error = NULL;
  g_autofree char *text = esp_scenes_text(graph);
  g_autoptr(EspProject) project = esp_project_from_text(text, -1, NULL, esp_operators(), &error);
  g_assert_no_error(error);
  g_autoptr(EspScore) result =
      esp_score_graph(runner, project->graph, dataset, NULL, NULL, NULL, &error);
  g_assert_no_error(error);
  return esp_confusion_measure(&result->pooled).dice;
}
