/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The kernel ABI of /dev/perfctr. It needs no library.
 *
 * One open file is one counter set: a list of events and a target. CONFIGURE does everything
 * that can fail for want of hardware; START, STOP, RESET and the reads then follow its plan.
 * Closing the last descriptor and mapping detaches from the target.
 *
 * Every struct has one layout for 32- and 64-bit callers. Reserved fields and unknown flags must
 * be zero. A struct that starts with a size field may grow at its end: set the field to sizeof.
 * The module accepts any size from PERFCTR_*_SIZE_V1 up, and writes no more than that size. A newer
 * caller may pass a longer struct as long as the extra input is zero (else E2BIG), and the module
 * zeroes the output that it doesn't know.
 */
#ifndef PERFCTR_ABI_H
#define PERFCTR_ABI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PERFCTR_DEVICE "/dev/perfctr"
#define PERFCTR_ABI_VERSION 2 /* grows when something is added; nothing is ever changed */

#define PERFCTR_MAX_EVENTS 64	       /* in one set */
#define PERFCTR_MAX_SETS 16	       /* on one thread, and on one CPU */
#define PERFCTR_MAX_RING_PAGES 65536   /* data pages in one ring */
#define PERFCTR_MAX_STACK 127	       /* addresses in one call chain */
#define PERFCTR_MAX_STACK_SIZE 65528   /* bytes of the user stack that a sample may ask for */
#define PERFCTR_MAX_CGROUPS 4096       /* in one set */
#define PERFCTR_MIN_PERIOD 32	       /* hardware events; a few models ask for more */
#define PERFCTR_MIN_CLOCK_PERIOD 20000 /* cpu-clock and task-clock, in ns */
#define PERFCTR_MAX_PERIOD (1ULL << 62)

/* The size of each growing struct when it was first released. */
#define PERFCTR_EVENT_SIZE_V1 88
#define PERFCTR_CONFIG_SIZE_V1 88
#define PERFCTR_ROW_SIZE_V1 24
#define PERFCTR_VALUE_SIZE_V1 64
#define PERFCTR_ROWS_SIZE_V1 48
#define PERFCTR_PERIOD_SIZE_V1 16
#define PERFCTR_INFO_SIZE_V1 360
#define PERFCTR_RINGS_SIZE_V1 8

/* A CPU that is not hybrid has PERFCTR_CORE_MAIN alone. */
enum perfctr_core_type {
	PERFCTR_CORE_MAIN = 0,	    /* P-cores */
	PERFCTR_CORE_EFFICIENT = 1, /* E-cores */
	PERFCTR_CORE_LOW_POWER = 2, /* low-power E-cores of another design than the E-cores */
};

#define PERFCTR_MAX_CORE_TYPES 4

/* Events */

/* The numbers below 64 here, and in the three enums that follow, are perf_event's too. */
enum perfctr_event_type {
	PERFCTR_TYPE_GENERIC = 0,  /* config: enum perfctr_generic */
	PERFCTR_TYPE_SOFTWARE = 1, /* config: enum perfctr_software */
	PERFCTR_TYPE_CACHE = 3,	   /* config: PERFCTR_CACHE_EVENT() */
	PERFCTR_TYPE_RAW = 4,	   /* config: the select word; extra: the second MSR's value */
	PERFCTR_TYPE_MEMORY = 64,  /* config: enum perfctr_memory; always sampling and precise */
	PERFCTR_TYPE_TOPDOWN = 65, /* config: enum perfctr_topdown */
};

enum perfctr_generic {
	PERFCTR_CYCLES = 0,
	PERFCTR_INSTRUCTIONS = 1,
	PERFCTR_CACHE_REFERENCES = 2,
	PERFCTR_CACHE_MISSES = 3,
	PERFCTR_BRANCHES = 4,
	PERFCTR_BRANCH_MISSES = 5,
	PERFCTR_BUS_CYCLES = 6,
	PERFCTR_STALLS_FRONTEND = 7,
	PERFCTR_STALLS_BACKEND = 8,
	PERFCTR_REF_CYCLES = 9,
};

/*
 * These need no PMU and no lease. The clocks count nanoseconds on a CPU whatever the mode, and
 * their mode flags choose which ticks are sampled. Switches and migrations ignore the mode flags.
 * The TSC must have both. The clocks, PERFCTR_PAGE_FAULTS and, from ABI 2, the switches can sample.
 */
enum perfctr_software {
	PERFCTR_CPU_CLOCK = 0,
	PERFCTR_TASK_CLOCK = 1,
	PERFCTR_PAGE_FAULTS = 2,
	PERFCTR_CONTEXT_SWITCHES = 3,
	PERFCTR_CPU_MIGRATIONS = 4,
	PERFCTR_MINOR_FAULTS = 5,
	PERFCTR_MAJOR_FAULTS = 6,
	PERFCTR_TSC = 64, /* time-stamp counter ticks while the target is on a CPU */
};

enum perfctr_cache {
	PERFCTR_CACHE_L1D = 0,
	PERFCTR_CACHE_L1I = 1,
	PERFCTR_CACHE_LL = 2, /* the last level */
	PERFCTR_CACHE_DTLB = 3,
	PERFCTR_CACHE_ITLB = 4,
	PERFCTR_CACHE_BPU = 5,
	PERFCTR_CACHE_NODE = 6,
};

enum perfctr_cache_op {
	PERFCTR_CACHE_READ = 0,
	PERFCTR_CACHE_WRITE = 1,
	PERFCTR_CACHE_PREFETCH = 2,
};

enum perfctr_cache_result {
	PERFCTR_CACHE_ACCESS = 0,
	PERFCTR_CACHE_MISS = 1,
};

#define PERFCTR_CACHE_EVENT(cache, op, result) ((cache) | (op) << 8 | (result) << 16)

enum perfctr_memory {
	PERFCTR_MEM_LOADS = 0, /* extra: sample loads slower than this many cycles, 3 to 65535 */
	PERFCTR_MEM_STORES = 1,
};

/* The inputs of top-down level 1, unscaled. A model offers those that its formula needs. */
enum perfctr_topdown {
	PERFCTR_TOPDOWN_SLOTS_ISSUED = 0,
	PERFCTR_TOPDOWN_SLOTS_RETIRED = 1,
	PERFCTR_TOPDOWN_FETCH_BUBBLES = 2,
	PERFCTR_TOPDOWN_RECOVERY_BUBBLES = 3,
	PERFCTR_TOPDOWN_BAD_SPECULATION = 4,
	PERFCTR_TOPDOWN_BACKEND_BOUND = 5,
};

#define PERFCTR_EVENT_USER (1U << 0)	  /* count in user mode; at least one mode is needed */
#define PERFCTR_EVENT_KERNEL (1U << 1)	  /* count in kernel mode */
#define PERFCTR_EVENT_GROUPED (1U << 2)	  /* when multiplexed, run with the event before it */
#define PERFCTR_EVENT_FREQUENCY (1U << 3) /* period is in samples per second on a CPU */
#define PERFCTR_EVENT_PRECISE (1U << 4)	  /* sample the exact IP, with PEBS or IBS */
#define PERFCTR_EVENT_SIGNAL (1U << 5)	  /* overflow sends the set's signal: see PERFCTR_REARM */

struct perfctr_code {
	__aligned_u64 config;
	__aligned_u64 extra;
};

/*
 * A mask of general counters, 0 to 15, that a raw event must not use on a core type, beyond those
 * that the module rules out itself. The core types other than PERFCTR_CORE_MAIN share one mask.
 */
#define PERFCTR_BARRED(core, mask) ((__u32)(__u16)(mask) << ((core) ? 16 : 0))
#define PERFCTR_BARRED_ON(core, barred) ((__u16)((barred) >> ((core) ? 16 : 0)))

/*
 * With cores 0, code[0] applies to every core type, and each must be able to count it. Otherwise
 * bit N of cores says that code[N] applies to core type N; once the target has run on a type
 * that is left out, the value is marked partial.
 */
struct perfctr_event {
	__u32 type;
	__u32 flags;
	__u32 cores;

	__extension__ union {
		__u32 barred; /* of a raw event: PERFCTR_BARRED(); else 0. From ABI 2 */
		__u32 reserved;
	};
	__aligned_u64 period; /* events between samples; 0 only counts */
	struct perfctr_code code[PERFCTR_MAX_CORE_TYPES];
};

/* PERFCTR_CONFIGURE */

enum perfctr_target {
	PERFCTR_TARGET_SELF = 0,    /* the calling thread */
	PERFCTR_TARGET_THREAD = 1,  /* the thread whose id is pid */
	PERFCTR_TARGET_PROCESS = 2, /* every present and future thread of process pid */
	PERFCTR_TARGET_CPUS = 3,    /* whatever runs on the CPUs in the mask */
	PERFCTR_TARGET_CGROUPS = 4, /* of that, what runs in some cgroups: PERFCTR_ADD_CGROUP */
};

#define PERFCTR_SET_INHERIT_THREADS (1U << 0)	/* also count the threads that a target creates */
#define PERFCTR_SET_INHERIT_PROCESSES (1U << 1) /* also count its child processes */
#define PERFCTR_SET_INHERIT (PERFCTR_SET_INHERIT_THREADS | PERFCTR_SET_INHERIT_PROCESSES)
#define PERFCTR_SET_START_ON_EXEC (1U << 2) /* until START or STOP, each task starts at exec */
#define PERFCTR_SET_MULTIPLEX (1U << 3)	    /* take turns if the events don't fit together */
#define PERFCTR_SET_TIMES (1U << 4) /* keep time_enabled and time_running, at a small cost */

/*
 * Without CAP_PERFMON, also accept a task that the caller doesn't trace but would be allowed to.
 * The kernel's ptrace policy decides, and the task notices nothing. From ABI 2.
 */
#define PERFCTR_SET_IF_TRACEABLE (1U << 5)

/*
 * Hardware events are counted directly, under a lease on the PMU, or else in shared mode, through
 * perf's kernel counters. The first set decides for the machine, until the last one closes. With
 * one of these flags a set is refused if it can't have that mode. From ABI 2.
 */
#define PERFCTR_SET_DIRECT (1U << 6)
#define PERFCTR_SET_SHARED (1U << 7)

/* These leave one mode's part out of call chains. From ABI 2. */
#define PERFCTR_SET_NO_USER_FRAMES (1U << 8)
#define PERFCTR_SET_NO_KERNEL_FRAMES (1U << 9)

/* What a sample holds. The bits and the layouts are those of PERF_SAMPLE_* in perf_event.h. */
#define PERFCTR_SAMPLE_IP (1ULL << 0)
#define PERFCTR_SAMPLE_TID (1ULL << 1)	     /* in the configuring task's pid namespace */
#define PERFCTR_SAMPLE_TIME (1ULL << 2)	     /* of the set's clock, in ns */
#define PERFCTR_SAMPLE_ADDR (1ULL << 3)	     /* of a page fault or a memory event, else 0 */
#define PERFCTR_SAMPLE_READ (1ULL << 4)	     /* the thread's or CPU's values: PERFCTR_READ_FORMAT */
#define PERFCTR_SAMPLE_CALLCHAIN (1ULL << 5) /* user frames by frame pointer */
#define PERFCTR_SAMPLE_ID (1ULL << 6)	     /* the event's index plus 1 */
#define PERFCTR_SAMPLE_CPU (1ULL << 7)
#define PERFCTR_SAMPLE_PERIOD (1ULL << 8)
#define PERFCTR_SAMPLE_WEIGHT (1ULL << 14)     /* a load's latency in cycles, else 0 */
#define PERFCTR_SAMPLE_DATA_SRC (1ULL << 15)   /* union perf_mem_data_src */
#define PERFCTR_SAMPLE_IDENTIFIER (1ULL << 16) /* as ID, at a fixed place */

/* From ABI 2. A task with no user mode, such as a kernel thread, has neither registers nor stack. */
#define PERFCTR_SAMPLE_REGS_USER (1ULL << 12)  /* those of PERFCTR_USER_REGS */
#define PERFCTR_SAMPLE_STACK_USER (1ULL << 13) /* up to stack_size bytes from the stack pointer */
#define PERFCTR_SAMPLE_CGROUP (1ULL << 21)     /* the id of the task's cgroup, its folder's inode */

/* A mask of enum perf_event_x86_regs: all but DS, ES, FS and GS. On i386, R8 to R15 are 0. */
#define PERFCTR_USER_REGS 0xff0fffULL
#define PERFCTR_NR_USER_REGS 20
#define PERFCTR_DEFAULT_STACK_SIZE 8192

/* Rings for stacks may go this many pages beyond RLIMIT_MEMLOCK for each online CPU, as perf's may. */
#define PERFCTR_STACK_RING_ALLOWANCE 129

/* The clock of samples and records. From ABI 2. */
enum perfctr_clock {
	PERFCTR_CLOCK_MONOTONIC = 0,
	PERFCTR_CLOCK_MONOTONIC_RAW = 1,
	PERFCTR_CLOCK_REALTIME = 2,
	PERFCTR_CLOCK_BOOTTIME = 3,
	PERFCTR_CLOCK_TAI = 4,
};

/* PERF_FORMAT_TOTAL_TIME_ENABLED | TOTAL_TIME_RUNNING | ID | GROUP; the counts are unscaled. */
#define PERFCTR_READ_FORMAT 0xfULL

/*
 * Records beside SAMPLE, LOST, THROTTLE and UNTHROTTLE. They are written from CONFIGURE on,
 * started or not. All but SAMPLE end in perf's sample_id_all trailer; where no event is at stake
 * its id is 1.
 */
#define PERFCTR_RECORD_TASKS (1U << 0)	   /* COMM, FORK and EXIT */
#define PERFCTR_RECORD_CODE_MAPS (1U << 1) /* MMAP2 for each new executable mapping */
#define PERFCTR_RECORD_DATA_MAPS (1U << 2) /* MMAP2 for the other ones */
#define PERFCTR_RECORD_READS (1U << 3)	   /* READ, with each exiting task's values */

/* With CODE_MAPS, poll wakes for each such record, so that the file can be opened in time. ABI 2. */
#define PERFCTR_RECORD_WAKE_AT_CODE (1U << 4)

/* SWITCH for tasks, or SWITCH_CPU_WIDE for CPUs, but only while the set is started. ABI 2. */
#define PERFCTR_RECORD_SWITCHES (1U << 5)

/* Why a request failed; the errno is given beside each. More may be added. */
enum perfctr_reason {
	PERFCTR_OK = 0,
	PERFCTR_BAD_REQUEST = 1,       /* EINVAL: unknown flag or target, reserved field, bad mix */
	PERFCTR_BAD_EVENT = 2,	       /* EINVAL: unknown type, config or flag, or no mode */
	PERFCTR_TOO_MANY_EVENTS = 3,   /* E2BIG */
	PERFCTR_RESERVED_BITS = 4,     /* EINVAL: the select word or extra value fails its mask */
	PERFCTR_UNSUPPORTED_EVENT = 5, /* EOPNOTSUPP: the model lacks it; detail: the core type */
	PERFCTR_NO_PMU = 6,	       /* ENODEV: the CPU or hypervisor offers no counters */
	PERFCTR_UNSUPPORTED_PMU = 7,   /* ENODEV: it has some, of a family that isn't driven */
	PERFCTR_DEAD_PMU = 8,	       /* ENODEV: the counters never move */
	PERFCTR_FAULTY_PMU = 9,	       /* EIO: a register of the model faults or ignores writes */
	PERFCTR_PMU_BUSY = 10,	       /* EBUSY: perf, the NMI watchdog or KVM holds the PMU */
	PERFCTR_NO_COUNTER = 11, /* ENOSPC: detail: the pid that holds some, -1 if hidden, or 0 */
	PERFCTR_EXTRA_CONFLICT = 12, /* ENOSPC: its second MSR holds another value; detail: same */
	PERFCTR_SMT_UNSAFE = 13,    /* EOPNOTSUPP: it would corrupt the sibling thread's counters */
	PERFCTR_KERNEL_DENIED = 14, /* EACCES: kernel mode needs CAP_PERFMON */
	PERFCTR_TARGET_DENIED = 15, /* EACCES: CPUs and untraced tasks need CAP_PERFMON */
	PERFCTR_LOCKED_DOWN = 16,   /* EPERM: kernel lockdown forbids kernel mode */
	PERFCTR_NO_TASK = 17,	    /* ESRCH: gone, or a kernel thread */
	PERFCTR_BAD_CPU = 18, /* EINVAL: detail: a CPU that can't exist, or -1 for an empty mask */
	PERFCTR_TOO_MANY_SETS = 19,  /* EMFILE: PERFCTR_MAX_SETS */
	PERFCTR_TOO_MANY_TASKS = 20, /* E2BIG: detail: the limit */
	PERFCTR_BAD_PERIOD = 21,    /* ERANGE: detail: the least period, or the highest frequency */
	PERFCTR_CANNOT_SAMPLE = 22, /* EOPNOTSUPP: this event only counts */
	PERFCTR_CANNOT_FILTER = 23, /* EOPNOTSUPP: this event can't tell user from kernel mode */
	PERFCTR_NO_PEBS = 24,	    /* EOPNOTSUPP: the CPU has no PEBS that the module can use */
	PERFCTR_PEBS_FORMAT = 25,   /* EOPNOTSUPP: detail: the unknown record format */
	PERFCTR_NOT_PRECISE = 26,   /* EOPNOTSUPP: PEBS doesn't cover this event */
	PERFCTR_SET_IN_USE = 27,    /* EBUSY: the set is started, or has a ring */
	PERFCTR_CPU_STARVED = 28,   /* EBUSY: detail: a CPU that a top-priority task never leaves */
	PERFCTR_NO_HOOK = 29,	    /* EOPNOTSUPP: the kernel lacks a tracepoint or kprobes */
	PERFCTR_MIXED_MULTIPLEX = 30, /* EINVAL: a multiplexed hardware event can't sample */
	PERFCTR_LEASE_FORBIDDEN = 31, /* EBUSY: direct mode, but the module has lease=never */
	PERFCTR_MODE_TAKEN = 32,      /* EBUSY: the sets that are open have the other mode */
	PERFCTR_PERF_REFUSED = 33,    /* EOPNOTSUPP: in shared mode; detail: perf's errno */
	PERFCTR_NO_IBS = 34, /* EOPNOTSUPP: AMD's precise samples need IBS, and there is none */
	PERFCTR_NO_PERF_DRIVER = 35, /* EOPNOTSUPP: shared mode, but perf doesn't drive this PMU */
	PERFCTR_TSC_IN_USE = 36, /* ENODEV: counting ruins a WinChip's TSC, which the kernel uses */
};

struct perfctr_refusal {
	__u32 reason; /* PERFCTR_OK where the errno says it all, as with ENOMEM and EFAULT */
	__s32 event;  /* the index of the event at fault, or -1 */
	__s32 detail;

	__extension__ union {
		__u32 period_bits; /* BAD_PERIOD: if not 0, the period must be below 2^period_bits */
		__u32 reserved;
	};
};

/*
 * A new set is stopped and reads zero. A stopped set with no ring may be configured again; if
 * that fails, it stays as it was. The caller's rights at this call decide what the set may see.
 */
struct perfctr_config {
	__u32 size;
	__u32 flags; /* PERFCTR_SET_* */
	__u32 target;
	__s32 pid;
	__aligned_u64 events; /* the address of nr_events structs, event_size bytes apart */
	__u32 nr_events;
	__u32 event_size;
	__aligned_u64 cpus;	   /* the address of a mask like cpu_set_t, or 0 for every CPU */
	__u32 cpus_size;	   /* in bytes; offline CPUs are counted once they come up */
	__u32 records;		   /* PERFCTR_RECORD_* */
	__aligned_u64 sample_type; /* PERFCTR_SAMPLE_*; with 0, overflows write no sample */
	__u32 watermark; /* poll wakes when a ring holds this many bytes; 0 is half of it */
	__u32 signal;	 /* for PERFCTR_EVENT_SIGNAL: see PERFCTR_REARM */

	/* Output, written on failure too. */
	struct perfctr_refusal refusal;
	__u32 nr_rings; /* 0 with no samples or records; 1 for a lone thread; else one per CPU */
	__u32 reserved;

	/* Input, from ABI 2. */
	__u32 stack_size; /* a multiple of 8, or 0 for the default; cut to fit a record */
	__u16 max_frames; /* in a call chain; 0 is PERFCTR_MAX_STACK */
	__u16 clock;	  /* enum perfctr_clock */
};

/* PERFCTR_READ */

#define PERFCTR_MARK_ESTIMATED (1U << 0)   /* scaled up from its turns, or counted by PEBS */
#define PERFCTR_MARK_PARTIAL (1U << 1)	   /* some of the target's work is missing */
#define PERFCTR_MARK_NOT_COUNTED (1U << 2) /* it never had a counter: there is no value */

/* Two snapshots may be subtracted only if their epochs are equal. */
struct perfctr_stamp {
	__u32 epoch; /* new at each CONFIGURE and RESET */
	__u16 nr_events;
	__u16 marks; /* of all the values together; PERFCTR_READ_ROWS tells them apart */
};

/* The whole target's totals, live and exited tasks alike. Only nr_events values are written. */
struct perfctr_snapshot {
	struct perfctr_stamp stamp;
	__aligned_u64 value[PERFCTR_MAX_EVENTS];
};

/* PERFCTR_READ_ROWS */

enum perfctr_split {
	PERFCTR_SPLIT_NONE = 0,	      /* one row */
	PERFCTR_SPLIT_TARGETS = 1,    /* a row per CPU, thread or cgroup */
	PERFCTR_SPLIT_CORE_TYPES = 2, /* a row per core type, with value, count and marks alone */
};

#define PERFCTR_ROW_GONE \
	(1U << 0) /* the CPU is offline, the cgroup removed, or every task exited */

/*
 * Split by targets, threads that were named or found at CONFIGURE keep their rows after they
 * exit. Those that came later are then summed in a last row with id and pid -1. A row keeps its id
 * when its thread calls exec and takes over the id of the process.
 */
struct perfctr_row {
	__s32 id;  /* the CPU, thread id, cgroup's row id or core type; -1 for a sum */
	__s32 pid; /* the thread's process, or -1 */
	__u32 flags;
	__u32 reserved;
	__aligned_u64 time; /* when it was read: CLOCK_MONOTONIC, in ns */
};

struct perfctr_value {
	__aligned_u64 value; /* the result: count, scaled up if the event was multiplexed */
	__aligned_u64 count;
	__aligned_u64 time_enabled; /* ns started and on a CPU; 0 unless the set keeps times */
	__aligned_u64 time_running; /* ns of that with a counter */
	__aligned_u64 samples;	    /* periods that gave a sample */
	__aligned_u64 lost;	    /* periods whose sample found no room */
	__aligned_u64 throttled;    /* periods that passed with no sample, to protect the machine */
	__u32 marks;
	__u32 reserved;
};

/* With too few rows it fails with ENOSPC, and nr_rows says how many there were. */
struct perfctr_rows {
	__u32 size;
	__u32 split;
	__aligned_u64 rows;   /* the address of nr_rows struct perfctr_row */
	__aligned_u64 values; /* the address of nr_rows * nr_events values, row after row */
	__u32 row_size;
	__u32 value_size;
	__u32 nr_rows; /* in: the room; out: the number */

	/* Output. */
	__u32 epoch;
	__aligned_u64 lost_records; /* other than samples */
};

/* PERFCTR_SET_PERIOD */

/* A new period, or frequency, for an event that samples. It counts from the call. */
struct perfctr_period {
	__u32 size;
	__u32 event;
	__aligned_u64 period;
};

/* PERFCTR_MAKE_RINGS */

/*
 * Allocates every ring that the set can write to, or fails as mmap would and allocates none, so
 * that the caller can try again with fewer pages. From ABI 2.
 */
struct perfctr_rings {
	__u32 size;
	__u32 pages; /* of data in each ring: a power of two */
};

/* PERFCTR_INFO */

#define PERFCTR_INFO_PROBE (1U << 0) /* input: take the lease for a moment to fill in `lease` */

#define PERFCTR_HAS_HYBRID (1U << 0)
#define PERFCTR_HAS_SMT (1U << 1)	/* some core has two threads online */
#define PERFCTR_HAS_GUARD (1U << 2)	/* during a lease perf's events open but don't count */
#define PERFCTR_HAS_LEASE (1U << 3)	/* some set holds the PMU now */
#define PERFCTR_HAS_PRIVILEGE (1U << 4) /* the caller has CAP_PERFMON */
#define PERFCTR_HAS_HYPERVISOR (1U << 5)

/* A set would get shared mode now. lease.detail is then the reason that direct mode would meet. */
#define PERFCTR_HAS_SHARED (1U << 6)
#define PERFCTR_HAS_IBS (1U << 7) /* AMD's precise and memory samples work. From ABI 2 */

/* What the counters of some older CPUs can't do. From ABI 2. */
#define PERFCTR_LACKS_INTERRUPT (1U << 8) /* they can't sample; the totals are exact all the same */
#define PERFCTR_LACKS_MODES (1U << 9)	  /* each event must count both user and kernel mode */
#define PERFCTR_LACKS_RDPMC (1U << 10)	  /* reads are system calls */

struct perfctr_core_info {
	char table[32]; /* the name of its event set */
	__u32 nr_cpus;	/* online */
	__u32 general;	/* bit N: general counter N exists and is ours to use */
	__u32 fixed;
	__u32 arch_events; /* bit N: CPUID offers Intel's architectural event N */
	__u8 version;	   /* of Intel's perfmon; AMD's PerfMonV2: 2; others: 1; no PMU: 0 */
	__u8 general_width;
	__u8 fixed_width;
	__u8 pebs_format; /* 0 with no PEBS */
	__u32 reserved[3];
};

struct perfctr_info {
	__u32 size;
	__u32 flags; /* PERFCTR_INFO_* */

	/* Output. */
	__u32 abi_version;
	__u32 features;	  /* PERFCTR_HAS_* */
	char version[16]; /* the module's */
	char cpu_type[32];
	__u32 cpus_online;
	__u32 cpus_available;	      /* present, whether online or not */
	__u32 cpu_ids;		      /* every CPU's number is below this */
	__u32 core_types;	      /* bit N: core[N] is filled in */
	__u32 max_sample_rate;	      /* per CPU and second; beyond it sampling is throttled */
	__u32 max_tasks;	      /* live tasks in one set */
	struct perfctr_refusal lease; /* what a hardware event would meet */
	struct perfctr_core_info core[PERFCTR_MAX_CORE_TYPES];
};

/*
 * The state page: mmap one page at offset 0, PROT_READ and MAP_SHARED.
 *
 * ONLY THE THREAD THAT A SET COUNTS MAY READ IT THIS WAY. Any other thread, and a forked child,
 * would get some other task's counters from RDPMC, and must use PERFCTR_READ. An address proves
 * nothing, since fork keeps it and a new thread may reuse it: keep a never-reused token in
 * thread-local storage, and compare it with a copy in a MADV_WIPEONFORK page.
 *
 *	do {
 *		sequence = state->sequence;
 *		if (state->mode == PERFCTR_MODE_IOCTL)
 *			return ioctl(fd, PERFCTR_READ, snapshot);
 *		snapshot->stamp = state->stamp;
 *		for each event:
 *			value = counter.base;
 *			if (counter.index == PERFCTR_INDEX_TSC)
 *				value += rdtsc();
 *			else if (counter.index != PERFCTR_INDEX_NONE)
 *				value += the low 40 bits of rdpmc(counter.index), sign-extended;
 *	} while (state->sequence != sequence);
 *
 * The page changes only while that thread is interrupted, so compiler barriers are enough. Load
 * an index once: it may change in mid-read, but a value that was for RDPMC never faults. A reader
 * that only serves PERFCTR_MODE_RDPMC can use counter.rdpmc, which needs no test.
 *
 * A running cpu-clock or task-clock makes the mode PERFCTR_MODE_IOCTL. But if clock_events isn't 0,
 * a reader may go on as above, and add (rdtsc() * clock_scale) >> PERFCTR_CLOCK_SHIFT to the value
 * of each event in that mask. The product needs 96 bits.
 *
 * The first PERFCTR_READ after a mapping or a CONFIGURE is what turns RDPMC on for the process.
 * It stays on until the file is closed, but is not passed on by fork. A process without
 * CAP_PERFMON does without it while RDPMC would show counts that it has no right to; the page then
 * says PERFCTR_MODE_IOCTL.
 */
enum perfctr_mode {
	PERFCTR_MODE_IOCTL = 0,
	PERFCTR_MODE_RDPMC = 1, /* every index is one for RDPMC */
	PERFCTR_MODE_MIXED = 2, /* some are PERFCTR_INDEX_TSC or PERFCTR_INDEX_NONE */
};

#define PERFCTR_INDEX_NONE 0xffffffffU
#define PERFCTR_INDEX_TSC 0xfffffffeU
#define PERFCTR_RDPMC_BITS 40
#define PERFCTR_CLOCK_SHIFT 28

struct perfctr_state_counter {
	__aligned_u64 base;
	__u32 index;
	__u32 rdpmc; /* the last index that was one for RDPMC */
};

struct perfctr_state {
	__u32 sequence;
	__u32 mode;
	struct perfctr_stamp stamp;
	__u32 nr_rdpmc; /* nr_events in PERFCTR_MODE_RDPMC, else 0: one test serves for both */

	/* From ABI 2, and 0 before. */
	__u32 nr_before_clock; /* nr_events - 1 if the last event is the only one not for RDPMC */
	__aligned_u64 clock_events; /* a mask */
	__aligned_u64 clock_scale;

	__u32 reserved[6];
	struct perfctr_state_counter counter[PERFCTR_MAX_EVENTS];
};

/*
 * A ring: mmap one control page and a power of two of data pages at PERFCTR_RING_OFFSET(n),
 * PROT_READ | PROT_WRITE and MAP_SHARED. Ring n is CPU n's, unless there is just one. The first
 * mapping allocates the ring, unless PERFCTR_MAKE_RINGS has, and fails with EPERM beyond
 * RLIMIT_MEMLOCK. Records for a ring that was never allocated count as lost.
 *
 * Load head with acquire order, read the records up to it, then store tail with release order.
 * Both only grow, and a record may wrap around the end of the data. The fields lie where those
 * of struct perf_event_mmap_page do, and the records have the layouts of linux/perf_event.h.
 *
 * poll gives POLLIN while a ring is at its watermark, and POLLHUP once every task has exited.
 */
#define PERFCTR_RING_OFFSET(n) (((__u64)(n) + 1) << 12)

struct perfctr_ring_control {
	__u8 reserved[1024];
	__aligned_u64 head;
	__aligned_u64 tail;
	__aligned_u64 data_offset;
	__aligned_u64 data_size;
};

/*
 * The ioctls. The number of one that takes a growing struct holds no size. All but INFO and
 * CONFIGURE fail with ENODATA on a set that was never configured.
 */
#define PERFCTR_IOCTL_MAGIC 0xB9

#define PERFCTR_INFO _IO(PERFCTR_IOCTL_MAGIC, 0x40)	 /* struct perfctr_info */
#define PERFCTR_CONFIGURE _IO(PERFCTR_IOCTL_MAGIC, 0x41) /* struct perfctr_config */
#define PERFCTR_START _IO(PERFCTR_IOCTL_MAGIC, 0x42)
#define PERFCTR_STOP _IO(PERFCTR_IOCTL_MAGIC, 0x43)
#define PERFCTR_RESET _IO(PERFCTR_IOCTL_MAGIC, 0x44) /* zeroes the values; a started set runs on */
#define PERFCTR_READ _IOR(PERFCTR_IOCTL_MAGIC, 0x45, struct perfctr_snapshot)
#define PERFCTR_READ_ROWS _IO(PERFCTR_IOCTL_MAGIC, 0x46)  /* struct perfctr_rows */
#define PERFCTR_SET_PERIOD _IO(PERFCTR_IOCTL_MAGIC, 0x47) /* struct perfctr_period */

/*
 * The first overflow of a PERFCTR_EVENT_SIGNAL event sends the signal to the thread, with si_code
 * SI_QUEUE and the event's index in si_int. The set counts and samples on, but sends no other
 * until this call. If other events have overflowed meanwhile, this call sends the signal of the
 * next one.
 *
 * The set must count one thread and not be inherited. If that is the caller, an exec ends the
 * signals. From ABI 2 it may be a thread that the caller traces with ptrace, and they then end when
 * the tracing does.
 */
#define PERFCTR_REARM _IO(PERFCTR_IOCTL_MAGIC, 0x48)

/* The rest are from ABI 2. */
#define PERFCTR_MAKE_RINGS _IO(PERFCTR_IOCTL_MAGIC, 0x49) /* struct perfctr_rings */

/*
 * Leaves the target and gives the counters back, whoever else has the file open. The last values
 * can still be read, marked partial if the set was started. START then fails with ENODATA.
 */
#define PERFCTR_DETACH _IO(PERFCTR_IOCTL_MAGIC, 0x4a)

/*
 * Returns 1 if the set is counting the calling thread at this moment, and 0 if it is counting
 * something else. Fails with ENODATA if it is stopped.
 */
#define PERFCTR_COUNTS_CALLER _IO(PERFCTR_IOCTL_MAGIC, 0x4b)

/* Returns 1 if the set counts its hardware events in shared mode, else 0. */
#define PERFCTR_IS_SHARED _IO(PERFCTR_IOCTL_MAGIC, 0x4c)

/*
 * A set of PERFCTR_TARGET_CGROUPS starts with no cgroup, and takes them started or stopped. The
 * argument is a descriptor of a cgroup v2 folder, which may be closed afterwards. Returns the id of a
 * new row, which counts from now on what runs in that cgroup and below it. Rows may nest; the set's
 * total counts their work once. Fails with EBADF for any other file, EEXIST if the set has the
 * cgroup, and E2BIG beyond PERFCTR_MAX_CGROUPS.
 */
#define PERFCTR_ADD_CGROUP _IO(PERFCTR_IOCTL_MAGIC, 0x4d)

/* Drops the row whose id is the argument, or fails with ENOENT. The total keeps its counts. */
#define PERFCTR_REMOVE_CGROUP _IO(PERFCTR_IOCTL_MAGIC, 0x4e)

/* A negative array size stops the build of any C or C++ caller whose layout differs. */
#define PERFCTR_CHECK_SIZE(name, bytes) \
	extern char perfctr_size_of_##name[sizeof(struct perfctr_##name) == (bytes) ? 1 : -1]

PERFCTR_CHECK_SIZE(event, 88);
PERFCTR_CHECK_SIZE(config, 96);
PERFCTR_CHECK_SIZE(snapshot, 520);
PERFCTR_CHECK_SIZE(row, 24);
PERFCTR_CHECK_SIZE(value, 64);
PERFCTR_CHECK_SIZE(rows, 48);
PERFCTR_CHECK_SIZE(period, 16);
PERFCTR_CHECK_SIZE(rings, 8);
PERFCTR_CHECK_SIZE(info, 360);
PERFCTR_CHECK_SIZE(state, 1088);
PERFCTR_CHECK_SIZE(ring_control, 1056);

#endif
