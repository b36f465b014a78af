/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the unit and the system tests share. Each test runs in a process of its own.
 *
 * A ck_assert that passes still makes a system call: keep them out of measured code.
 */
#ifndef HARNESS_H
#define HARNESS_H

#include <check.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif
#define PRINTF_LIKE(n) __attribute__((format(printf, n, (n) + 1)))

/*
 * TEST(name, "tags") { ... } defines a test and registers it. Its suite is named after the file.
 * TEST_LOOP runs the body as `rounds` tests, with _i counting from 0. Spaces separate the tags:
 *
 *	cpu		worth repeating on every CPU model, and quick
 *	slow		only in `make test-all`, and given more time
 *	parallel	wants CPUs that really run at once
 *	smp4		needs four CPUs
 *	smt		needs sibling threads
 *	suspend		suspends the machine
 *	lockdown	locks the kernel down, and so needs a guest of its own
 *	icount		in the rig, needs --icount
 *	kvm		needs AMD's SVM
 *	kexec		replaces the kernel, and so needs a guest of its own, with --kexec
 */
struct test {
	const TTest *body;
	const char *tags;
	int rounds;
	struct test *next;
};

void register_test(struct test *test);

#define TEST_LOOP(name, tags, rounds)                                               \
	static void name##_fn(int _i);                                              \
	static void __attribute__((constructor)) name##_register(void)              \
	{                                                                           \
		static const TTest body = { #name, name##_fn, __FILE__, __LINE__ }; \
		static struct test test = { &body, tags, rounds, NULL };            \
		register_test(&test);                                               \
	}                                                                           \
	static void name##_fn(int _i __attribute__((unused)))

#define TEST(name, tags) TEST_LOOP(name, tags, 1)

/* Ends the test, which is counted as skipped. */
void skip(const char *reason, ...) PRINTF_LIKE(1) __attribute__((noreturn));

/* Strings from this header's functions live until the test ends; nobody frees them. */
char *format(const char *fmt, ...) PRINTF_LIKE(1);

#define assert_contains(text, part) assert_contains_at(__FILE__, __LINE__, text, part)
void assert_contains_at(const char *file, int line, const char *text, const char *part);

/* Files */

char *read_file(const char *path);
void write_file(const char *path, const char *text);
int try_write_file(const char *path, const char *text); /* 0 or -errno */

/* A path in a directory that any user may write to, and that is removed after the test. */
char *temp_path(const char *name);

char *build_path(const char *relative); /* "lib/libperfctr.so" */
char *workload_path(const char *name);
char *example_path(const char *name);
char *tool_path(void);

/* Changes to the machine. Root undoes them in reverse order, however the test ends. */

void set_setting(const char *path, const char *value); /* a file in /sys or /proc/sys */
void undo_with(const char *shell_command);
void set_cpu_online(int cpu, bool online);

#define LEASE_PARAMETER "/sys/module/perfctr/parameters/lease"
#define LOAD_MODULE "modprobe perfctr && udevadm settle" /* udev gives the device its group */

/* The NMI watchdog is off when a test starts. */

#define WATCHDOG "/proc/sys/kernel/nmi_watchdog"
void set_watchdog(bool on); /* skips the test if it can't be switched on */
bool watchdog_is_on(void);
bool watchdog_is_paused(void); /* by the module, as the kernel's log tells root */
bool await_end_of_pause(void); /* false if the module doesn't restore it in a minute */

/* Commands */

struct command {
	pid_t pid;
	int status; /* as a shell gives it: 128 + N after signal N */
	char *out;
	char *err;
	int out_fd;
	int err_fd;
};

/* argv[0] is looked up in PATH. Standard input holds `input`, or nothing if that is NULL. */
struct command start_command(const char *const argv[], const char *input);
void finish_command(struct command *command);
struct command run_command(const char *const argv[], const char *input);

#define ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define RUN(...) run_command(ARGV(__VA_ARGS__), NULL)
#define RUN_TOOL(...) RUN(tool_path(), __VA_ARGS__)
#define RUN_OK(...) assert_status(RUN(__VA_ARGS__), 0)

/* Shows the command's output if its status is another, and returns the command. */
#define assert_status(command, status) assert_status_at(__FILE__, __LINE__, command, status)
struct command assert_status_at(const char *file, int line, struct command command, int status);

int wait_status(pid_t child); /* reaps it; the status is as a shell gives it */

/* The machine */

bool in_rig(void);
bool is_amd(void);
int online_cpus(void);
void pin_to_cpu(int cpu); /* the calling thread */
void unpin(void);

bool kernel_is_realtime(void);

/* Each skips the test unless the machine has it. */
void need_rig(const char *why);
void need_root(void);
void need_cpus(int count); /* CPUs 0 to count - 1, online */
void need_program(const char *name);
void need_pmu(void); /* one that works */
void need_no_pmu(void);
void need_direct(
	const char *lack);  /* a PMU in direct mode; else skips: "shared mode has no LACK" */
bool in_shared_mode(void);  /* whether a new set would be shared */
void need_msr_driver(void); /* and root, for the next two */

uint64_t msr_read(int cpu, uint32_t msr);
void msr_write(int cpu, uint32_t msr, uint64_t value);

/* For good: an ordinary user with no capability, in or out of the device's group. */
#define TEST_UID 61000
void become_member(void);
void become_outsider(void);
void become_user(uid_t uid, bool member);

/*
 * A count of instructions or branches. The rig must match it. Real CPUs count about one more for
 * each interrupt and fault, so there it may be above by as many as the test has seen.
 */
#define assert_count(actual, expected) \
	assert_count_at(__FILE__, __LINE__, #actual, actual, expected, expected)
#define assert_count_between(actual, least, most) \
	assert_count_at(__FILE__, __LINE__, #actual, actual, least, most)
void assert_count_at(const char *file, int line, const char *what, uint64_t actual, uint64_t least,
		     uint64_t most);

/* Any other figure, with the same bounds everywhere. */
#define assert_between(actual, least, most) \
	assert_between_at(__FILE__, __LINE__, #actual, actual, least, most)
void assert_between_at(const char *file, int line, const char *what, uint64_t actual,
		       uint64_t least, uint64_t most);

/* Executes this many user instructions, an even number above 0. Half of them are branches. */
static inline __attribute__((always_inline)) void spin(unsigned long instructions)
{
	asm volatile("1: sub $2, %0; jnz 1b" : "+r"(instructions) : : "cc", "memory");
}

#endif
