/* Small pictures of results, so that only those cross to the host. */
#include "graph/spread.cl"

/* Each pixel is the mean of a grid of samples from its cell of the input. The argument is the
 * grid's side, which is 1 for labels, since those cannot be averaged. */
TILE_KERNEL(shrink_to_thumbnail) {
  const Work work = FIND_TILE();
  const EspFrame from = source_frame(&work);
  global const float *source = input(&work, 0) + from.offset;
  global float *result = output_plane(&work);
  const int side = (int)argument(&work, 0);
  const float weight = 1.0f / (float)(side * side);
  const float across = (float)from.width / (float)(work.width * side);
  const float down = (float)from.height / (float)(work.height * side);
  for (int y = work.top + ITEM_Y; y < work.bottom; y += GROUP_HEIGHT) {
    for (int x = work.left + ITEM_X; x < work.right; x += GROUP_WIDTH) {
      float mean = 0.0f;
      for (int v = y * side; v < (y + 1) * side; v++) {
        const uint row = LESSER((uint)(((float)v + 0.5f) * down), from.height - 1);
        for (int u = x * side; u < (x + 1) * side; u++) {
          const uint column = LESSER((uint)(((float)u + 0.5f) * across), from.width - 1);
          mean += weight * source[row * from.pitch + column];
        }
      }
      result[y * work.pitch + x] = mean;
    }
  }
}
