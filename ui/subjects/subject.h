/* A field of work, such as fingerprints, with a template and a view of its own. Listing one in
 * subject.c puts it on the start page, in the menus and in the window's switcher. */
#pragma once

#include "image/loading.h"
#include "model/document.h"
#include "model/engine.h"

/* Texts are marked with N_(). */
typedef struct {
  const char *id;
  const char *template_name;
  const char *summary; /* of the template */
  const char *view_name;
  const char *demo_notice; /* says that the demo's images are synthetic */

  EspGraph *(*make_pipeline)(void);
  const char *first_node; /* the id of the one to select in the template, or NULL */
  gboolean opens_view;    /* the template begins in the view, not on the canvas */

  /* Draws images into `folder`, on a worker thread, with esp_loading_step() between them. */
  gboolean (*write_demo)(const char *folder, const EspLoading *loading, GError **error);

  /* Whether the view is offered unasked beside this pipeline. */
  gboolean (*suits)(const EspGraph *graph);
  GtkWidget *(*make_view)(EspDocument *document, EspEngine *engine);

  const char *suffix; /* of the files that the window hands to the view, or NULL */
  void (*open_file)(GtkWidget *view, const char *path);
} EspSubject;

/* NULL-terminated. */
const EspSubject *const *esp_subjects(void);
const EspSubject *esp_subject_find(const char *id);

/* The subject whose view opens the file `path`, or NULL. */
const EspSubject *esp_subject_of_file(const char *path);

/* For `suits`: whether a node of the operator `op` feeds an output. */
gboolean esp_subject_has_output(const EspGraph *graph, const char *op);

char *esp_subject_dup_demo_folder(const EspSubject *subject);

/* The subject whose demo `path` is an image of, or NULL. */
const EspSubject *esp_subject_of_demo_image(const char *path);
