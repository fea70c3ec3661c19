#include "window/export-dialog.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ops/catalog.h"
#include "widgets.h"
#include "window/dialogs.h"
#include "window/export-preview.h"

struct _EspExportDialog {
  AdwWindow parent_instance;
  AdwWindowTitle *title;
  GtkWidget *accept_button;
  AdwPreferencesGroup *folder_group;
  AdwActionRow *folder_row;
  AdwComboRow *format;
  AdwComboRow *depth;
  GtkStringList *depths;
  GtkWidget *quality_row;
  GtkSpinButton *quality;
  GtkWidget *lossless_row;
  GtkSwitch *lossless;
  GtkWidget *ratio_row;
  GtkSpinButton *ratio;
  GtkSwitch *overlay;
  GtkSwitch *objects;
  GtkSwitch *all_nodes;
  GtkSwitch *resume;
  GtkLabel *refusal;
  EspExportPreview *preview;

  EspDocument *document; /* NULL while the template is being built */
  char *folder;
  EspEstimator *estimator; /* while the dialog is on screen */
};

G_DEFINE_FINAL_TYPE(EspExportDialog, esp_export_dialog, ADW_TYPE_WINDOW)

static guint accepted_signal;

typedef struct {
  const char *name;
  guint depth_count; /* how many of `depths` it offers */
} Format;

/* In the order of the template's list. */
static const Format formats[] = {{"png", 3}, {"tiff", 4}, {"jpeg", 1}, {"jp2", 3},
                                 {"j2k", 3}, {"esb", 3},  {"bmp", 1}};

static const struct {
  guint bits;
  const char *label;
} depths[] = {{0, N_("As the Input")}, {8, N_("8 Bits")}, {16, N_("16 Bits")}, {32, N_("Float")}};

static const Format *get_format(const EspExportDialog *self) {
  return &formats[MIN(adw_combo_row_get_selected(self->format), G_N_ELEMENTS(formats) - 1)];
}

static const EspFormat *get_traits(const Format *format) {
  g_autofree char *name = g_strconcat(".", format->name, NULL);
  return esp_format_for_name(name);
}

const char *esp_export_dialog_get_folder(EspExportDialog *self) {
  return self->folder;
}

static EspExportOptions get_options_for(const EspExportDialog *self, const Format *format) {
  const EspFormat *traits = get_traits(format);
  /* A ratio that is out of sight must not shrink a size in the list. */
  const gboolean has_ratio = traits->has_ratio && get_traits(get_format(self))->has_ratio &&
                             !gtk_switch_get_active(self->lossless);
  const guint depth = adw_combo_row_get_selected(self->depth);
  return (EspExportOptions){
      .format = format->name,
      .save = {.depth = depth < format->depth_count ? depths[depth].bits : 0,
               .quality = traits->lossy ? gtk_spin_button_get_value_as_int(self->quality) : 0,
               .ratio = has_ratio ? round(gtk_spin_button_get_value(self->ratio) * 10) / 10 : 0},
      .overlay = gtk_switch_get_active(self->overlay),
      .objects = gtk_switch_get_active(self->objects),
      .all_nodes = gtk_switch_get_active(self->all_nodes),
      .resume = gtk_switch_get_active(self->resume),
  };
}

EspExportOptions esp_export_dialog_get_options(EspExportDialog *self) {
  return get_options_for(self, get_format(self));
}

static void show_estimates(EspExportDialog *self) {
  esp_export_preview_show(self->preview, self->estimator,
                          GTK_STRING_LIST(adw_combo_row_get_model(self->format)),
                          get_format(self) - formats);
}

static void request_estimates(EspExportDialog *self) {
  EspExportOptions options[G_N_ELEMENTS(formats)];
  for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
    options[i] = get_options_for(self, &formats[i]);
  if (self->estimator != NULL)
    esp_estimator_request(self->estimator, options, get_format(self) - formats);
}

static void drop_estimator(EspExportDialog *self) {
  if (self->estimator == NULL)
    return;
  esp_estimator_stop(self->estimator);
  g_clear_object(&self->estimator);
  esp_export_preview_reset(self->preview, "");
}

/* An export of nothing to nowhere makes the refusals that need no file. */
static void check_choices(EspExportDialog *self) {
  if (self->document == NULL)
    return;
  const EspExportOptions options = esp_export_dialog_get_options(self);
  g_autoptr(GError) error = NULL;
  g_autoptr(EspExport) trial =
      esp_export_new(esp_document_get_graph(self->document), esp_operators(),
                     (const char *const[]){NULL}, NULL, &options, &error);
  esp_label_show_text(self->refusal, trial == NULL ? error->message : NULL);
  gtk_widget_set_sensitive(self->accept_button, trial != NULL && self->folder != NULL);
  request_estimates(self);
}

static void on_format_selected(EspExportDialog *self) {
  if (self->document == NULL)
    return;
  const Format *format = get_format(self);
  const EspFormat *traits = get_traits(format);
  const guint offered = g_list_model_get_n_items(G_LIST_MODEL(self->depths));
  for (guint i = offered; i < format->depth_count; i++)
    gtk_string_list_append(self->depths, _(depths[i].label));
  if (offered > format->depth_count)
    gtk_string_list_splice(self->depths, format->depth_count, offered - format->depth_count, NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->depth), format->depth_count > 1);
  gtk_widget_set_visible(self->quality_row, traits->lossy);
  gtk_widget_set_visible(self->lossless_row, traits->has_ratio);
  gtk_widget_set_visible(self->ratio_row,
                         traits->has_ratio && !gtk_switch_get_active(self->lossless));
  check_choices(self);
}

static void set_folder(GtkWindow *window, const char *const *paths) {
  EspExportDialog *self = ESP_EXPORT_DIALOG(window);
  g_free(self->folder);
  self->folder = g_strdup(paths[0]);
  g_autofree char *name = g_filename_display_name(self->folder);
  adw_action_row_set_subtitle(self->folder_row, name);
  check_choices(self);
  gtk_widget_grab_focus(self->accept_button);
}

static void choose_folder(EspExportDialog *self) {
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, _("Export to a Folder"),
                              _("_Select"), .folder = self->folder};
  esp_choose_files(GTK_WINDOW(self), &chooser, set_folder);
}

static void on_accept(EspExportDialog *self) {
  gtk_spin_button_update(self->quality);
  gtk_spin_button_update(self->ratio);
  gtk_window_close(GTK_WINDOW(self));
  g_signal_emit(self, accepted_signal, 0);
}

EspExportDialog *esp_export_dialog_new(GtkWindow *parent, EspDocument *document) {
  EspExportDialog *self = g_object_new(ESP_TYPE_EXPORT_DIALOG, "transient-for", parent, NULL);
  self->document = g_object_ref(document);
  return self;
}

static gboolean gives_numbers(const EspGraph *graph) {
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  for (guint i = 0; i < outputs->len; i++) {
    const EspOutlet from = ((const EspNode *)outputs->pdata[i])->sources[0];
    if (from.node != NULL && esp_outlet_type(from) == ESP_PORT_NUMBER)
      return TRUE;
  }
  return FALSE;
}

void esp_export_dialog_present(EspExportDialog *self, EspDevice *device) {
  EspLibrary *library = esp_document_get_library(self->document);
  const guint count = esp_library_count(library);
  g_autofree char *images = g_strdup_printf(ngettext("%u image", "%u images", count), count);
  adw_window_title_set_subtitle(self->title, images);
  adw_preferences_group_set_description(self->folder_group,
                                        gives_numbers(esp_document_get_graph(self->document))
                                            ? _("Counts and other numbers go into numbers.csv")
                                            : NULL);
  drop_estimator(self);
  EspImageItem *item = esp_library_get_current(library);
  gtk_widget_set_visible(GTK_WIDGET(self->preview), item != NULL);
  if (item != NULL) {
    self->estimator = esp_estimator_new(device, esp_document_get_graph(self->document),
                                        esp_image_item_get_path(item), G_N_ELEMENTS(formats));
    g_signal_connect_object(self->estimator, "changed", G_CALLBACK(show_estimates), self,
                            G_CONNECT_SWAPPED);
    esp_export_preview_reset(self->preview, esp_image_item_get_name(item));
  }
  on_format_selected(self);
  gtk_window_present(GTK_WINDOW(self));
}

static void esp_export_dialog_dispose(GObject *object) {
  EspExportDialog *self = ESP_EXPORT_DIALOG(object);
  drop_estimator(self);
  g_clear_object(&self->document);
  g_clear_pointer(&self->folder, g_free);
  G_OBJECT_CLASS(esp_export_dialog_parent_class)->dispose(object);
}

static void esp_export_dialog_class_init(EspExportDialogClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_export_dialog_dispose;
  accepted_signal = g_signal_new("accepted", ESP_TYPE_EXPORT_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  g_type_ensure(ESP_TYPE_EXPORT_PREVIEW);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              ESP_RESOURCE("window/export-dialog.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, title);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, folder_group);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, accept_button);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, folder_row);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, format);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, depth);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, depths);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, quality_row);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, quality);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, lossless_row);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, lossless);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, ratio_row);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, ratio);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, preview);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, overlay);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, objects);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, all_nodes);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, resume);
  gtk_widget_class_bind_template_child(widget_class, EspExportDialog, refusal);
  gtk_widget_class_bind_template_callback(widget_class, on_accept);
  gtk_widget_class_bind_template_callback(widget_class, check_choices);
  gtk_widget_class_bind_template_callback(widget_class, choose_folder);
  gtk_widget_class_bind_template_callback(widget_class, drop_estimator);
  gtk_widget_class_bind_template_callback(widget_class, on_format_selected);
}

static void esp_export_dialog_init(EspExportDialog *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_spin_button_set_value(self->quality, ESP_DEFAULT_QUALITY);
}
