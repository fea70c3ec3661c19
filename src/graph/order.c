#include "graph/order.h"

static const EspStep *resolve(const EspStep *step, gboolean stand_ins) {
  return stand_ins && step != NULL && step->stand_in != NULL ? step->stand_in : step;
}

GPtrArray *esp_steps_order(const EspStep *const *steps, guint count, gboolean stand_ins) {
  GPtrArray *order = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
  g_autoptr(GPtrArray) path = g_ptr_array_new();
  for (guint i = 0; i < count; i++) {
    const EspStep *next = resolve(steps[i], stand_ins);
    if (g_hash_table_add(seen, (gpointer)&next->hash))
      g_ptr_array_add(path, (gpointer)next);
    while (path->len > 0) {
      const guint length = path->len;
      for (guint s = 0; s < ESP_STEP_SOURCES && path->len == length; s++) {
        next = resolve(esp_step_source(path->pdata[length - 1], s), stand_ins);
        if (next != NULL && g_hash_table_add(seen, (gpointer)&next->hash))
          g_ptr_array_add(path, (gpointer)next);
      }
      if (path->len == length)
        g_ptr_array_add(order, g_ptr_array_steal_index(path, length - 1));
    }
  }
  return order;
}

/* Going backwards, a result lives from its last reader to its own step. */
guint64 esp_steps_measure_peak(const EspStep *const *steps, guint count) {
  g_autoptr(GPtrArray) order = esp_steps_order(steps, count, FALSE);
  g_autoptr(GHashTable) alive = g_hash_table_new(g_int64_hash, g_int64_equal);
  guint64 words = 0;
  guint64 peak = 0;
  for (guint i = 0; i < count; i++)
    words += g_hash_table_add(alive, (gpointer)&steps[i]->hash) ? esp_step_words(steps[i]) : 0;
  for (guint i = order->len; i-- > 0;) {
    for (guint s = 0; s < ESP_STEP_SOURCES; s++) {
      const EspStep *source = esp_step_source(order->pdata[i], s);
      if (source != NULL && g_hash_table_add(alive, (gpointer)&source->hash))
        words += esp_step_words(source);
    }
    peak = MAX(peak, words);
    words -= esp_step_words(order->pdata[i]);
  }
  return peak;
}
