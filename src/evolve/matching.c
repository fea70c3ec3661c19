#include "evolve/matching.h"

#include "image/instances.h"

/* Counts of labelled pixels. */
typedef struct {
  guint area;
  guint in_scope;
  gboolean matched;

  /* Of a true object. A partner covers most of it, so Boyer and Moore's majority vote finds the
   * only one that it can have. */
  guint candidate;
  guint lead;
  guint shared;
} Object;

static void add_pixel(Object *object, gboolean in_scope) {
  object->area++;
  object->in_scope += in_scope;
}

static void vote(Object *object, guint candidate) {
  if (object->lead == 0)
    object->candidate = candidate;
  if (object->candidate == candidate)
    object->lead++;
  else
    object->lead--;
}

static gboolean counts(const Object *object) {
  return 2 * (guint64)object->in_scope > object->area;
}

void esp_matches_count(EspMatches *matches, const float *found, const EspImage *truth,
                       const EspImage *scope) {
  const gsize area = esp_image_area(truth);
  float highest = 0;
  for (gsize i = 0; i < area; i++)
    highest = MAX(highest, found[i]);
  g_autofree Object *actual = g_new0(Object, truth->classes);
  g_autofree Object *others = g_new0(Object, (gsize)highest + 1);
  for (gsize i = 0; i < area; i++) {
    if (truth->pixels[i] < 0 || (truth->pixels[i] == 0 && found[i] == 0))
      continue;
    const gboolean in_scope = scope == NULL || scope->pixels[i] != ESP_UNLABELLED;
    add_pixel(&others[(guint)found[i]], in_scope);
    add_pixel(&actual[(guint)truth->pixels[i]], in_scope);
    vote(&actual[(guint)truth->pixels[i]], (guint)found[i]);
  }
  for (gsize i = 0; i < area; i++) {
    Object *object = truth->pixels[i] > 0 ? &actual[(guint)truth->pixels[i]] : NULL;
    if (object != NULL && object->candidate == (guint)found[i])
      object->shared++;
  }

  for (const Object *object = actual + 1; object < actual + truth->classes; object++) {
    Object *other = &others[object->candidate];
    const guint64 either = (guint64)object->area + other->area - object->shared;
    const gboolean match = object->candidate > 0 && 2 * (guint64)object->shared > either;
    other->matched |= match;
    if (counts(object))
      esp_matches_merge(
          matches, &(EspMatches){1, match, match, match ? object->shared / (double)either : 0});
  }
  for (gsize label = 1; label <= (gsize)highest; label++)
    matches->found += !others[label].matched && counts(&others[label]);
}

void esp_matches_merge(EspMatches *total, const EspMatches *part) {
  total->actual += part->actual;
  total->found += part->found;
  total->matched += part->matched;
  total->overlap += part->overlap;
}

EspObjectMeasures esp_matches_measure(const EspMatches *matches) {
  if (matches->actual + matches->found == 0)
    return (EspObjectMeasures){1, 1, 1};
  const double matched = (double)matches->matched;
  return (EspObjectMeasures){2 * matched / (double)(matches->actual + matches->found),
                             matched / (double)MAX(matches->found, 1),
                             matched / (double)MAX(matches->actual, 1)};
}

EspImage *esp_matches_find_objects(EspImage *result) {
  if (result->objects)
    return esp_image_ref(result);
  if (result->classes > 0)
    return esp_instances_number(result);
  g_autoptr(EspImage) mask = esp_image_new(result->width, result->height, 1);
  for (gsize i = 0; i < esp_image_area(mask); i++)
    mask->pixels[i] = result->pixels[i] >= 0.5f ? 1 : 0;
  return esp_instances_number(mask);
}
