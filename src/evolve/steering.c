#include "evolve/steering.h"

#define CANCEL_POLL (20 * G_TIME_SPAN_MILLISECOND)
#define FAVOUR_FACTOR 10

guint esp_favour_weigh(const GArray *favours, const EspOperator *op, guint weight) {
  for (guint i = 0; favours != NULL && i < favours->len; i++) {
    const EspFavour favour = g_array_index(favours, EspFavour, i);
    if (favour.op == op && favour.level != ESP_FAVOUR_NORMAL)
      return favour.level == ESP_FAVOUR_BANNED
                 ? 0
                 : MAX(weight, op->searched_if_favoured ? 1U : 0U) * FAVOUR_FACTOR;
  }
  return weight;
}

void esp_favour_set(GArray *favours, EspFavour favour) {
  for (guint i = favours->len; i-- > 0;)
    if (g_array_index(favours, EspFavour, i).op == favour.op)
      g_array_remove_index(favours, i);
  g_array_append_val(favours, favour);
}

GArray *esp_favour_collect(const EspFavour *favours) {
  GArray *array = g_array_new(FALSE, FALSE, sizeof(EspFavour));
  for (; favours != NULL && favours->op != NULL; favours++)
    esp_favour_set(array, *favours);
  return array;
}

struct EspSteering {
  GMutex lock;
  GCond resumed;
  gboolean paused;
  GArray *favours;    /* of EspFavour, each operator once */
  GPtrArray *starred; /* of EspCandidate */
  EspDataset *dataset;
};

EspSteering *esp_steering_new(void) {
  EspSteering *steering = g_atomic_rc_box_new0(EspSteering);
  g_mutex_init(&steering->lock);
  g_cond_init(&steering->resumed);
  steering->favours = g_array_new(FALSE, FALSE, sizeof(EspFavour));
  steering->starred = g_ptr_array_new_with_free_func((GDestroyNotify)esp_candidate_unref);
  return steering;
}

EspSteering *esp_steering_ref(EspSteering *steering) {
  return g_atomic_rc_box_acquire(steering);
}

static void clear_steering(gpointer data) {
  EspSteering *steering = data;
  g_mutex_clear(&steering->lock);
  g_cond_clear(&steering->resumed);
  g_array_unref(steering->favours);
  g_ptr_array_unref(steering->starred);
  g_clear_pointer(&steering->dataset, esp_dataset_free);
}

void esp_steering_unref(EspSteering *steering) {
  g_atomic_rc_box_release_full(steering, clear_steering);
}

void esp_steering_set_paused(EspSteering *steering, gboolean paused) {
  g_mutex_lock(&steering->lock);
  steering->paused = paused;
  g_cond_broadcast(&steering->resumed);
  g_mutex_unlock(&steering->lock);
}

void esp_steering_set_favour(EspSteering *steering, EspFavour favour) {
  g_mutex_lock(&steering->lock);
  esp_favour_set(steering->favours, favour);
  g_mutex_unlock(&steering->lock);
}

void esp_steering_set_starred(EspSteering *steering, EspCandidate *candidate, gboolean starred) {
  g_autoptr(EspCandidate) held = esp_candidate_ref(candidate);
  g_mutex_lock(&steering->lock);
  for (guint i = steering->starred->len; i-- > 0;)
    if (((const EspCandidate *)steering->starred->pdata[i])->id == held->id)
      g_ptr_array_remove_index(steering->starred, i);
  if (starred)
    g_ptr_array_add(steering->starred, g_steal_pointer(&held));
  g_mutex_unlock(&steering->lock);
}

void esp_steering_set_dataset(EspSteering *steering, EspDataset *dataset) {
  g_mutex_lock(&steering->lock);
  g_autoptr(EspDataset) untaken = steering->dataset;
  steering->dataset = dataset;
  g_mutex_unlock(&steering->lock);
}

gint64 esp_steering_wait(EspSteering *steering, GCancellable *cancellable) {
  const gint64 start = g_get_monotonic_time();
  g_mutex_lock(&steering->lock);
  while (steering->paused && !g_cancellable_is_cancelled(cancellable))
    g_cond_wait_until(&steering->resumed, &steering->lock, g_get_monotonic_time() + CANCEL_POLL);
  g_mutex_unlock(&steering->lock);
  return g_get_monotonic_time() - start;
}

GArray *esp_steering_copy_favours(EspSteering *steering) {
  g_mutex_lock(&steering->lock);
  GArray *favours = g_array_copy(steering->favours);
  g_mutex_unlock(&steering->lock);
  return favours;
}

GPtrArray *esp_steering_copy_starred(EspSteering *steering) {
  GPtrArray *starred = g_ptr_array_new_with_free_func((GDestroyNotify)esp_candidate_unref);
  g_mutex_lock(&steering->lock);
  for (guint i = 0; i < steering->starred->len; i++)
    g_ptr_array_add(starred, esp_candidate_ref(steering->starred->pdata[i]));
  g_mutex_unlock(&steering->lock);
  return starred;
}

EspDataset *esp_steering_take_dataset(EspSteering *steering) {
  g_mutex_lock(&steering->lock);
  EspDataset *dataset = g_steal_pointer(&steering->dataset);
  g_mutex_unlock(&steering->lock);
  return dataset;
}
