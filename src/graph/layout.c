#include "graph/layout.h"

#include <math.h>

#define ROW_GAP (2 * ESP_FRAME_PADDING + ESP_FRAME_TITLE_HEIGHT + 10)
#define BLOCK_GAP 96.0f
#define TABLE_ASPECT 2.0f /* the canvas is about twice as wide as it is high */
#define PAGE_ASPECT 2.6f

typedef struct Block Block;

/* What the layout knows of one node. */
typedef struct Cell {
  EspNode *node;
  struct Cell *sources[ESP_MAX_SOCKETS];
  struct Cell *leader; /* union-find: cells with one leader form a part of the graph */
  Block *block;
  gboolean follows_group; /* it is in a group, or a group feeds it */
  guint column;           /* within the block, counted from the right */
  guint farthest;         /* the lowest column of a cell that it feeds */
  float wish;             /* the height at which it would face the topmost cell that it feeds */
} Cell;

/* Nodes that are arranged together and then moved as one. */
struct Block {
  GPtrArray *cells; /* each after its sources */
  float width;
  float height;
};

static Block *block_new(void) {
  Block *block = g_new0(Block, 1);
  block->cells = g_ptr_array_new();
  return block;
}

static void block_free(Block *block) {
  g_ptr_array_unref(block->cells);
  g_free(block);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Block, block_free)

static Cell *source_in_block(const Cell *cell, guint socket) {
  Cell *source = cell->sources[socket];
  return source != NULL && source->block == cell->block ? source : NULL;
}

/* Puts each cell as far to the right as the cells that it feeds allow. Returns the number of
 * columns. */
static guint assign_columns(const Block *block) {
  guint columns = 0;
  for (guint i = block->cells->len; i-- > 0;) {
    const Cell *cell = block->cells->pdata[i];
    columns = MAX(columns, cell->column + 1);
    for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++) {
      Cell *source = source_in_block(cell, socket);
      if (source != NULL) {
        source->column = MAX(source->column, cell->column + 1);
        source->farthest = MIN(source->farthest, cell->column);
      }
    }
  }
  return columns;
}

static int compare_cells(gconstpointer a, gconstpointer b) {
  const Cell *first = *(Cell *const *)a;
  const Cell *second = *(Cell *const *)b;
  return (first->wish > second->wish) - (first->wish < second->wish);
}

/* Stacks one column. `bottoms` holds where the stack of each column ends. */
static void stack_column(const Block *block, guint column, float *bottoms) {
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  for (guint i = 0; i < block->cells->len; i++) {
    Cell *cell = block->cells->pdata[i];
    if (cell->column == column)
      g_ptr_array_add(stack, cell);
  }
  g_ptr_array_sort(stack, compare_cells);

  for (guint i = 0; i < stack->len; i++) {
    const Cell *cell = stack->pdata[i];
    float y = fmaxf(bottoms[column], column == 0 ? 0 : floorf(cell->wish));
    /* A wire that skips a column would vanish behind the node there, unless it starts lower. */
    if (column > 1 && cell->farthest < column - 1)
      y = fmaxf(y, bottoms[column - 1] - ESP_STACK_GAP);
    cell->node->y = y;
    bottoms[column] = y + esp_layout_node_box(cell->node).height + ESP_STACK_GAP;
    for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++) {
      Cell *source = source_in_block(cell, socket);
      /* The fraction keeps sources in the order of their sockets, so their wires do not cross. */
      if (source != NULL)
        source->wish = fminf(source->wish, y + (float)socket / ESP_MAX_SOCKETS);
    }
  }
}

/* Arranges the block with its corner at the origin. */
static void arrange_block(Block *block) {
  const guint columns = assign_columns(block);
  if (columns == 0)
    return;
  g_autofree float *bottoms = g_new0(float, columns);
  for (guint column = 0; column < columns; column++) {
    stack_column(block, column, bottoms);
    block->height = fmaxf(block->height, bottoms[column] - ESP_STACK_GAP);
  }
  block->width = (float)columns * ESP_COLUMN_PITCH - ESP_NODE_GAP;
  for (guint i = 0; i < block->cells->len; i++) {
    const Cell *cell = block->cells->pdata[i];
    cell->node->x = (float)(columns - 1 - cell->column) * ESP_COLUMN_PITCH;
  }
}

static void move_block(const Block *block, float x, float y) {
  for (guint i = 0; i < block->cells->len; i++) {
    EspNode *node = ((Cell *)block->cells->pdata[i])->node;
    node->x += x;
    node->y += y;
    node->placed = TRUE;
  }
}

/* The size of the rows from `first` on, `count` at most, when they are stacked. */
static EspBox measure_rows(const GPtrArray *rows, guint first, guint count) {
  EspBox box = {.height = -ROW_GAP};
  for (guint i = first; i < MIN(first + count, rows->len); i++) {
    const Block *row = rows->pdata[i];
    box.width = fmaxf(box.width, row->width);
    box.height += row->height + ROW_GAP;
  }
  return box;
}

/* The number of rows to a column with which the whole can be shown largest. */
static guint choose_column_length(const GPtrArray *rows, float other_width) {
  guint best = rows->len;
  float best_extent = INFINITY;
  for (guint length = rows->len; length > 0; length--) {
    float width = other_width;
    float height = 0;
    for (guint first = 0; first < rows->len; first += length) {
      const EspBox column = measure_rows(rows, first, length);
      width += column.width + BLOCK_GAP;
      height = fmaxf(height, column.height);
    }
    const float extent = fmaxf(width, height * TABLE_ASPECT);
    if (extent < best_extent) {
      best_extent = extent;
      best = length;
    }
  }
  return best;
}

static gboolean is_collapsed(const Block *row) {
  return ((const Cell *)row->cells->pdata[0])->node->collapsed;
}

/* Places collapsed groups like words on a page, and returns where they end. */
static float place_boxes(const Block *head, const GPtrArray *rows, const Block *tail, float top) {
  const float pitch = ESP_GROUP_HEIGHT + ESP_NODE_GAP;
  const float others = head->width + tail->width + 2 * ESP_NODE_GAP;
  guint across = rows->len;
  for (guint lines = 2; across > 1; lines++) {
    const guint fewer = (rows->len + lines - 1) / lines;
    if (others + (float)fewer * ESP_COLUMN_PITCH < (float)lines * pitch * PAGE_ASPECT)
      break;
    across = fewer;
  }
  move_block(head, 0, top);
  const float left = head->cells->len > 0 ? head->width + ESP_NODE_GAP : 0;
  float x = left;
  float y = top;
  for (guint i = 0; i < rows->len; i++) {
    const guint line = i / across;
    x = left + (float)(i % across) * ESP_COLUMN_PITCH;
    y = top + (float)line * pitch;
    move_block(rows->pdata[i], x, y);
  }
  move_block(tail, x + ESP_COLUMN_PITCH, y);
  return fmaxf(top + head->height, y + fmaxf(ESP_GROUP_HEIGHT, tail->height));
}

/* Places arranged blocks from `top` down, and returns where they end. */
static float place_blocks(const Block *head, const GPtrArray *rows, const Block *tail, float top) {
  move_block(head, 0, top);
  float bottom = top + head->height;
  float x = head->cells->len > 0 ? head->width + BLOCK_GAP : 0;
  float last_y = top;
  const guint length = choose_column_length(rows, head->width + tail->width);
  for (guint first = 0; first < rows->len; first += length) {
    const EspBox column = measure_rows(rows, first, length);
    float y = top;
    for (guint i = first; i < MIN(first + length, rows->len); i++) {
      const Block *row = rows->pdata[i];
      move_block(row, x + column.width - row->width, y);
      last_y = y;
      y += row->height + ROW_GAP;
    }
    x += column.width + BLOCK_GAP;
    bottom = fmaxf(bottom, top + column.height);
  }
  move_block(tail, x, last_y);
  return fmaxf(bottom, last_y + tail->height);
}

static Cell *find_leader(Cell *cell) {
  while (cell->leader != cell) {
    cell->leader = cell->leader->leader;
    cell = cell->leader;
  }
  return cell;
}

static void join(Cell *a, Cell *b) {
  Cell *first = find_leader(a);
  Cell *second = find_leader(b);
  MAX(first, second)->leader = MIN(first, second);
}

/* Places the part of the graph that `leader` leads from `top` down, and returns where it ends. */
static float place_part(Cell *leader, const Cell *end, float top) {
  g_autoptr(Block) head = block_new();
  g_autoptr(Block) tail = block_new();
  g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)block_free);
  g_autoptr(GHashTable) row_of_group = g_hash_table_new(g_str_hash, g_str_equal);
  for (Cell *cell = leader; cell < end; cell++) {
    if (find_leader(cell) != leader)
      continue;
    char *group = cell->node->group;
    if (group == NULL)
      cell->block = cell->follows_group ? tail : head;
    else
      cell->block = g_hash_table_lookup(row_of_group, group);
    if (cell->block == NULL) {
      cell->block = block_new();
      g_ptr_array_add(rows, cell->block);
      g_hash_table_insert(row_of_group, group, cell->block);
    }
    g_ptr_array_add(cell->block->cells, cell);
  }
  arrange_block(head);
  arrange_block(tail);
  gboolean only_boxes = rows->len > 0;
  for (guint i = 0; i < rows->len; i++) {
    Block *row = rows->pdata[i];
    arrange_block(row);
    only_boxes &= is_collapsed(row);
    if (is_collapsed(row))
      *row = (Block){row->cells, ESP_NODE_WIDTH, ESP_GROUP_HEIGHT};
  }
  return (only_boxes ? place_boxes : place_blocks)(head, rows, tail, top);
}

/* A cell for each node of `order`, which has each node after its sources. */
static Cell *make_cells(const GPtrArray *order) {
  Cell *cells = g_new0(Cell, order->len);
  g_autoptr(GHashTable) cell_of_node = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) cell_of_group = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < order->len; i++) {
    EspNode *node = order->pdata[i];
    Cell *cell = &cells[i];
    *cell = (Cell){.node = node, .leader = cell, .farthest = G_MAXUINT, .wish = INFINITY};
    g_hash_table_insert(cell_of_node, node, cell);
    for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++) {
      Cell *source = g_hash_table_lookup(cell_of_node, node->sources[socket].node);
      cell->sources[socket] = source;
      if (source != NULL) {
        cell->follows_group |= source->follows_group;
        join(cell, source);
      }
    }
    if (node->group != NULL) {
      Cell *fellow = g_hash_table_lookup(cell_of_group, node->group);
      if (fellow != NULL)
        join(cell, fellow);
      g_hash_table_insert(cell_of_group, node->group, cell);
      cell->follows_group = TRUE;
    }
  }
  return cells;
}

void esp_layout_graph(EspGraph *graph) {
  g_autoptr(GPtrArray) order = esp_graph_sort_all(graph);
  g_autofree Cell *cells = make_cells(order);
  float top = 0;
  for (guint i = 0; i < order->len; i++) {
    if (find_leader(&cells[i]) == &cells[i])
      top = place_part(&cells[i], cells + order->len, top) + BLOCK_GAP;
  }
}
