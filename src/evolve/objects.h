/* The search for objects: the staged search learns each object's interior and boundary, and then
 * the steps that split are chosen by object F1. docs/objects.md describes it. */
#pragma once

#include "evolve/search.h"

extern const EspGoal esp_goal_objects;

typedef enum {
  ESP_OBJECT_BACKGROUND,
  ESP_OBJECT_INTERIOR,
  ESP_OBJECT_BOUNDARY,
  ESP_OBJECT_CLASSES,
} EspObjectClass;

/* An EspObjectClass for each pixel of numbered objects. Unlabelled pixels stay so. */
EspImage *esp_objects_derive_classes(const EspImage *objects);

/* The dataset's images with those classes. */
EspSet *esp_objects_make_set(const EspDataset *dataset);

gboolean esp_objects_check_options(const EspEvolveOptions *options, GError **error);

/* How many of `limit` operators the stages must leave for the steps that split; 0 without objects.
 */
guint esp_objects_count_reserve(const EspEvolveOptions *options, guint limit);

/* Takes the place of esp_search_staged(). */
gboolean esp_search_objects(EspSearch *search, GError **error);
