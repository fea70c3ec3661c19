/* Seeded random numbers and content hashes, made of integer arithmetic alone. They decide the
 * bytes of an evolved pipeline, so they must not change with the platform, the GLib version or the
 * environment, as GRand may. The generator is SplitMix64, and its whole state is one word. */
#pragma once

#include <glib.h>
#include <string.h>

typedef struct {
  guint64 state; /* any seed */
} EspRandom;

static inline guint64 esp_hash_scramble(guint64 word) {
  word = (word ^ (word >> 30)) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9);
  word = (word ^ (word >> 27)) * G_GUINT64_CONSTANT(0x94d049bb133111eb);
  return word ^ (word >> 31);
}

static inline guint64 esp_random_next(EspRandom *random) {
  random->state += G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
  return esp_hash_scramble(random->state);
}

/* A whole number from 0 to `count` - 1. */
static inline guint esp_random_below(EspRandom *random, guint count) {
  return (guint)(((esp_random_next(random) >> 32) * count) >> 32);
}

/* A number from 0 up to, but not including, 1. */
static inline double esp_random_unit(EspRandom *random) {
  return (double)(esp_random_next(random) >> 11) * 0x1p-53;
}

static inline float esp_random_between(EspRandom *random, float low, float high) {
  return low + (high - low) * (float)esp_random_unit(random);
}

static inline gboolean esp_random_chance(EspRandom *random, double probability) {
  return esp_random_unit(random) < probability;
}

/* The hash of `hash`'s content followed by `word`. */
static inline guint64 esp_hash_word(guint64 hash, guint64 word) {
  EspRandom spread = {word};
  return esp_hash_scramble(hash * 3 + esp_random_next(&spread));
}

static inline guint64 esp_hash_float(guint64 hash, float value) {
  guint32 bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return esp_hash_word(hash, bits);
}
