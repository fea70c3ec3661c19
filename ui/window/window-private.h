/* What the parts of the window share: window.c ties the views to the models, and each other file
 * carries out one family of actions. */
#pragma once

#include "canvas/editor.h"
#include "evolve/choose-page.h"
#include "evolve/evolve-panel.h"
#include "evolve/report-page.h"
#include "evolve/search-page.h"
#include "images/image-list.h"
#include "inspector/inspector.h"
#include "model/exporter.h"
#include "model/opening.h"
#include "model/recovery.h"
#include "preview/preview.h"
#include "profile/profile-dialog.h"
#include "window/export-dialog.h"
#include "window/window.h"

typedef void (*EspWindowFunc)(EspWindow *self);

struct _EspWindow {
  AdwApplicationWindow parent_instance;
  AdwWindowTitle *title;
  GtkWidget *evolve_button;
  GtkWidget *stop_button;
  GtkWidget *export_button;
  GtkLabel *device_banner;
  GtkLabel *demo_banner;
  GtkWidget *missing_banner;
  GtkLabel *missing_label;
  GMenu *recent_menu;
  GMenu *template_menu;
  GMenu *view_menu;
  GtkBox *templates;
  GtkStack *views; /* the pipeline's, and those of subjects */
  GtkWidget *view_switcher;
  GtkRevealer *export_bar;
  GtkLabel *export_label;
  GtkProgressBar *export_progress;
  AdwToastOverlay *toasts;
  GtkStack *pages;
  GtkLabel *start_device;
  GtkLabel *device;
  EspImageList *images;
  EspPreview *preview;
  EspEditor *editor;
  GtkStack *side;
  EspInspector *inspector;
  EspEvolvePanel *evolve_panel;
  GtkWidget *pause_button;
  GtkStack *bench; /* the canvas, and the pages of candidates that take its place */
  GtkWidget *bench_switcher;
  EspSearchPage *search_page;
  EspChoosePage *choose_page;
  EspReportPage *report_page;

  EspEngine *engine;
  EspDocument *document;
  EspPreviewer *previewer;
  EspEvolution *evolution;
  EspLineage *lineage;
  EspReporter *reporter;
  EspExporter *exporter;
  EspRecovery *recovery;

  EspExportDialog *export_dialog;   /* made when first needed; it goes with the window */
  EspProfileDialog *profile_dialog; /* likewise */

  AdwToast *toast;      /* the one on show; the overlay owns it */
  gboolean has_content; /* the start page has been left */
  gboolean closed;      /* background work that ends after this has nobody to tell */
  guint openings;       /* under way */
  gboolean saving;
  gboolean question_due; /* about `postponed`, once the save has ended */
  gboolean enlarged;     /* the canvas has asked for the preview's room */
  /* The graph has been edited since each of these began from it, or last replaced it. */
  gboolean edited_since_search;
  gboolean edited_since_lineage;
  EspOpening *arrival;     /* read, and waiting for the answer about unsaved work */
  EspWindowFunc postponed; /* what to do once unsaved work has been saved or given up */
};

/* window.c */
void esp_window_update(EspWindow *self);

/* Shows plain `text` in place of any other toast. With `undoable`, it offers to take back the
 * document's last edit, until there is another. */
void esp_window_notify(EspWindow *self, const char *text, gboolean undoable);

/* window-edit.c */
void esp_window_install_edit_actions(GtkWidgetClass *widget_class);
void esp_window_set_up_editing(EspWindow *self);

/* window-files.c */
void esp_window_install_file_actions(GtkWidgetClass *widget_class);
void esp_window_watch_recent(EspWindow *self);

/* Opens the EspOpening that `read` returns on a worker thread; NULL if it was cancelled. Takes
 * `data`. */
void esp_window_open_with(EspWindow *self, GTaskThreadFunc read, gpointer data,
                          GDestroyNotify free_data);

/* window-saving.c */
void esp_window_install_save_actions(GtkWidgetClass *widget_class);
gboolean esp_window_close_request(GtkWindow *window);

/* Calls `proceed`, which drops the document, unless the user would rather keep their work. */
void esp_window_guard_work(EspWindow *self, EspWindowFunc proceed);

/* Ends the search, the lineage and the export, without results. */
void esp_window_abandon_work(EspWindow *self);

/* window-subjects.c */
void esp_window_install_subject_actions(GtkWidgetClass *widget_class);
void esp_window_watch_subjects(EspWindow *self);
void esp_window_open_in_view(EspWindow *self, const char *path); /* does nothing to other files */
void esp_window_show_pipeline(EspWindow *self);
void esp_window_update_demo_banner(EspWindow *self);

/* window-paste.c */
void esp_window_install_paste_actions(GtkWidgetClass *widget_class);

/* Opens a list of files, a texture, or the paths in a text. */
gboolean esp_window_receive(EspWindow *self, const GValue *value);

/* window-recovery.c */
void esp_window_start_autosave(EspWindow *self);

/* window-relink.c */
void esp_window_install_relink_actions(GtkWidgetClass *widget_class);

/* Looks, in the background, for images and masks that are no longer where the document says. */
void esp_window_check_links(EspWindow *self);
/* window-labels.c */
void esp_window_install_label_actions(GtkWidgetClass *widget_class);
void esp_window_watch_labels(EspWindow *self);

/* window-export.c */
void esp_window_install_export_actions(GtkWidgetClass *widget_class);
void esp_window_watch_exporter(EspWindow *self);

/* window-report.c */
void esp_window_install_report_actions(GtkWidgetClass *widget_class);
void esp_window_watch_reports(EspWindow *self);

/* window-evolve.c */
void esp_window_install_evolve_actions(GtkWidgetClass *widget_class);
void esp_window_watch_evolution(EspWindow *self);
void esp_window_update_evolution(EspWindow *self, gboolean can_compute);
void esp_window_update_bench(EspWindow *self);

/* Calls `func` whenever `model` emits `signal`, for as long as the window exists. */
static inline void esp_window_watch(EspWindow *self, gpointer model, const char *signal,
                                    GCallback func) {
  g_signal_connect_object(model, signal, func, self, G_CONNECT_SWAPPED);
}
