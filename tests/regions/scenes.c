// SPDX-License-Identifier: GPL-2.0
/* Programs with regions of known sizes. The argument chooses one. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "block.h"

#define SCENE static __attribute__((noinline)) void

static const char *program, *argument;

SCENE nested(void)
{
	perfctr_region_begin("outer");
	BLOCK(100);
	REGION("inner", 1000);
	REGION("inner", 2000);
	perfctr_region_begin("empty");
	perfctr_region_end("empty");
	perfctr_region_begin("again");
	BLOCK(10);
	perfctr_region_begin("again");
	perfctr_region_begin("inner");
	BLOCK(4000);
	REGION("again", 30);
	perfctr_region_end("inner");
	perfctr_region_end("again");
	perfctr_region_end("again");
	BLOCK(20);
	perfctr_region_end("outer");
}

SCENE repeated(void)
{
	for (int i = atoi(argument); i; i--) {
		perfctr_region_begin("outer");
		REGION("inner", 10);
		perfctr_region_end("outer");
	}
}

SCENE names(void)
{
	static const char *const odd[] = {
		"a,b",	"say \"hi\"", "two\nlines", "bad\xff\xc3", "größe",
		"=1+1", "\033[2J",    "",	    NULL,
	};
	static char buffer[16];

	/* The functions, not the macros. */
	for (size_t i = 0; i < sizeof(odd) / sizeof(*odd); i++) {
		(perfctr_region_begin)(odd[i]);
		(perfctr_region_end)(odd[i]);
	}

	strcpy(buffer, "first");
	REGION(buffer, 100);
	strcpy(buffer, "second");
	REGION(buffer, 200);
	perfctr_region_begin("first");
	REGION(strcpy(buffer, "second"), 400);
	perfctr_region_end(strcpy(buffer, "first"));
}

SCENE numbered(int number)
{
	static char name[16];

	snprintf(name, sizeof(name), "n%d", number);
	REGION(name, 10);
}

/* errno stays as it is, whether or not the file can grow. */
SCENE many(void)
{
	int nr = atoi(argument);

	errno = EDOM;
	for (int i = 0; i < 2 * nr; i++)
		numbered(i % nr);
	exit(errno != EDOM);
}

SCENE misused(void)
{
	perfctr_region_end("stray");
	perfctr_region_begin("open");
	perfctr_region_begin("outer");
	perfctr_region_begin("forgotten");
	BLOCK(100);
	perfctr_region_end("stray");
	BLOCK(200);
	perfctr_region_end("outer");
	REGION("fine", 50);
}

SCENE endless(void)
{
	for (int i = 0; i <= 1 << 20; i++)
		perfctr_region_begin("endless");
}

static sem_t has_begun;

static void *leave_early(void *unused)
{
	REGION("done", 100);
	perfctr_region_begin("left");
	BLOCK(1000);
	pthread_exit(unused);
}

static void *stay(void *unused)
{
	REGION("done", 300);
	perfctr_region_begin("running");
	REGION("inside", 500);
	sem_post(&has_begun);
	pause();
	return unused;
}

/* More threads come and go than the process may have descriptors. */
SCENE threads(void)
{
	pthread_t thread;

	for (int i = 0; i < 40; i++) {
		pthread_create(&thread, NULL, leave_early, NULL);
		pthread_join(thread, NULL);
	}
	sem_init(&has_begun, 0, 0);
	pthread_create(&thread, NULL, stay, NULL);
	sem_wait(&has_begun);
}

SCENE in_child(void (*leave)(int status))
{
	REGION("child", 1000);
	perfctr_region_end("parent");
	leave(0);
}

/* The second child comes from the bare system call, which runs no handler of fork's. */
SCENE forks(void)
{
	perfctr_region_begin("parent");
	if (!fork())
		in_child(exit);
	if (!syscall(SYS_fork))
		in_child(_exit);
	if (!fork())
		execl(program, program, "nested", NULL);
	while (wait(NULL) > 0)
		;
	perfctr_region_end("parent");
}

SCENE killed(void)
{
	perfctr_region_begin("main");
	BLOCK(100);
	REGION("done", 1000);
	raise(SIGKILL);
}

SCENE killed_at_once(void)
{
	raise(SIGKILL);
}

SCENE stopped(void)
{
	REGION("done", 1000);
	raise(SIGSTOP);
}

static void close_from(int first)
{
	for (int fd = first; fd < 64; fd++)
		close(fd);
}

/* Like a daemon, it closes what it didn't open, and moves. Its own files must stay empty. */
SCENE daemonic(void)
{
	struct stat status;
	int fd[4];

	numbered(0);
	close_from(3);
	if (chdir("/"))
		err(1, "chdir");
	for (int i = 0; i < 4; i++)
		fd[i] = memfd_create("own", 0);
	for (int i = 1; i < 100; i++)
		numbered(i);
	for (int i = 0; i < 4; i++)
		if (fstat(fd[i], &status) || status.st_size)
			errx(1, "descriptor %d was touched", fd[i]);
}

static void *close_all_and_leave(void *fd)
{
	numbered(0);
	close_from(3);
	*(int *)fd = memfd_create("own", 0);
	return NULL;
}

/* The file gets the number that the thread's set had. */
SCENE closing(void)
{
	pthread_t thread;
	int fd;

	close_from(3);
	pthread_create(&thread, NULL, close_all_and_leave, &fd);
	pthread_join(thread, NULL);
	if (fcntl(fd, F_GETFD) < 0)
		errx(1, "descriptor %d was closed", fd);
}

/* The child has no descriptor left for its file. */
SCENE starved(void)
{
	REGION("parent", 100);
	if (!fork()) {
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){});
		REGION("child", 100);
		exit(0);
	}
	wait(NULL);
}

/* The child is still there when the parent ends, and has made no call. */
SCENE outlived(void)
{
	pid_t child;

	REGION("parent", 100);
	child = fork();
	if (!child) {
		close_from(0);
		pause();
	}
	printf("%d\n", child);
}

static char *hidden_name;

static void reveal_name(int number __attribute__((unused)))
{
	REGION("handler", 10);
	mprotect(hidden_name, 1, PROT_READ);
}

/* The signal comes when the library looks at the name. */
SCENE interrupted(void)
{
	hidden_name = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	strcpy(hidden_name, "main");
	mprotect(hidden_name, 1, PROT_NONE);
	signal(SIGSEGV, reveal_name);
	perfctr_region_begin(hidden_name);
	BLOCK(100);
	perfctr_region_end("main");
}

/* Without RDTSC, a clock can only be read by system call. */
SCENE changing(void)
{
	REGION("before", 100);
	perfctr_region_begin("across");
	prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
	perfctr_region_end("across");
	REGION("after", 100);
}

static void move_to(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

SCENE moving(void)
{
	move_to(atoi(argument));
	REGION("first", 100);
	move_to(!atoi(argument));
	REGION("second", 200);
}

SCENE moving_within(void)
{
	move_to(0);
	perfctr_region_begin("outer");
	BLOCK(100);
	perfctr_region_begin("forgotten");
	move_to(1);
	perfctr_region_end("outer");
}

SCENE secure(void)
{
	REGION("block", 100);
	printf("%lu\n", getauxval(AT_SECURE));
}

int main(int argc, char **argv)
{
#define NAMED(scene)          \
	{                     \
#scene, scene \
	}
	static const struct {
		const char *name;
		void (*run)(void);
	} scenes[] = {
		NAMED(nested),	    NAMED(repeated),	   NAMED(names),	 NAMED(many),
		NAMED(misused),	    NAMED(endless),	   NAMED(threads),	 NAMED(forks),
		NAMED(killed),	    NAMED(killed_at_once), NAMED(stopped),	 NAMED(daemonic),
		NAMED(interrupted), NAMED(changing),	   NAMED(moving),	 NAMED(secure),
		NAMED(closing),	    NAMED(starved),	   NAMED(moving_within), NAMED(outlived),
	};

	program = argv[0];
	argument = argv[argc - 1];
	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].run();
			return 0;
		}
	}
	errx(2, "name a scene");
}
