/* From rows of `elapsed` and a frame to rows of an event and what is going on, all float32. */
#include <stdio.h>
#include <string.h>

#include "m.h"

static m_state state, other;

static void put(int found, const m_event *event) {
  const float row[] = {found ? event->label : -1, event->confidence, event->start, event->end};
  fwrite(row, sizeof row, 1, stdout);
}

int main(void) {
  float row[1 + m_joints * m_coordinates];
  memset(&state, 0xFF, sizeof state);
  m_reset(&state);
  for (long frame = 0; fread(row, sizeof row, 1, stdin) == 1; frame++) {
    m_event event = {0, 0, 0, 0}, now = event, unused;
    put(m_push(&state, row + 1, row[0], &event), &event);
    if (frame % 7 == 0) m_push(&other, row + 1, m_period, &unused); /* must disturb nothing */
    put(m_current(&state, &now), &now);
  }
  return 0;
}
