/* Vectors and 3×3 matrices on the host. */
#pragma once

#include <glib.h>
#include <math.h>

typedef struct {
  double x, y, z;
} EspVec;

typedef struct {
  EspVec rows[3];
} EspMat;

#define ESP_IDENTITY ((EspMat){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}})

static inline EspVec esp_vec_add(EspVec a, EspVec b) {
  return (EspVec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline EspVec esp_vec_sub(EspVec a, EspVec b) {
  return (EspVec){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline EspVec esp_vec_scale(EspVec v, double factor) {
  return (EspVec){v.x * factor, v.y * factor, v.z * factor};
}

static inline double esp_vec_dot(EspVec a, EspVec b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline EspVec esp_vec_cross(EspVec a, EspVec b) {
  return (EspVec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double esp_vec_length(EspVec v) {
  return sqrt(esp_vec_dot(v, v));
}

static inline double esp_vec_distance(EspVec a, EspVec b) {
  return esp_vec_length(esp_vec_sub(a, b));
}

/* `share` of the way from one to the other. */
static inline EspVec esp_vec_mix(EspVec from, EspVec to, double share) {
  return esp_vec_add(from, esp_vec_scale(esp_vec_sub(to, from), share));
}

/* The zero vector stays as it is. */
static inline EspVec esp_vec_unit(EspVec v) {
  const double length = esp_vec_length(v);
  return length > 0 ? esp_vec_scale(v, 1 / length) : v;
}

static inline EspVec esp_mat_apply(EspMat m, EspVec v) {
  return (EspVec){esp_vec_dot(m.rows[0], v), esp_vec_dot(m.rows[1], v), esp_vec_dot(m.rows[2], v)};
}

static inline EspMat esp_mat_transpose(EspMat m) {
  const EspVec *r = m.rows;
  return (EspMat){{{r[0].x, r[1].x, r[2].x}, {r[0].y, r[1].y, r[2].y}, {r[0].z, r[1].z, r[2].z}}};
}

static inline EspMat esp_mat_multiply(EspMat a, EspMat b) {
  const EspMat columns = esp_mat_transpose(b);
  return (EspMat){{esp_mat_apply(columns, a.rows[0]), esp_mat_apply(columns, a.rows[1]),
                   esp_mat_apply(columns, a.rows[2])}};
}

static inline double esp_mat_determinant(EspMat m) {
  return esp_vec_dot(m.rows[0], esp_vec_cross(m.rows[1], m.rows[2]));
}

/* Of a matrix that is not singular. */
static inline EspMat esp_mat_invert(EspMat m) {
  const EspVec *r = m.rows;
  const double scale = 1 / esp_mat_determinant(m);
  return esp_mat_transpose((EspMat){{esp_vec_scale(esp_vec_cross(r[1], r[2]), scale),
                                     esp_vec_scale(esp_vec_cross(r[2], r[0]), scale),
                                     esp_vec_scale(esp_vec_cross(r[0], r[1]), scale)}});
}

/* The rotation of the quaternion w + v, which need not have length 1, but not 0. */
static inline EspMat esp_mat_of_quaternion(double w, EspVec v) {
  const double s = 2 / (w * w + esp_vec_dot(v, v));
  return (EspMat){{
      {1 - s * (v.y * v.y + v.z * v.z), s * (v.x * v.y - v.z * w), s * (v.x * v.z + v.y * w)},
      {s * (v.x * v.y + v.z * w), 1 - s * (v.x * v.x + v.z * v.z), s * (v.y * v.z - v.x * w)},
      {s * (v.x * v.z - v.y * w), s * (v.y * v.z + v.x * w), 1 - s * (v.x * v.x + v.y * v.y)},
  }};
}
