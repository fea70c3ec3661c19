/* Rigid motions, and the camera of a range image. It looks along its z, with x to the right and y
 * down, and a pixel's centre has whole coordinates. */
#pragma once

#include "geometry/linear.h"

/* Takes X to R X + t. */
typedef struct {
  EspMat rotation;
  EspVec translation;
} EspRigid;

static inline EspVec esp_rigid_apply(const EspRigid *rigid, EspVec point) {
  return esp_vec_add(esp_mat_apply(rigid->rotation, point), rigid->translation);
}

/* The motion that turns about `from`, and takes that to `to`. */
static inline EspRigid esp_rigid_between(EspMat rotation, EspVec from, EspVec to) {
  return (EspRigid){rotation, esp_vec_sub(to, esp_mat_apply(rotation, from))};
}

/* First `b`, then `a`. */
static inline EspRigid esp_rigid_compose(const EspRigid *a, const EspRigid *b) {
  return (EspRigid){esp_mat_multiply(a->rotation, b->rotation), esp_rigid_apply(a, b->translation)};
}

static inline EspRigid esp_rigid_invert(const EspRigid *rigid) {
  return esp_rigid_between(esp_mat_transpose(rigid->rotation), rigid->translation, (EspVec){0});
}

/* Of the angle of the turn that takes one rotation to the other. */
static inline double esp_rotations_cosine(const EspMat *a, const EspMat *b) {
  const double trace = esp_vec_dot(a->rows[0], b->rows[0]) + esp_vec_dot(a->rows[1], b->rows[1]) +
                       esp_vec_dot(a->rows[2], b->rows[2]);
  return CLAMP((trace - 1) / 2, -1, 1);
}

static inline double esp_rotations_degrees(const EspMat *a, const EspMat *b) {
  return acos(esp_rotations_cosine(a, b)) * 180 / G_PI;
}

/* In pixels. */
typedef struct {
  double fx, fy, cx, cy;
} EspPinhole;

static inline EspVec esp_pinhole_lift(const EspPinhole *camera, double x, double y, double depth) {
  return (EspVec){(x - camera->cx) / camera->fx * depth, (y - camera->cy) / camera->fy * depth,
                  depth};
}

/* The pixel as x and y, and 1 / depth as z. */
static inline EspVec esp_pinhole_project(const EspPinhole *camera, EspVec point) {
  const double nearness = 1 / point.z;
  return (EspVec){point.x * nearness * camera->fx + camera->cx,
                  point.y * nearness * camera->fy + camera->cy, nearness};
}

/* The longer side of a pixel at that depth. */
static inline double esp_pinhole_footprint(const EspPinhole *camera, double depth) {
  return depth / MIN(camera->fx, camera->fy);
}
