/* The brush, the eraser, the fill and the list of classes. While the panel is visible, it turns
 * what is traced in a view into strokes on the previewer's sheet. */
#pragma once

#include "preview/image-view.h"

typedef enum {
  ESP_TOOL_BRUSH,
  ESP_TOOL_ERASER,
  ESP_TOOL_FILL,
  ESP_TOOL_COUNT,
} EspTool;

#define ESP_TYPE_PAINT_TOOLS (esp_paint_tools_get_type())
G_DECLARE_FINAL_TYPE(EspPaintTools, esp_paint_tools, ESP, PAINT_TOOLS, GtkBox)

/* Call once, before the panel is shown. `view` lives as long as the panel. */
void esp_paint_tools_attach(EspPaintTools *self, EspImageView *view, EspPreviewer *previewer);

void esp_paint_tools_choose(EspPaintTools *self, EspTool tool);
void esp_paint_tools_next_class(EspPaintTools *self);
void esp_paint_tools_rename_class(EspPaintTools *self);
void esp_paint_tools_resize_brush(EspPaintTools *self, gboolean larger);

/* Whether the current image, its frame and its strokes have all arrived. */
gboolean esp_paint_tools_is_ready(EspPaintTools *self);
