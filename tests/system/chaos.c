// SPDX-License-Identifier: GPL-2.0
/* Worker processes whose threads make random calls on descriptors that they share. */
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "actors.h"
#include "chaos.h"

#define PAGE 4096
#define SLOTS 3
#define ROOM (16 * PAGE)
#define KMEMLEAK "/sys/kernel/debug/kmemleak"

/* A thread's own. Its `room` lies between unmapped pages, so that overlong output faults. */
struct player {
	struct dice dice;
	struct chaos *chaos;
	char *room;
	char *map;
	size_t map_size;
	bool map_is_ring;
	bool ring_is_sound; /* nobody has garbled its tail */
};

static int slots[SLOTS] = { -1, -1, -1 };
static const char *short_program;

#define tally(player, field) __atomic_add_fetch(&(player)->chaos->field, 1, __ATOMIC_RELAXED)

/* libcheck's assertions aren't for threads, nor for processes that get killed. */
static void demand(bool holds, const char *what, long value)
{
	if (holds)
		return;
	dprintf(STDERR_FILENO, "a worker found %s: %ld\n", what, value);
	_exit(1);
}

static int some_fd(struct player *player)
{
	return __atomic_load_n(&slots[roll(&player->dice, SLOTS)], __ATOMIC_RELAXED);
}

static int call(struct player *player, int fd, unsigned long request, void *argument)
{
	int result = ioctl(fd, request, argument);

	tally(player, calls);
	if (result == 1 && (request == PERFCTR_COUNTS_CALLER || request == PERFCTR_IS_SHARED))
		return 0;
	demand(result == 0 || (result == -1 && errno <= EHWPOISON), "an odd result", errno);
	return result ? -errno : 0;
}

static void *in_room(struct player *player, const void *from, size_t size)
{
	return memcpy(player->room + ROOM - size, from, size);
}

static void unmap(struct player *player)
{
	if (player->map)
		munmap(player->map, player->map_size);
	player->map = NULL;
}

static void map(struct player *player, int fd)
{
	struct dice *dice = &player->dice;
	uint32_t shape[3] = { 1, 0, PROT_READ }; /* pages, offset in pages, protection */

	unmap(player);
	if (chance(dice, 70)) {
		shape[0] = 1 + (1 << roll(dice, 3));
		shape[1] = 1 + (chance(dice, 50) ? 0 : sched_getcpu());
		shape[2] |= PROT_WRITE;
	}
	garble(dice, shape, 2 * sizeof(*shape));
	player->map_size = (size_t)(shape[0] % 1024) * PAGE;
	player->map_is_ring = shape[1] && shape[2] & PROT_WRITE;
	player->map = mmap(NULL, player->map_size, shape[2], MAP_SHARED, fd,
			   (off_t)shape[1] * PAGE);
	if (player->map == MAP_FAILED)
		player->map = NULL;
	tally(player, calls);
}

static void close_one(struct player *player)
{
	int fd = __atomic_exchange_n(&slots[roll(&player->dice, SLOTS)], -1, __ATOMIC_RELAXED);

	unmap(player);
	if (fd >= 0)
		close(fd);
}

static void control(struct player *player)
{
	static const unsigned long requests[] = {
		PERFCTR_START,	PERFCTR_START,	       PERFCTR_START, PERFCTR_STOP,
		PERFCTR_STOP,	PERFCTR_RESET,	       PERFCTR_RESET, PERFCTR_REARM,
		PERFCTR_DETACH, PERFCTR_COUNTS_CALLER, _IO('x', 1),   PERFCTR_IS_SHARED,
	};

	call(player, some_fd(player), requests[roll(&player->dice, ARRAY_SIZE(requests))], NULL);
}

static void read_snapshot(struct player *player)
{
	struct perfctr_snapshot *snapshot = (void *)player->room;

	if (chance(&player->dice, player->chaos->garble_percent))
		snapshot = (void *)(player->room + ROOM - 8 * roll(&player->dice, 4));
	if (call(player, some_fd(player), PERFCTR_READ, snapshot))
		return;

	/* No event gets anywhere near this, so it would be a counter's sign or width gone wrong. */
	for (unsigned int i = 0; i < snapshot->stamp.nr_events; i++)
		demand(snapshot->value[i] < 1ULL << 62, "a negative value", snapshot->value[i]);
}

static void read_rows(struct player *player)
{
	struct perfctr_rows rows = {
		.size = sizeof(rows),
		.split = roll(&player->dice, 3),
		.row_size = sizeof(struct perfctr_row),
		.value_size = sizeof(struct perfctr_value),
		.nr_rows = roll(&player->dice, 12),
	};

	garble(&player->dice, &rows, sizeof(rows));
	rows.rows = (uintptr_t)player->room;
	rows.values = (uintptr_t)player->room + PAGE;
	call(player, some_fd(player), PERFCTR_READ_ROWS, in_room(player, &rows, sizeof(rows)));
}

static void set_period(struct player *player)
{
	struct perfctr_period period = { sizeof(period), roll(&player->dice, 3),
					 random_period(&player->dice) };

	garble(&player->dice, &period, sizeof(period));
	call(player, some_fd(player), PERFCTR_SET_PERIOD, in_room(player, &period, sizeof(period)));
}

static void make_rings(struct player *player)
{
	struct perfctr_rings rings = { sizeof(rings), 1 << roll(&player->dice, 3) };

	garble(&player->dice, &rings, sizeof(rings));
	/* Root has no limit, and large rings would use up the guest's memory. */
	if (rings.pages <= PERFCTR_MAX_RING_PAGES)
		rings.pages %= 1024;
	call(player, some_fd(player), PERFCTR_MAKE_RINGS, in_room(player, &rings, sizeof(rings)));
}

static void change_cgroups(struct player *player)
{
	int root = open("/sys/fs/cgroup", O_RDONLY | O_CLOEXEC);

	if (chance(&player->dice, 70))
		ioctl(some_fd(player), PERFCTR_ADD_CGROUP,
		      chance(&player->dice, 90) ? root : some_fd(player));
	else
		ioctl(some_fd(player), PERFCTR_REMOVE_CGROUP, roll(&player->dice, 3));
	tally(player, calls);
	close(root);
}

static void ask_info(struct player *player)
{
	struct perfctr_info info = { sizeof(info), .flags = roll(&player->dice, 2) };

	garble(&player->dice, &info, 2 * sizeof(uint32_t));
	call(player, some_fd(player), PERFCTR_INFO, in_room(player, &info, sizeof(info)));
}

static void poll_one(struct player *player)
{
	poll(&(struct pollfd){ .fd = some_fd(player), .events = POLLIN }, 1,
	     roll(&player->dice, 2));
	tally(player, calls);
}

static void map_one(struct player *player)
{
	map(player, some_fd(player));
}

static bool is_written_by_module(uint32_t record_type)
{
	return (record_type >= PERF_RECORD_LOST && record_type <= PERF_RECORD_MMAP2) ||
	       record_type == PERF_RECORD_SWITCH || record_type == PERF_RECORD_SWITCH_CPU_WIDE;
}

/* Records are only checked where this is the ring's one reader, and an honest one. */
static void use_mapping(struct player *player)
{
	struct perfctr_ring_control *control = (void *)player->map;
	uint64_t head, tail;

	if (!player->map)
		return;
	if (!player->map_is_ring) {
		madvise(player->map, PAGE, MADV_DONTNEED);
		demand(((volatile struct perfctr_state *)player->map)->mode <= PERFCTR_MODE_MIXED,
		       "an unknown mode", 0);
		return;
	}
	head = __atomic_load_n(&control->head, __ATOMIC_ACQUIRE);
	for (tail = control->tail; player->ring_is_sound && tail != head; tally(player, records)) {
		const struct perf_event_header *header =
			(void *)(player->map + PAGE + tail % (player->map_size - PAGE));

		demand(header->size >= 8 && !(header->size % 8) && header->size <= head - tail,
		       "a record's size", header->size);
		demand(is_written_by_module(header->type), "a record's type", header->type);
		tail += header->size;
	}
	if (!player->ring_is_sound)
		garble(&player->dice, &head, sizeof(head));
	__atomic_store_n(&control->tail, head, __ATOMIC_RELEASE);
}

static void work(struct player *player)
{
	madvise(player->room, ROOM, MADV_DONTNEED);
	memset(player->room, 0, 4 * PAGE);
	munmap(mmap(NULL, PAGE, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), PAGE);
	prctl(PR_SET_NAME, "chaos");
	spin(2 + 2 * roll(&player->dice, 100000));
}

static void configure(struct player *player)
{
	int fd = chance(&player->dice, 30) ? some_fd(player) : -1;
	bool fresh = fd < 0;
	struct perfctr_config *config;
	struct request request;
	int err;

	if (fresh)
		fd = open(PERFCTR_DEVICE, O_RDWR | O_CLOEXEC);
	random_request(&player->dice, &request);
	config = in_room(player, &request.config, sizeof(request.config));
	err = call(player, fd, PERFCTR_CONFIGURE, config);
	if (!err) {
		demand(!config->refusal.reason, "a reason on success", config->refusal.reason);
		tally(player, configured);
		if (chance(&player->dice, 70))
			map(player, fd);
		if (chance(&player->dice, 70) && !call(player, fd, PERFCTR_START, NULL)) {
			work(player);
			use_mapping(player);
		}
	}
	if (fresh && !err)
		fd = __atomic_exchange_n(&slots[roll(&player->dice, SLOTS)], fd, __ATOMIC_RELAXED);
	if (fresh && fd >= 0)
		close(fd);
}

static void move(struct player *player)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(roll(&player->dice, 4), &cpus);
	CPU_SET(roll(&player->dice, 4), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

static void *brief_thread(void *exec)
{
	if (exec)
		execl(short_program, short_program, NULL);
	spin(10000);
	return NULL;
}

static void run_brief_thread(void *exec)
{
	pthread_t thread;

	if (!pthread_create(&thread, NULL, brief_thread, exec))
		pthread_join(thread, NULL);
}

static void create_task(struct player *player)
{
	unsigned int kind = roll(&player->dice, 5);
	pid_t child;

	if (kind < 2) {
		run_brief_thread(NULL);
		return;
	}
	child = fork();
	if (child > 0)
		waitpid(child, NULL, 0);
	if (child)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	control(player);
	read_snapshot(player);
	if (kind == 3)
		brief_thread(player);
	if (kind == 4)
		run_brief_thread(player); /* an exec that changes the leader */
	_exit(0);
}

static void *play(void *argument)
{
	static void (*const moves[])(struct player *) = {
		configure,     configure,   configure,	close_one, control,	   control,
		read_snapshot, read_rows,   set_period, ask_info,  change_cgroups, poll_one,
		map_one,       use_mapping, work,	work,	   move,	   create_task,
		read_snapshot, make_rings,  control,
	};
	struct player *player = argument;
	char *area = mmap(NULL, ROOM + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	player->room = area + PAGE;
	demand(!mprotect(player->room, ROOM, PROT_READ | PROT_WRITE), "no memory", errno);
	for (;;)
		moves[roll(&player->dice, ARRAY_SIZE(moves))](player);
	return NULL;
}

struct chaos *chaos_new(unsigned int garble_percent, int threads)
{
	struct chaos *chaos = shared_memory(sizeof(*chaos));

	chaos->seed = strtoul(getenv("PERFCTR_TEST_SEED") ?: "1", NULL, 0);
	chaos->garble_percent = garble_percent;
	chaos->threads = threads;
	short_program = workload_path("loop");
	return chaos;
}

/* Every other worker is an ordinary user. */
void chaos_start_worker(struct chaos *chaos, int index)
{
	unsigned int seed = rand_r(&chaos->seed);
	pid_t worker = fork();

	ck_assert_int_ge(worker, 0);
	if (worker) {
		chaos->worker[index] = worker;
		return;
	}
	if (index % 2)
		become_member();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int i = chaos->threads - 1; i >= 0; i--) {
		struct player *player = calloc(1, sizeof(*player));
		pthread_t thread;

		*player = (struct player){ .dice = { seed + i, chaos }, .chaos = chaos };
		player->ring_is_sound = chaos->threads == 1 && seed % 4;
		if (i)
			pthread_create(&thread, NULL, play, player);
		else
			play(player);
	}
}

void chaos_kill_worker(struct chaos *chaos, int index)
{
	kill(chaos->worker[index], SIGKILL);
	ck_assert_int_eq(wait_status(chaos->worker[index]), 128 + SIGKILL);
}

/* It reports an object on the second scan that finds it unchanged and at least 5 seconds old. */
void assert_no_kernel_leak(void)
{
	if (access(KMEMLEAK, W_OK))
		return;
	sleep(6);
	write_file(KMEMLEAK, "scan");
	write_file(KMEMLEAK, "scan");
	ck_assert_str_eq(read_file(KMEMLEAK), "");
}
