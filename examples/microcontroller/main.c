/* Pushes a recording through a recogniser, and prints its events and what they cost.
   On a device, read_frame would ask the sensor. */
#include "board.h"
#include "model.h"

static model_state track;
static struct {
  float elapsed, points[model_joints * model_coordinates];
} frame;

static int read_frame(int file) { return read_file(file, &frame, sizeof frame); }

static void print_event(uint32_t frames, const model_event *event) {
  /* Whole numbers, because printf with floats would take 20 kB of flash. */
  print_number("event frame=", frames);
  print_number(" label=", (uint32_t)event->label);
  print_number(" permille=", (uint32_t)(1000 * event->confidence + 0.5f));
  print_number(" start_ms=", (uint32_t)(1000 * event->start + 0.5f));
  print_number(" end_ms=", (uint32_t)(1000 * event->end + 0.5f));
  print(" ");
  print(model_labels[event->label]);
  print("\n");
}

int main(void) {
  const int file = open_file("frames.bin");
  uint64_t ticks = 0;
  uint32_t frames = 0, longest = 0;
  if (file < 0) return 1;

  model_reset(&track);
  for (; read_frame(file); frames++) {
    model_event event;
    const uint32_t before = timer_ticks();
    const int found = model_push(&track, frame.points, frame.elapsed, &event);
    const uint32_t spent = timer_ticks() - before;
    ticks += spent;
    if (spent > longest) longest = spent;
    if (found) print_event(frames, &event);
  }
  if (!frames) return 1;

  print_number("cost mean=", instructions_in(ticks / frames));
  print_number(" longest=", instructions_in(longest));
  print_number(" stack=", peak_stack());
  print("\n");
  return 0;
}
