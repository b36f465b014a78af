// SPDX-License-Identifier: GPL-2.0
/*
 * Runs code that no file holds. It takes steps in turn, each a word and a number N:
 *	bpf N	loads a BPF program named "mine", of 2,000 additions, and runs it N times
 *	map N	N instructions in jitted_loop, which /tmp/perf-PID.map names
 *	dump N	the same, named by jit-PID.dump in the current folder
 *	await N	loads the BPF program, prints "ready", then waits for signal N
 *	msr N	reads the TSC N times through the msr driver
 */
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define ADDITIONS 2000
#define NAME "jitted_loop"
#define MSR_TSC 0x10

/* 1: dec %edi; jnz 1b; ret */
static const unsigned char loop[] = { 0xff, 0xcf, 0x75, 0xfc, 0xc3 };

static int load_bpf(void)
{
	static struct bpf_insn code[ADDITIONS + 2] = { { .code = BPF_ALU64 | BPF_MOV } };
	static union bpf_attr attr;
	static int fd;

	if (fd)
		return fd;
	for (int i = 1; i <= ADDITIONS; i++)
		code[i] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_ADD, .imm = 1 };
	code[ADDITIONS + 1].code = BPF_JMP | BPF_EXIT;
	attr.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	attr.insns = (uintptr_t)code;
	attr.insn_cnt = ADDITIONS + 2;
	attr.license = (uintptr_t) "GPL";
	strcpy(attr.prog_name, "mine");
	fd = syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
	if (fd < 0)
		err(1, "cannot load a BPF program");
	return fd;
}

static void run_bpf(unsigned int times)
{
	static union bpf_attr attr;
	static char packet[64];

	attr.test.prog_fd = load_bpf();
	attr.test.data_in = (uintptr_t)packet;
	attr.test.data_size_in = sizeof(packet);
	attr.test.repeat = times;
	if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &attr, sizeof(attr)))
		err(1, "cannot run the BPF program");
}

static FILE *create(const char *prefix, const char *suffix)
{
	char path[64];
	FILE *out;

	snprintf(path, sizeof(path), "%s%d%s", prefix, getpid(), suffix);
	out = fopen(path, "w+");
	if (!out)
		err(1, "%s", path);
	return out;
}

static void write_map(void *code)
{
	FILE *out = create("/tmp/perf-", ".map");

	fprintf(out, "%lx %zx " NAME "\n", (unsigned long)code, sizeof(loop));
	fclose(out);
	dprintf(STDOUT_FILENO, "/tmp/perf-%d.map", getpid());
}

/* Linux describes the format in jitdump-specification.txt. */
static void write_dump(void *code)
{
	FILE *out = create("jit-", ".dump");
	struct {
		uint32_t magic, version, size, machine, unused, pid;
		uint64_t time, flags;
	} header = { 0x4a695444, 1, sizeof(header), EM_X86_64, 0, getpid(), 0, 0 };
	struct {
		uint32_t type, size;
		uint64_t time;
		uint32_t pid, tid;
		uint64_t address, code, code_size, index;
	} load = {
		.size = sizeof(load) + sizeof(NAME) + sizeof(loop),
		.pid = getpid(),
		.tid = getpid(),
		.address = (uintptr_t)code,
		.code = (uintptr_t)code,
		.code_size = sizeof(loop),
	};
	struct timespec now;

	/* This mapping is how perf learns of the file. */
	if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(out), 0) == MAP_FAILED)
		err(1, "mmap");
	clock_gettime(CLOCK_MONOTONIC, &now);
	load.time = now.tv_sec * 1000000000ULL + now.tv_nsec;
	fwrite(&header, sizeof(header), 1, out);
	fwrite(&load, sizeof(load), 1, out);
	fwrite(NAME, sizeof(NAME), 1, out);
	fwrite(loop, sizeof(loop), 1, out);
	fclose(out);
}

static void run_jitted(void (*announce)(void *code), unsigned int instructions)
{
	void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (code == MAP_FAILED)
		err(1, "mmap");
	announce(memcpy(code, loop, sizeof(loop)));
	((void (*)(unsigned int))code)(instructions / 2);
}

static void await(int signal)
{
	sigset_t signals;

	load_bpf();
	sigemptyset(&signals);
	sigaddset(&signals, signal);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	dprintf(STDOUT_FILENO, "ready\n");
	sigwait(&signals, &signal);
}

static void read_msr(unsigned int times)
{
	int fd = open("/dev/cpu/0/msr", O_RDONLY);
	uint64_t value;

	while (times--)
		if (pread(fd, &value, sizeof(value), MSR_TSC) < 0)
			err(1, "cannot read the TSC");
}

int main(int argc, char **argv)
{
	for (int i = 1; i + 1 < argc; i += 2) {
		unsigned int n = strtoul(argv[i + 1], NULL, 0);

		if (!strcmp(argv[i], "bpf"))
			run_bpf(n);
		else if (!strcmp(argv[i], "map"))
			run_jitted(write_map, n);
		else if (!strcmp(argv[i], "dump"))
			run_jitted(write_dump, n);
		else if (!strcmp(argv[i], "await"))
			await(n);
		else if (!strcmp(argv[i], "msr"))
			read_msr(n);
		else
			errx(2, "unknown step '%s'", argv[i]);
	}
	return 0;
}
