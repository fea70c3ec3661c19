#include "scenes.h"

#include <math.h>

#include "evolve/score.h"
#include "graph/project.h"
#include "image/io.h"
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

#define CELL 36 /* pixels, for a pair of discs */
#define CELLS 3

/* Where the two overlap, a pixel goes to the nearer. Each is darker towards its rim. */
static void draw_pair(EspImage *image, EspImage *labels, guint cell, EspRandom *random) {
  const double radius = 6 + 2.5 * esp_random_unit(random);
  const double angle = G_PI * esp_random_unit(random);
  const double dx = 0.8 * radius * cos(angle);
  const double dy = 0.8 * radius * sin(angle);
  for (guint at = 0; at < CELL * CELL; at++) {
    const guint x = at % CELL;
    const guint y = at / CELL;
    const double first = hypot(x - CELL / 2.0 - dx, y - CELL / 2.0 - dy) / radius;
    const double second = hypot(x - CELL / 2.0 + dx, y - CELL / 2.0 + dy) / radius;
    const double nearer = MIN(first, second);
    const gsize i = (gsize)(cell / CELLS * CELL + y) * image->width + cell % CELLS * CELL + x;
    labels->pixels[i] = nearer <= 1 ? (float)(2 * cell + 1 + (second < first)) : 0;
    image->pixels[i] =
        (float)((nearer <= 1 ? 0.7 - 0.3 * nearer * nearer : 0) + 0.25 * esp_random_unit(random));
  }
}

EspDataset *esp_scenes_new_touching(guint count, guint64 seed) {
  EspDataset *dataset = esp_dataset_new();
  EspRandom random = {seed};
  for (guint i = 0; i < count; i++) {
    g_autoptr(EspImage) image = esp_image_new(CELLS * CELL, CELLS * CELL, 1);
    g_autoptr(EspImage) labels = esp_image_new(CELLS * CELL, CELLS * CELL, 1);
    labels->objects = TRUE;
    labels->classes = 2 * CELLS * CELLS + 1;
    for (guint cell = 0; cell < CELLS * CELLS; cell++)
      draw_pair(image, labels, cell, &random);
    g_autofree char *name = g_strdup_printf("%u.png", i);
    g_assert_true(esp_dataset_add(dataset, name, image, labels, NULL));
  }
  return dataset;
}

static void save_into(const char *folder, const char *name, const EspImage *image) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
  g_assert_true(esp_image_save(image, path, NULL));
}

void esp_scenes_save_objects(const EspDataset *dataset, const char *images, const char *labels) {
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    save_into(images, example->path, example->image);
    save_into(labels, example->path, example->objects);
  }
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
