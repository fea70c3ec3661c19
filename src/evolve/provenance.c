#include "evolve/provenance.h"

#include "evolve/search.h"
#include "image/instances.h"

/* The examples that `set` has, in the dataset's order and with the set's masks. */
static EspDataset *select_examples(const EspDataset *dataset, const EspSet *set) {
  g_autoptr(GHashTable) masks = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < set->images->shape.images; i++)
    g_hash_table_insert(masks, set->images->images->pdata[i], set->masks->images->pdata[i]);
  EspDataset *part = esp_dataset_new();
  part->classes = dataset->classes;
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    EspImage *mask = g_hash_table_lookup(masks, example->image);
    /* Of objects, the interior and the boundary are learnt, but the foreground is scored. */
    g_autoptr(EspImage) foreground =
        mask != NULL && example->objects != NULL ? esp_instances_to_mask(mask) : NULL;
    if (mask != NULL)
      esp_dataset_add(part, example->path, example->image, foreground != NULL ? foreground : mask,
                      NULL);
  }
  return part;
}

static EspBasis find_basis(const EspSet *all, const EspSet *held) {
  if (held->images->shape.images < all->images->shape.images)
    return ESP_BASIS_IMAGES;
  return memcmp(held->pixels, all->pixels, sizeof all->pixels) != 0 ? ESP_BASIS_STRIPES
                                                                    : ESP_BASIS_TRAINING;
}

static void divide(EspProvenance *provenance, const EspSearch *search) {
  const gboolean classic = search->options.preset == ESP_PRESET_CLASSIC;
  g_autoptr(EspSet) kept = NULL;
  g_autoptr(EspSet) held = NULL;
  if (!classic)
    esp_search_hold_out(search, &kept, &held);
  provenance->basis = classic ? ESP_BASIS_SELECTED : find_basis(search->all, held);
  provenance->kept = select_examples(search->dataset, classic ? search->all : kept);
  provenance->held = select_examples(search->dataset, classic ? search->all : held);
  /* Crops of one image are on both sides. */
  if (provenance->basis == ESP_BASIS_IMAGES &&
      esp_dataset_count_images(provenance->kept) + esp_dataset_count_images(provenance->held) >
          esp_dataset_count_images(search->dataset))
    provenance->basis = ESP_BASIS_STRIPES;
}

static EspEvolveOptions copy_options(const EspSearch *search) {
  EspEvolveOptions options = search->options;
  EspFavour *favours = g_new0(EspFavour, search->favours->len + 1);
  for (guint i = 0; i < search->favours->len; i++)
    favours[i] = g_array_index(search->favours, EspFavour, i);
  options.favours = favours;
  options.start = options.start != NULL ? esp_graph_copy(options.start) : NULL;
  options.steering = NULL;
  options.journal = NULL;
  options.team = NULL;
  return options;
}

EspProvenance *esp_provenance_new(const EspSearch *search, gboolean stopped) {
  const EspEvolveState *state = search->state;
  EspProvenance *provenance = g_atomic_rc_box_new(EspProvenance);
  *provenance = (EspProvenance){
      .options = copy_options(search),
      .images = esp_dataset_count_images(search->dataset),
      .evaluations = state->evaluations,
      .stopped = stopped,
      .steered = state->datasets > 0 || search->drew_starred,
      .refitted = search->validated != NULL,
      .validated = esp_graph_copy(search->validated != NULL ? search->validated : state->best),
  };
  divide(provenance, search);
  return provenance;
}

EspProvenance *esp_provenance_ref(EspProvenance *provenance) {
  return g_atomic_rc_box_acquire(provenance);
}

static void clear_provenance(gpointer data) {
  const EspProvenance *provenance = data;
  if (provenance->options.start != NULL)
    esp_graph_free((EspGraph *)provenance->options.start);
  g_free((EspFavour *)provenance->options.favours);
  esp_graph_free(provenance->validated);
  esp_dataset_free(provenance->kept);
  esp_dataset_free(provenance->held);
}

void esp_provenance_unref(EspProvenance *provenance) {
  g_atomic_rc_box_release_full(provenance, clear_provenance);
}
