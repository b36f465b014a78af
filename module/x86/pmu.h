/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the rest of the module knows of a PMU.
 *
 * A counter is loaded with minus the distance to its next interrupt. So an event's total is always
 * its base plus the signed counter, and a counter that isn't negative has overflowed.
 */
#ifndef PERFCTR_X86_PMU_H
#define PERFCTR_X86_PMU_H

#include <linux/math64.h>
#include <linux/percpu.h>
#include <linux/sched/task_stack.h>
#include <asm/special_insns.h>
#include <asm/tsc.h>

#include "bits.h"
#include "compat.h"
#include "x86/events/events.h"

/* Plans. They are made at configure time, and are constant afterwards. */

struct plan_counter {
	u32 rdpmc;
	u8 event;
	u8 slot;
	u8 flags; /* HW_* */
	u8 least_distance;
	u32 counter_msr;
	u32 select_msr; /* 0 for a fixed counter */
	u64 select;	/* with the enable bit; for a fixed counter it only names the event */
	u64 width_mask;
};

/* The registers that a plan's counters have in common. Only the family reads these. */
struct plan_registers {
	union {
		struct {
			u64 fixed_ctrl, fixed_mask;
		};
		struct {
			u32 msr, value;
		} tagger[2]; /* NetBurst's ESCR on each side that tags µops; msr is 0 for none */
	};
	u64 extra[NR_EXTRA];
	u8 extra_used;
};

/* What to program on one core type for one round of a set's events. */
struct plan {
	u64 slots;
	unsigned int nr;     /* counters that count an event */
	unsigned int nr_all; /* with the companions after them, which run but are never read */
	u64 events;
	u64 kernel_slots; /* the slots that count in kernel mode */
	u64 pebs_enable, pebs_slots;
	bool simple;	  /* one write of the global control starts it, and one stops it */
	bool hands_over;  /* it has no PEBS and no companion: see pmu_begin_handover() */
	bool pebs_batch;  /* its PEBS records can wait in the buffer */
	bool on_any_core; /* every core type has these counters, so RDPMC faults on none */
	struct plan_registers registers;
	struct plan_counter counter[];
};

struct plans {
	size_t size; /* of the block that holds this and every plan */
	unsigned int nr_rounds;
	bool needs_whole_core; /* made with SMT off, and wrong or harmful beside a sibling */
	u64 sampling;	       /* the events that have a period */
	u64 absent[PERFCTR_MAX_CORE_TYPES]; /* the events that a core type doesn't count */
	struct hw_usage usage[PERFCTR_MAX_CORE_TYPES];
	u32 min_period[PERFCTR_MAX_EVENTS];
	struct plan *plan[]; /* [round * PERFCTR_MAX_CORE_TYPES + pmu_cpu.plan_index], or NULL */
};

/* What other sets' counters count, for those that a new set may use too. It starts out zero. */
struct offers {
	u64 select[PERFCTR_MAX_CORE_TYPES][NR_SLOTS];
	u64 withheld[PERFCTR_MAX_CORE_TYPES]; /* slots */
};

struct plan_request {
	const struct perfctr_event *events;
	unsigned int nr_events;
	u64 hardware; /* the events to place */
	u64 sample_type;
	bool multiplex;
	bool smt;
	struct hw_usage taken[PERFCTR_MAX_CORE_TYPES];
	const struct offers *offers; /* or NULL */
};

/*
 * pmu_plan() runs under a lock that all users need, so it allocates nothing that is charged to a
 * cgroup. This allocates its memory beforehand: for one round if *room is NULL, and after
 * -ENOBUFS for as many rounds as that attempt needed.
 */
bool pmu_make_room(struct plans **room, unsigned int nr_events);

/* Needs the lease. Returns 0, -ENOBUFS, -ENOMEM, or -EINVAL with a reason in the refusal. */
int pmu_plan(const struct plan_request *request, struct plans *plans,
	     struct perfctr_refusal *refusal);
void pmu_free_plans(struct plans *plans);

/* Empties the room for another attempt. */
void pmu_clear_plans(struct plans *plans);

/*
 * Adds the hardware that another set's plans use to request->taken, and returns whether there was
 * any. If the two sets never share a CPU, that is only the MSRs that neighbouring CPUs share.
 */
bool pmu_add_usage(struct plan_request *request, const struct plans *plans, bool shares_cpu);

/* Whether sets can share counters on this machine, under this lease. */
bool pmu_can_share(void);

/* Adds the counters of another set, with which the new one shares a CPU. */
void pmu_add_offers(struct offers *offers, const struct plans *plans);
bool pmu_plans_overlap(const struct plans *one, const struct plans *other);

/* Whether the plans use an MSR that a CPU has in common with its neighbours. */
bool pmu_reaches_neighbours(const struct plans *plans);

u64 pmu_max_precise_period(void);

/* Whether the CPU has PEBS that only shared mode can use. */
bool pmu_precision_needs_perf(void);

/* Counting. All of it runs on the CPU concerned, with interrupts off. */

struct pmu_count {
	u64 base;
	s64 raw;    /* the counter when it was last stopped; of no meaning while it runs */
	u64 next;   /* the total at which a sample is due; 0 if the event only counts */
	u64 period; /* of the interval that ends at next */
};

/* One unit's counts. Between pmu_start() and pmu_stop() the NMI handler may change them. */
struct pmu_context {
	const struct plan *plan;
	u64 generation; /* equals the CPU's while that CPU's registers hold this context */
	u64 tenant;	/* the thread's serial number, or 0 for a CPU target */
	bool lost;	/* perf took the counters away for a while */
	bool shares; /* another context may have some of the same counters; stable while started */
	struct pmu_context *next_sharer; /* while it shares and is started */
	struct pmu_count count[];
};

struct pmu_slot {
	struct pmu_context *context;
	const struct plan_counter *counter; /* NULL for a companion */
};

/*
 * One CPU's counters. That CPU changes this with interrupts off, and its NMI handler reads the
 * owners of the active slots. Code outside x86/ uses it through the functions below.
 */
struct pmu_cpu {
	u64 active;	/* the slots that are counting */
	u64 foreign;	/* global-control bits of counters that firmware uses */
	u64 generation; /* changes when stopped counters lose their values; unique to this CPU */
	u32 global_ctrl_msr;
	unsigned int reloads; /* by the NMI handler: a read that sees it change starts again */
	u8 core_type;
	u8 plan_index;	  /* its core type; or its thread, in a family that splits the core */
	bool ready;	  /* leased, online and awake */
	bool refused;	  /* it is going offline, or came up with registers that weren't free */
	bool has_sibling; /* another thread of its core is online */
	bool throttled;	  /* sampling counters are loaded like counting ones */
	bool in_handler;  /* our NMI handler is running */
	bool guarded;	  /* a copy of pmu.guarded */
	bool has_merged;  /* a companion has been loaded, so a select may hold a merge event */
	u8 may_restart;	  /* not 0 while KVM may start our stopped counters */
	u64 tenant;	  /* the last thread whose counts were loaded */
	u64 tenant_slots; /* the slots that still hold the tenant's values */
	u64 loaded_slots; /* the slots that were loaded since they were last wiped */
	u64 kernel_slots; /* the slots that were loaded to count in kernel mode */
	u64 excused;	  /* stopped slots whose overflow has had its NMI, or has credit for it */
	int nmi_credit;	  /* interrupts that may yet come for overflows already handled */
	bool nmi_is_due;  /* the credit doesn't expire before nmi_wait has run */
	u64 nmi_since;	  /* the TSC from which the credit expires */
	struct irq_work nmi_wait;
	struct pt_regs *nmi_regs;	    /* those that the last NMI interrupted */
	struct pmu_context *sharers;	    /* the started contexts that share */
	u64 fixed_ctrl, select[SLOT_FIXED]; /* what those registers hold */
	struct pmu_slot owner[NR_SLOTS];
};

DECLARE_PER_CPU_ALIGNED(struct pmu_cpu, pmu_cpus);

static inline bool pmu_has_ticks(void)
{
	return boot_cpu_has(X86_FEATURE_TSC);
}

/* The time-stamp counter, if there is one. */
static __always_inline u64 pmu_ticks(void)
{
	return rdtsc();
}

/* Nanoseconds per tick, shifted by PERFCTR_CLOCK_SHIFT, if the kernel keeps time by them; else 0. */
u32 pmu_tick_scale(void);

static __always_inline u64 pmu_scaled_ticks(u64 scale)
{
#ifdef CONFIG_X86_32
	return mul_u64_u32_shr(rdtsc(), scale, PERFCTR_CLOCK_SHIFT);
#else
	u64 low = rdtsc(), high;

	/* In C, the 128-bit product would make each caller realign its stack. */
	asm("mulq %2; shrdq %3, %1, %0"
	    : "+a"(low), "=&d"(high)
	    : "r"(scale), "i"(PERFCTR_CLOCK_SHIFT));
	return low;
#endif
}

static __always_inline s64 pmu_rdpmc(u32 index)
{
	unsigned long low, high;

	BUILD_BUG_ON(PERFCTR_RDPMC_BITS != 40);
	asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index) : "memory");
	return ((u64)(s8)high << 32) | low;
}

/* A family's own read, where 40 bits from RDPMC won't do; else NULL. Only 32-bit CPUs have one. */
extern s64 (*pmu_family_read)(u32 index);

static __always_inline s64 pmu_read_counter(u32 index)
{
	if (IS_ENABLED(CONFIG_X86_32) && pmu_family_read)
		return pmu_family_read(index);
	return pmu_rdpmc(index);
}

/* Whether this CPU's registers hold the context, so that it needn't be loaded again. */
static __always_inline bool pmu_holds(const struct pmu_cpu *pc, const struct pmu_context *context)
{
	return context->generation == pc->generation;
}

static inline bool pmu_is_counting(const struct pmu_cpu *pc, const struct plan *plan)
{
	return READ_ONCE(pc->active) & plan->slots;
}

/* Makes the next start write every register again. */
static inline void pmu_forget(struct pmu_context *context)
{
	context->generation = 0;
}

/* Makes the next start of every context on this CPU write every register again. */
static inline void pmu_forget_all(struct pmu_cpu *pc)
{
	pc->generation++;
}

/* Whether the CPU can't count these plans at all, so that the values will be partial. */
static inline bool pmu_refuses(const struct pmu_cpu *pc, const struct plans *plans)
{
	return pc->refused || (plans->needs_whole_core && pc->has_sibling);
}

/* NULL where there is nothing to program. */
static inline const struct plan *pmu_plan_here(const struct pmu_cpu *pc, const struct plans *plans,
					       unsigned int round)
{
	return pc->ready ? plans->plan[round * PERFCTR_MAX_CORE_TYPES + pc->plan_index] : NULL;
}

static __always_inline bool pmu_in_handler(void)
{
	return this_cpu_read(pmu_cpus.in_handler);
}

/* While a CPU is throttled, each sampling counter that is reloaded gets the longest period. */
static inline void pmu_throttle(struct pmu_cpu *pc, bool on)
{
	WRITE_ONCE(pc->throttled, on);
}

static inline bool pmu_is_throttled(const struct pmu_cpu *pc)
{
	return READ_ONCE(pc->throttled);
}

/* Changes whenever the NMI handler gives a count a new base. */
static __always_inline unsigned int pmu_reloads(const struct pmu_cpu *pc)
{
	return READ_ONCE(pc->reloads);
}

/* If pmu_start() has to load the counters, the counts get new bases. */
void pmu_start(struct pmu_cpu *pc, struct pmu_context *context);
void pmu_stop(struct pmu_cpu *pc, struct pmu_context *context);

/*
 * Whether an overflow raises no interrupt. Then nothing can sample, and a started context must be
 * polled this often, and reloaded if it has overflowed. A counter has room for 2^31 more events,
 * which take at least 0.3 s; the rest is a margin for a late timer.
 */
bool pmu_is_polled(void);
bool pmu_has_overflowed(const struct pmu_context *context);

#define PMU_POLL_NS (10 * NSEC_PER_MSEC)

/* For a counter that was stopped between its overflow and its interrupt. */
void pmu_overflowed_late(struct pmu_cpu *pc, struct pmu_context *context);

/* Copies the stopped counters into the context. */
static __always_inline void pmu_save(struct pmu_cpu *pc, struct pmu_context *context,
				     const struct plan *plan)
{
	const struct plan_counter *counter = plan->counter, *end = counter + plan->nr;
	s64 signs = -1;

	do {
		s64 raw = pmu_read_counter(counter->rdpmc);

		context->count[counter->event].raw = raw;
		signs &= raw;
	} while (++counter != end);
	if (unlikely(signs >= 0))
		pmu_overflowed_late(pc, context);
}

/* For a simple plan that the CPU holds. */
static __always_inline void pmu_start_simple(struct pmu_cpu *pc, struct pmu_context *context)
{
	u64 active = pc->active | context->plan->slots;

	WRITE_ONCE(pc->active, active);
	native_wrmsrq(pc->global_ctrl_msr, active | pc->foreign);
}

static __always_inline void pmu_stop_simple(struct pmu_cpu *pc, struct pmu_context *context)
{
	const struct plan *plan = context->plan;
	u64 active = pc->active & ~plan->slots;

	native_wrmsrq(pc->global_ctrl_msr, active | pc->foreign);
	WRITE_ONCE(pc->active, active);
	pmu_save(pc, context, plan);
}

/* The totals of a started context's counters. Other entries of `values` are left alone. */
static __always_inline void pmu_peek(struct pmu_cpu *pc, const struct pmu_context *context,
				     u64 *values)
{
	const struct plan_counter *counter, *end = context->plan->counter + context->plan->nr;
	unsigned int reloads;

	do {
		reloads = pmu_reloads(pc);
		counter = context->plan->counter;
		do {
			values[counter->event] = pmu_read_counter(counter->rdpmc) +
						 context->count[counter->event].base;
		} while (++counter != end);
		barrier(); /* with the NMI handler on this CPU */
	} while (unlikely(reloads != pmu_reloads(pc)));
}

/*
 * Gives a started context's counters to a stopped one with the same plan. They run on, and no MSR
 * is written. The NMI handler leaves them alone until pmu_end_handover(), which takes the result.
 */
static __always_inline unsigned int pmu_begin_handover(struct pmu_cpu *pc, struct pmu_context *from,
						       struct pmu_context *to)
{
	const struct plan *plan = from->plan;
	const struct plan_counter *counter = plan->counter, *end = counter + plan->nr;
	unsigned int reloads = pmu_reloads(pc);

	WRITE_ONCE(pc->active, pc->active & ~plan->slots);
	do {
		s64 raw = pmu_read_counter(counter->rdpmc);
		unsigned int event = counter->event;

		to->count[event].base += to->count[event].raw - raw;
		from->count[event].raw = raw;
		pc->owner[counter->slot].context = to;
	} while (++counter != end);
	to->generation = from->generation;
	pmu_forget(from);
	pc->tenant = to->tenant;
	return reloads;
}

/* False if an overflow's interrupt may have come meanwhile. The context must then be reloaded. */
static __always_inline bool pmu_end_handover(struct pmu_cpu *pc, struct pmu_context *to,
					     unsigned int reloads)
{
	barrier(); /* the NMI handler may use the counts once the slots are active */
	WRITE_ONCE(pc->active, pc->active | to->plan->slots);
	return reloads == pmu_reloads(pc);
}

/* Whether pmu_sync() has anything to check for a context that has no PEBS. */
static __always_inline bool pmu_needs_sync(const struct pmu_cpu *pc)
{
	return pc->guarded;
}

/* Before a started context is read: takes in pending PEBS records and checks the guard. */
void pmu_sync(struct pmu_cpu *pc, struct pmu_context *context);

/* Delivers pending PEBS records while `current` is still the task that caused them. */
void pmu_deliver_pebs(struct pmu_cpu *pc);

/* These pause PEBS around a KVM guest, whose memory it would write its records to. */
void pmu_enter_guest(void);
void pmu_leave_guest(void);

/* Whether switching SVM on or off starts every counter, as it does on AMD's PerfMonV2. */
bool pmu_is_disturbed_by_svm(void);

/* Around such a switch, while no context runs on the CPU. In between, no plan is simple there. */
void pmu_expect_restart(struct pmu_cpu *pc);
void pmu_end_restart(struct pmu_cpu *pc);

static __always_inline bool pmu_may_restart(const struct pmu_cpu *pc)
{
	return pc->may_restart;
}

/* Stacks */

/* Each appends up to `room` return addresses and returns how many. Safe in an NMI. */
unsigned int pmu_kernel_frames(struct pt_regs *regs, u64 *chain, unsigned int room);
unsigned int pmu_user_frames(struct pt_regs *regs, u64 *chain, unsigned int room);

/* Makes registers for a sample that no interrupt has caused, at the call into this module. */
void pmu_caller_regs(struct pt_regs *regs);

/* Whether kernel-mode registers are from a moment when the user's were not all saved. */
bool pmu_is_entering_kernel(struct pt_regs *regs);

/* Appends the ABI word and those of PERFCTR_USER_REGS, and returns the new end. */
u64 *pmu_put_user_regs(u64 *end, struct pt_regs *regs);

static inline bool pmu_is_kernel_address(u64 address)
{
	return IS_ENABLED(CONFIG_X86_64) ? (s64)address < 0 : address >= TASK_SIZE_MAX;
}

static inline unsigned long pmu_user_stack_pointer(struct pt_regs *regs)
{
	return user_64bit_mode(regs) ? regs->sp : (u32)regs->sp;
}

/* Whether a task is in the kernel for something other than a system call. */
static inline bool task_is_trapped(struct task_struct *task)
{
	return task_pt_regs(task)->orig_ax == -1UL;
}

static inline bool task_is_single_stepped(struct task_struct *task)
{
	return test_tsk_thread_flag(task, TIF_SINGLESTEP);
}

static inline bool task_may_read_ticks(struct task_struct *task)
{
	return !test_tsk_thread_flag(task, TIF_NOTSC);
}

/* User-mode RDPMC */

/* If not, nobody may ask for it: on some CPUs, turning it on does harm. */
bool pmu_allows_rdpmc(void);

static __always_inline bool pmu_rdpmc_is_on(void)
{
	return __read_cr4() & X86_CR4_PCE;
}

/* What each of our users adds to an mm's RDPMC count. perf adds 1, so ours can be told apart. */
#define RDPMC_SHARE 256

static inline bool pmu_rdpmc_is_granted(struct mm_struct *mm)
{
	return atomic_read(&mm->context.perf_rdpmc_allowed) >= RDPMC_SHARE;
}

/* fork copies the count, and nothing would ever take our shares out of the child's. */
static inline void pmu_rdpmc_forked(struct mm_struct *mm)
{
	if (unlikely(pmu_rdpmc_is_granted(mm)))
		atomic_and(RDPMC_SHARE - 1, &mm->context.perf_rdpmc_allowed);
}

/* These two take effect on a CPU when it next switches to the mm. */
void pmu_rdpmc_get(struct mm_struct *mm);
void pmu_rdpmc_put(struct mm_struct *mm);

/* Asks for that switch on those of the CPUs where RDPMC is not as wanted. */
void pmu_rdpmc_spread(const struct cpumask *cpus, bool on);

/* Whether the switches have happened on the mm's CPUs. It never waits for long. */
bool pmu_rdpmc_has_spread(struct mm_struct *mm, bool wait);

/* Waits for the switches on every CPU. Returns one that never made its switch, or -1. */
int pmu_rdpmc_await_switches(void);

/* If the user-mode trap came from RDPMC, lets that instruction give 0. */
bool pmu_skip_refused_rdpmc(struct pt_regs *regs, int trap);

/* Whether a CPU may have values in stopped counters. Any CPU may ask. */
static inline bool pmu_may_hold_values(unsigned int cpu)
{
	return READ_ONCE(per_cpu(pmu_cpus, cpu).loaded_slots);
}

/* Zeroes the stopped counters, which RDPMC would show. Their contexts will be loaded afresh. */
void pmu_wipe_stopped(struct pmu_cpu *pc);

/* perf's kernel counters */

struct perf_event;
struct perf_event_attr;
struct perf_sample_data;

typedef void pmu_overflow_fn(struct perf_event *, struct perf_sample_data *, struct pt_regs *);

/* As perf_event_create_kernel_counter(), but with the kernel's own rights. */
struct perf_event *pmu_create_perf_event(struct perf_event_attr *attr, int cpu,
					 struct task_struct *task, pmu_overflow_fn *handler,
					 void *context);

/*
 * Fills in the type and encoding of an event that has been planned for a core type, and a period if
 * perf needs one to count it. Returns its HW_* flags, or -ENODEV if no CPU of the type is online.
 */
int pmu_describe_to_perf(const struct perfctr_event *event, unsigned int core_type,
			 struct perf_event_attr *attr);

/* Before a precise event is made. */
void pmu_prepare_perf_for_pebs(void);

/* Whether perf's counters move: the test that taking the lease makes of the registers. */
enum perfctr_reason pmu_test_perf(void);

static inline unsigned int pmu_core_type_of(unsigned int cpu)
{
	return per_cpu(pmu_cpus, cpu).core_type;
}

/* In perf's NMI handler, which runs after ours: the registers as the NMI found them. */
static inline struct pt_regs *pmu_nmi_regs(void)
{
	return this_cpu_read(pmu_cpus.nmi_regs);
}

/* For a sample that is written in perf's NMI handler. Returns what to restore afterwards. */
static inline bool pmu_note_handler(bool in_handler)
{
	return this_cpu_xchg(pmu_cpus.in_handler, in_handler);
}

/* AMD's IBS */

/* Which of the tagged ops are an event's samples. For cycles they are tagged by time. */
enum pmu_tag {
	PMU_TAG_CYCLES,
	PMU_TAG_OPS,
	PMU_TAG_LOADS,
	PMU_TAG_STORES,
};

#define PMU_LEAST_TAG_PERIOD 144
#define PMU_IDLE_TAG_PERIOD BIT_ULL(40)

/* Whether this CPU's precise and memory samples would come from IBS. */
bool pmu_tags_for_precision(void);

/* For such an event. */
enum perfctr_reason pmu_choose_tag(const struct perfctr_event *event, u8 *tag, u16 *least_latency);

/* A disabled perf event for one CPU's IBS. Aim it while it is off the CPU. */
struct perf_event *pmu_create_tagger(unsigned int cpu, pmu_overflow_fn *handler);
void pmu_aim_tagger(struct perf_event *tagger, enum pmu_tag tag);

/* After the NMI of a tag: whether perf has left IBS without arming it for the next. */
bool pmu_tagger_is_stalled(void);

/* The lease */

/* Checks what can be checked without a lock. It may read a file. */
bool pmu_lease_is_possible(struct perfctr_refusal *refusal);

bool pmu_lease_is_held(void);

/* The caller serialises these two, which sleep. */
bool pmu_lease_get(struct perfctr_refusal *refusal);
void pmu_lease_put(void);

/* In the CPU's hotplug thread, while no context runs on it. */
void pmu_cpu_online(void);
void pmu_cpu_offline(void);

/* With interrupts off, around system sleep. */
void pmu_cpu_suspend(void);
void pmu_cpu_resume(void);

/* With interrupts off, before a reboot or kexec. The CPU never counts again. */
void pmu_cpu_shut_down(void);

/* The machine */

extern unsigned long pmu_known_core_types;
extern bool pmu_may_be_hybrid; /* if false, every CPU is of PERFCTR_CORE_MAIN */

/* A bit for each core type that has been online. */
static inline unsigned long pmu_core_types(void)
{
	return smp_load_acquire(&pmu_known_core_types); /* pairs with detect_this_cpu() */
}

static inline bool pmu_has_several_core_types(void)
{
	return pmu_core_types() & ~BIT(PERFCTR_CORE_MAIN);
}

void pmu_get_info(struct perfctr_info *info);
int pmu_init(void);
void pmu_exit(void);

#endif
