/* SPDX-License-Identifier: GPL-2.0 */
/* The module through its ioctls alone. Unless it returns an error, a helper fails the test. */
#ifndef RAW_H
#define RAW_H

#include <perfctr_abi.h>
#include <sys/syscall.h>

#include "harness.h"

#define BOTH_MODES (PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL)

#define RAW_EVENT(type_, config_, flags_) \
	((struct perfctr_event){ .type = type_, .flags = flags_, .code[0].config = config_ })
#define USER_EVENT(generic) RAW_EVENT(PERFCTR_TYPE_GENERIC, generic, PERFCTR_EVENT_USER)
#define USER_INSTRUCTIONS USER_EVENT(PERFCTR_INSTRUCTIONS)
#define USER_BRANCHES USER_EVENT(PERFCTR_BRANCHES)
#define USER_BRANCH_MISSES USER_EVENT(PERFCTR_BRANCH_MISSES)
#define SOFTWARE_EVENT(software) RAW_EVENT(PERFCTR_TYPE_SOFTWARE, software, BOTH_MODES)

/* A request for the calling thread. Its events live as long as the enclosing block. */
#define RAW_CONFIG(...)                                     \
	raw_config((struct perfctr_event[]){ __VA_ARGS__ }, \
		   ARRAY_SIZE(((struct perfctr_event[]){ __VA_ARGS__ })))
struct perfctr_config raw_config(const struct perfctr_event *events, unsigned int nr_events);

int raw_open(void);
int raw_ioctl(int fd, unsigned long request, void *argument); /* 0 or -errno */
struct perfctr_info raw_info(uint32_t flags);

/* A new set, stopped. */
#define raw_create(config) raw_create_at(__FILE__, __LINE__, config)
#define RAW_SELF(...) raw_create(RAW_CONFIG(__VA_ARGS__))
int raw_create_at(const char *file, int line, struct perfctr_config config);

/* Configuring a new set must fail in this way. Returns the refusal, for its event and detail. */
#define assert_refused(config, error, reason) \
	assert_refused_at(__FILE__, __LINE__, config, error, reason)
struct perfctr_refusal assert_refused_at(const char *file, int line, struct perfctr_config config,
					 int error, enum perfctr_reason reason);

void raw_start(int fd);
void raw_stop(int fd);
void raw_reset(int fd);
bool raw_is_shared(int fd);
struct perfctr_snapshot raw_read(int fd);
uint64_t raw_value(int fd, unsigned int event);
const volatile struct perfctr_state *raw_map_state(int fd);

struct raw_rows {
	unsigned int nr_rows;
	unsigned int nr_events;
	struct perfctr_row *row;
	struct perfctr_value *value; /* value[row * nr_events + event] */
	uint64_t lost_records;
};

struct raw_rows raw_read_rows(int fd, enum perfctr_split split);

/*
 * Starts the set, executes exactly this many user instructions, and stops it. The number is even
 * and above 4. RAW_LOOP_BRANCHES of them are jumps; real CPUs count the system call as one more.
 */
void raw_count_loop(int fd, unsigned long instructions);
#define RAW_LOOP_BRANCHES(instructions) (((instructions)-4) / 2)

#endif
