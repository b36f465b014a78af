/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arguments of record's flags, in perf's syntax. Each function exits on a wrong one. */
#ifndef ARGUMENTS_H
#define ARGUMENTS_H

#include <time.h>

#include "record.h"

/* Whether the text is this word, in any letter case and with any spaces around it. */
bool is_word(const char *text, const char *word);

/* Bytes, or a number with B, K, M or G. */
uint64_t parse_size(const char *option, const char *text);

unsigned int parse_pages(const char *text);
uint32_t parse_stack_size(const char *option, const char *text);
void parse_call_graph(const char *option, const char *text, struct call_graph *graph);

/* What -g means: frame pointers, unless perf's configuration says otherwise. */
struct call_graph configured_call_graph(void);

/* NULL stands for all of them. "?" lists them, and exits. */
uint64_t parse_registers(const char *list);

clockid_t parse_clock(const char *text);

/* The ABI's number for a clock that parse_clock() gave. */
enum perfctr_clock clock_in_abi(clockid_t clock);

/* Returns whether sampling is off at the start. */
bool parse_delay(const char *text, struct delay *delay);

unsigned int parse_synth(const char *list);

/* `text` may be NULL. */
void parse_switch_output(const char *text, struct switch_output *when);

#endif
