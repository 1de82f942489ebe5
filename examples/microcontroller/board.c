/* Arm's MPS2 board with the AN386 image, a Cortex-M4 with a floating-point unit. */
#include "board.h"

#define COPROCESSOR_ACCESS (*(volatile uint32_t *)0xE000ED88)
#define TIMER ((volatile uint32_t *)0x40000000)
enum { TIMER_CONTROL, TIMER_VALUE, TIMER_RELOAD };
enum { HOST_OPEN = 1, HOST_PRINT = 4, HOST_READ = 6, HOST_EXIT = 0x18 };
enum { READ_BINARY = 1, SUCCESS = 0x20026, FAILURE = 0x20023 };
enum { UNTOUCHED = 0x5AFEC0DE, KNOWN_TURNS = 1000000 };

/* From memory.ld. */
extern uint32_t data_in_flash[], data_start[], data_end[], bss_end[], stack_end[], stack_top[];
int main(void);
void start(void);

/* Semihosting: a debugger, or here the emulator, does the work. */
static int ask_host(int operation, uintptr_t argument) {
  register int r0 __asm__("r0") = operation;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

int open_file(const char *name) {
  uintptr_t arguments[] = {(uintptr_t)name, READ_BINARY, 0};
  while (name[arguments[2]]) arguments[2]++;
  return ask_host(HOST_OPEN, (uintptr_t)arguments);
}

int read_file(int file, void *buffer, uint32_t bytes) {
  uintptr_t arguments[] = {(uintptr_t)file, (uintptr_t)buffer, bytes};
  return ask_host(HOST_READ, (uintptr_t)arguments) == 0;
}

void print(const char *text) { ask_host(HOST_PRINT, (uintptr_t)text); }

void print_number(const char *before, uint32_t number) {
  char digits[11] = {0}, *first = digits + 10;
  do *--first = (char)('0' + number % 10);
  while (number /= 10);
  print(before);
  print(first);
}

uint32_t timer_ticks(void) { return ~TIMER[TIMER_VALUE]; }

uint32_t instructions_in(uint64_t ticks) {
  uint32_t turns = KNOWN_TURNS;
  const uint32_t before = timer_ticks();
  __asm__ volatile("1: subs %0, #1\n bne 1b" : "+r"(turns) : : "cc");
  return (uint32_t)(ticks * 2 * KNOWN_TURNS / (timer_ticks() - before));
}

uint32_t peak_stack(void) {
  const uint32_t *word = stack_end;
  while (*word == UNTOUCHED) word++;
  return (uint32_t)((uintptr_t)stack_top - (uintptr_t)word);
}

static void fail(void) { ask_host(HOST_EXIT, FAILURE); }

void start(void) {
  volatile uint32_t *word = data_start, *in_use;
  for (const uint32_t *stored = data_in_flash; word < data_end;) *word++ = *stored++;
  while (word < bss_end) *word++ = 0;
  __asm__ volatile("mov %0, sp" : "=r"(in_use));
  for (word = stack_end; word < in_use;) *word++ = UNTOUCHED;

  COPROCESSOR_ACCESS |= 0xFu << 20; /* turns the floating-point unit on */
  __asm__ volatile("dsb\n isb");
  TIMER[TIMER_RELOAD] = TIMER[TIMER_VALUE] = UINT32_MAX;
  TIMER[TIMER_CONTROL] = 1;
  ask_host(HOST_EXIT, main() ? FAILURE : SUCCESS);
}

__attribute__((section(".vectors"), used)) static const struct {
  uint32_t *stack;
  void (*reset)(void), (*non_maskable_interrupt)(void), (*hard_fault)(void);
} vectors = {stack_top, start, fail, fail};
