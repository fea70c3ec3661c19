/* The base of a page that shows the answer to one job. It asks for the job again when the pipeline,
 * the images or the device have changed, but only while it is on screen; and it shows progress,
 * cancelling, errors and empty states.
 *
 * A subclass's template sets the properties "tools", a row that is always there, and "content",
 * which shows once there is an answer. */
#pragma once

#include <adwaita.h>

#include "model/document.h"
#include "model/worker.h"
#include "subjects/answer.h"
#include "window/dialogs.h"

#define ESP_TYPE_TOOL_PAGE (esp_tool_page_get_type())
G_DECLARE_DERIVABLE_TYPE(EspToolPage, esp_tool_page, ESP, TOOL_PAGE, AdwBin)

struct _EspToolPageClass {
  AdwBinClass parent_class;
  EspJobKind job;

  /* A new job; or NULL, after esp_tool_page_explain(). */
  gpointer (*ask)(EspToolPage *self);

  /* Shows the finished job, which stays the answer until the next. `previous` may be NULL. */
  void (*show)(EspToolPage *self, gpointer job, gpointer previous);

  /* Another image has been selected in the list. May be NULL. */
  void (*selected)(EspToolPage *self);
};

void esp_tool_page_set_models(EspToolPage *self, EspDocument *document, EspEngine *engine);
EspDocument *esp_tool_page_get_document(EspToolPage *self);
EspLibrary *esp_tool_page_get_library(EspToolPage *self);
const char *esp_tool_page_get_selected(EspToolPage *self); /* a path, or NULL */

/* The last job that succeeded, or NULL. */
gpointer esp_tool_page_get_answer(gpointer self);

/* Asks for a new job. Revising also counts up the revision, as a change of the pipeline does, so
 * that a page knows when what it has kept no longer holds. */
void esp_tool_page_refresh(EspToolPage *self);
void esp_tool_page_revise(EspToolPage *self);
guint esp_tool_page_get_revision(EspToolPage *self);

/* Shows plain text in place of the content. */
void esp_tool_page_explain(EspToolPage *self, const char *title, const char *text);

/* Asks where to, and writes the answer there. */
void esp_tool_page_save(gpointer self, const EspChooser *chooser, EspAnswerWriter writer);

/* For a widget that has a worker of its own. */
void esp_progress_bar_show_work(GtkProgressBar *bar, EspWorker *worker);
