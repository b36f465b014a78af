/* SPDX-License-Identifier: GPL-2.0 */
/* Requests and measurements that several of the module's suites use. */
#ifndef PROBES_H
#define PROBES_H

#include "raw.h"

#define LOOP 100000			  /* instructions, where any number would do */
#define TICKS SOFTWARE_EVENT(PERFCTR_TSC) /* an event that anyone can count on any machine */

/* Retired instructions on Intel and AMD alike. Intel may count it on a fixed counter. */
#define RAW_INSTRUCTIONS RAW_EVENT(PERFCTR_TYPE_RAW, 0xc0, PERFCTR_EVENT_USER)

/* The rig's own event, which wraps a counter of any width every RIG_WRAP instructions. */
#define RIG_FAST_EVENT RAW_EVENT(PERFCTR_TYPE_RAW, 0xffbf, PERFCTR_EVENT_USER)
#define RIG_WRAP (1ULL << 26)
uint64_t rig_fast_rate(void); /* per instruction; skips the test on hardware */

/* The same request for another target. The mask is of CPUs 0 to 63, and 0 means every CPU. */
struct perfctr_config on_thread(pid_t tid, uint32_t flags, struct perfctr_config config);
struct perfctr_config on_process(pid_t pid, uint32_t flags, struct perfctr_config config);
struct perfctr_config on_cpus(uint64_t mask, struct perfctr_config config);
struct perfctr_config with_flags(uint32_t flags, struct perfctr_config config);
struct perfctr_config direct(struct perfctr_config config); /* demands direct mode */
struct perfctr_config copies_of(struct perfctr_event event, unsigned int count);

/* The general counters of the core type that has fewest. Branches need one of them each. */
unsigned int general_counters(void);

/* A new set counts a loop exactly. */
void assert_module_counts(void);

/* The kernel's perf_event, for the calling thread. Returns a descriptor or -errno. */
int perf_open(uint32_t type, uint64_t config, bool user_only);
uint64_t perf_value(int fd);
void assert_perf_counts(void);
void assert_watchdog_has_a_counter(void); /* with no set open; it leaves lease=idle */

/* The ABI header's protocol. Returns whether the page served, and the ioctl was not needed. */
bool read_state(int fd, const volatile struct perfctr_state *state,
		struct perfctr_snapshot *snapshot);
uint64_t read_counter(uint32_t index);
bool rdpmc_is_allowed(void); /* tries it, in the calling thread */

unsigned int row_of(struct raw_rows rows, int id); /* the index of a CPU's or a thread's row */
bool has_hung_up(int fd, int timeout_ms);
void *at_end_of_page(size_t size); /* zeroed bytes, with an inaccessible page right behind them */
uint64_t monotonic_ns(void);
bool on_debug_kernel(void);
long context_switches(void); /* the calling thread's so far */

/* The kernel's unreclaimable memory. Since it is freed late, the assertion waits for it. */
long kernel_kib(void);
void assert_kernel_kib_falls_to(long most);

#endif
