/* What main.c needs of the board: the host's files and console, a timer, and the stack's depth. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

/* Negative if it cannot be opened. */
int open_file(const char *name);
/* Non-zero if all the bytes were there. */
int read_file(int file, void *buffer, uint32_t bytes);
void print(const char *text);
void print_number(const char *before, uint32_t number);

uint32_t timer_ticks(void);
/* Under QEMU's -icount every instruction takes the same time, which a known loop measures. */
uint32_t instructions_in(uint64_t ticks);
/* The most bytes of stack in use at any time so far. */
uint32_t peak_stack(void);

#endif
