#include "device/pool.h"
#include "errors.h"
#include "random.h"
#include "support.h"

#define CAPACITY 200000

static EspQueue *open_queue(void) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  return esp_queue_new(esp_runner_get_device(runner), NULL);
}

static gsize longest_gap(const guint8 *taken) {
  gsize longest = 0;
  for (gsize i = 0, run = 0; i < CAPACITY; i++) {
    run = taken[i] ? 0 : run + 1;
    longest = MAX(longest, run);
  }
  return longest;
}

/* Against a map of every word: blocks never overlap, and a refusal means that nothing fits. */
static void test_random_use(void) {
  g_autoptr(EspQueue) queue = open_queue();
  g_autoptr(EspPool) pool = esp_pool_new(queue, CAPACITY, NULL);
  g_autofree guint8 *taken = g_new0(guint8, CAPACITY);
  EspBlock blocks[64] = {0};
  EspRandom random = {1};
  guint refusals = 0;
  for (guint step = 0; step < 3000; step++) {
    EspBlock *block = &blocks[esp_random_below(&random, G_N_ELEMENTS(blocks))];
    const guint words = 1 + esp_random_below(&random, step % 2 ? 100 : 30000);
    if (block->words > 0) {
      memset(taken + block->offset, 0, block->words);
      esp_pool_give_back(pool, *block);
      block->words = 0;
    } else if (esp_pool_take(pool, words, block)) {
      g_assert_cmpuint(block->words, >=, words);
      g_assert_cmpuint(block->offset % ESP_POOL_ALIGNMENT, ==, 0);
      g_assert_cmpuint(block->offset + block->words, <=, CAPACITY);
      g_assert_null(memchr(taken + block->offset, 1, block->words));
      memset(taken + block->offset, 1, block->words);
    } else {
      g_assert_cmpuint(longest_gap(taken), <, words);
      refusals++;
    }
  }
  g_assert_cmpuint(refusals, >, 0);
}

static void test_growth(void) {
  g_autoptr(EspQueue) queue = open_queue();
  g_autoptr(EspPool) pool = esp_pool_new(queue, 1024, NULL);
  g_autoptr(EspImage) kept = esp_test_noise(1000, 1, 1, 16, 1);
  EspBlock block;
  EspBlock other;
  g_assert_true(esp_pool_take(pool, 1000, &block));
  EspRows rows = {esp_pool_get_buffer(pool), block.offset, 1000, 1, 1000};
  g_assert_true(esp_queue_write(queue, rows, kept->pixels, NULL));

  g_assert_false(esp_pool_take(pool, 50000, &other));
  g_assert_true(esp_pool_grow(pool, 50000, NULL));
  g_assert_true(esp_pool_take(pool, 50000, &other));

  g_autoptr(GError) error = NULL;
  g_assert_false(esp_pool_grow(pool, (guint64)1 << 40, &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE);

  g_autoptr(EspImage) back = esp_image_new(1000, 1, 1);
  rows.buffer = esp_pool_get_buffer(pool);
  g_assert_true(esp_queue_read(queue, rows, back->pixels, NULL));
  esp_assert_same_pixels(back, kept);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/pool/random-use", test_random_use);
  g_test_add_func("/pool/growth", test_growth);
  return g_test_run();
}
